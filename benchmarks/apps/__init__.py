"""Front ends that other people wrote, read by tiercrawl and by stock scrapy-playwright.

Run ``python -m benchmarks.apps``. It needs Node.js, and Debian 12 for the apps from its packages.
"""
