"""Reading pages in other processes, so that a crawl uses every core."""
