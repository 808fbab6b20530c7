"""The durable queue: a Scrapy scheduler, its host queues, and politeness.

Other packages use only the names below, and import-linter holds them to that.
"""

from crawler_project.frontier.frontier import Frontier
from crawler_project.frontier.pacer import DownloadPacer
from crawler_project.frontier.revisits import next_due
from crawler_project.frontier.visit import PageVisit

__all__ = ["DownloadPacer", "Frontier", "PageVisit", "next_due"]
