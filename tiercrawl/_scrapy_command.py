"""The entry point that every ``scrapy`` command loads, in any project."""

from crawler_project.exporters.command import CrawlCommand
from tiercrawl._name_clash import check_search_path

__all__ = ["CrawlCommand"]

check_search_path()
