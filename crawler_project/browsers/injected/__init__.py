"""The scripts that run in every page. ``injection`` puts them together."""
