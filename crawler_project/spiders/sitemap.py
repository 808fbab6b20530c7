"""The pages that a sitemap lists."""

from collections.abc import Iterator

from crawler_project.errors import UsageError
from crawler_project.frontier.store import Entry
from crawler_project.spiders.discovery import SitemapReader
from crawler_project.spiders.seeds import given_seeds
from crawler_project.web.urls import has_scheme, parse_seed, without_credentials


class SitemapSpider(SitemapReader):
    name = "sitemap"

    async def plant(self) -> None:
        if self.job.options.urls:
            raise UsageError("the sitemap spider takes url=…, with spaces between several")
        await super().plant()

    def added_seed(self, text: str) -> Entry:
        return self.sitemap_seed(without_credentials(parse_seed(text)), not has_scheme(text))

    def seed_entries(self) -> Iterator[Entry]:
        return (self.sitemap_seed(url, guessed) for url, guessed in given_seeds(self.job))
