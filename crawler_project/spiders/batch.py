"""Exactly the URLs that are given."""

from crawler_project.spiders.base import JobSpider


class BatchSpider(JobSpider):
    name = "batch"
