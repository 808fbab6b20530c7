"""The web's own formats, read as a browser reads them. Nothing here knows of Scrapy's engine."""
