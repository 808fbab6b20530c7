"""Lightpanda and Chromium behind one interface."""
