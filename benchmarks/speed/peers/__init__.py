"""Each takes a seed and an output file, and saves the URL and title of every page."""
