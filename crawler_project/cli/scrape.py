import tempfile
from typing import Any

import click

from crawler_project.cli import flags


@click.command(
    "scrape",
    epilog="""\b
Examples:
  tiercrawl scrape https://example.com
  tiercrawl scrape https://example.com --selector heading=h1 --content markdown""",
)
@click.argument("url")
@flags.for_records
@flags.for_fetching
def command(url: str, **given: Any) -> int:
    """Fetch one page, and print its record."""
    from crawler_project.cli.launch import settings_of
    from crawler_project.operations.run import launch

    with tempfile.TemporaryDirectory(prefix="tiercrawl-") as folder:
        settings = settings_of(given) | {"JOBDIR": folder, "TIERCRAWL_PASSING": True}
        arguments = {"keep_pages": False} | flags.arguments_of(given)
        arguments |= {"url": [url], "output": {"path": "-", "format": "jsonl"}}
        return launch("batch", arguments, settings)
