"""Would a browser show more? Rendering a sample of pages, and comparing."""
