"""Thin adapters between Scrapy and the rules."""
