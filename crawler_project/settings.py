"""Scrapy settings for tiercrawl's own spiders.

Rates, limits and the user agent are options, whose defaults are in ``job/options/model.py``.
"""

BOT_NAME = "tiercrawl"
SPIDER_MODULES = ["crawler_project.spiders"]
NEWSPIDER_MODULE = "crawler_project.spiders"
COMMANDS_MODULE = "crawler_project.commands"
ADDONS = {"crawler_project.addon.Addon": 0}

ASYNCIO_EVENT_LOOP = "uvloop.Loop"
# Scrapy starts this many tasks for every response.
CONCURRENT_ITEMS = 1
STATS_CLASS = "crawler_project.network.downloader.PlainStats"
DOWNLOAD_WARNSIZE = 0
# The check parses the source of each callback.
WARN_ON_GENERATOR_RETURN_VALUE = False

# Both run any Python that is sent to them.
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
# A page must not lead the crawler to anything but the web.
DOWNLOAD_HANDLERS = {"file": None, "ftp": None, "s3": None, "data": None}

FEED_EXPORT_ENCODING = "utf-8"
LOG_LEVEL = "WARNING"
LOG_VERSIONS: list[str] = []
