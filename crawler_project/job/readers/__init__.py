"""Reading options from job files, spider arguments and Scrapy settings, and merging them."""
