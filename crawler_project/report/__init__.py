"""What is wrong with a crawled site, and what the crawl saw of it."""
