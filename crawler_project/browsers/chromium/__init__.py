"""The top tier: Chromium, driven through scrapy-playwright."""
