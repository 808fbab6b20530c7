"""Sample pages, and what their elements and values look like."""
