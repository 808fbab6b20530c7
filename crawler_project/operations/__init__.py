"""What the command, the API and ``scrapy crawl`` can ask for: run, export, re-extract, status."""
