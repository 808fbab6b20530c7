from typing import Any

import click

from crawler_project.cli import flags


@click.command(
    "crawl",
    epilog="""\b
Examples:
  tiercrawl crawl https://example.com --depth 3 -o pages.jsonl
  tiercrawl crawl https://example.com -o sitemap.xml:sitemap
  tiercrawl crawl https://example.com --sitemap --content markdown -o pages:markdown
  tiercrawl crawl https://example.com --check external,assets --fail-on broken""",
)
@click.argument("urls", metavar="URL...", nargs=-1, required=True)
@click.option("--sitemap", is_flag=True, help="Also take URLs from the site's sitemaps.")
@flags.for_running
@flags.for_starting
@flags.for_following
@flags.for_records
@flags.for_fetching
def command(urls: tuple[str, ...], sitemap: bool, **given: Any) -> int:
    """Follow links from a URL."""
    from crawler_project.cli.launch import start

    seeds: dict[str, Any] = {"url": list(urls)}
    if sitemap:
        named = [url for url in urls if url.lower().endswith((".xml", ".gz", ".txt", ".rss"))]
        if len(named) == len(urls):
            return start("sitemap", given, **seeds)
        seeds["crawl.sitemaps"] = "auto"
    return start("site", given, **seeds)
