"""Exactly the URLs that are given."""

from crawler_project.spiders.base import JobSpider


class BatchSpider(JobSpider):
    """Fetches the seeds and the listed URLs, and follows no links."""

    name = "batch"
