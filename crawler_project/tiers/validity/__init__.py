"""Is this the whole page? Checks that look at one response."""
