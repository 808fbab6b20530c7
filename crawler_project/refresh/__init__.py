"""The rules of a refresh: when a page is due for a revisit, and what changed in it."""
