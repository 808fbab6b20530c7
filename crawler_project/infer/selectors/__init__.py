"""Candidate selectors, XPaths and regular expressions for an element."""
