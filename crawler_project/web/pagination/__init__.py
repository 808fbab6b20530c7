"""Finding the page that continues a listing."""
