from typing import Any

import click

from crawler_project.cli import flags


@click.command(
    "batch",
    epilog="""\b
Examples:
  tiercrawl batch urls.txt --content text -o pages.jsonl
  tiercrawl batch companies.xlsx --url-column Website --rows all -o companies.csv
  cat urls.txt | tiercrawl batch -""",
)
@click.argument("file", type=click.Path(allow_dash=True))
@flags.for_running
@flags.for_starting
@flags.for_lists
@flags.for_records
@flags.for_fetching
def command(file: str, **given: Any) -> int:
    """Fetch exactly the URLs in a list."""
    from crawler_project.cli.launch import start

    return start("batch", given, urls=file)
