"""Infers extraction rules from sample pages, and detects when rules stop matching."""
