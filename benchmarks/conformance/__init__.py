"""Scrapy's own crawl tests, run with the add-on on."""
