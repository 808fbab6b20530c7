"""A Scrapy project that knows nothing of tiercrawl."""

SPIDER_MODULES = ["ordinary.spiders"]
ITEM_PIPELINES = {"ordinary.spiders.Checker": 300}
DOWNLOAD_DELAY = 0
LOG_LEVEL = "WARNING"
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
