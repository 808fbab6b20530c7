"""A hundred mixed URLs on loopback, crawled by tiercrawl and by stock scrapy-playwright.

Run ``python -m benchmarks.mixed``, or call ``benchmarks.mixed.figures.measure``.
"""
