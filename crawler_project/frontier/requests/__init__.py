"""Scrapy's requests as data in the store, and back."""
