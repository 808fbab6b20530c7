from typing import Any

import click

from crawler_project.cli import flags


@click.command(
    "probe",
    epilog="""\b
Examples:
  tiercrawl probe urls.txt -o tiers.jsonl""",
)
@click.argument("file", type=click.Path(allow_dash=True))
@flags.for_running
@flags.for_starting
@flags.for_lists
@flags.for_records
@flags.for_fetching
def command(file: str, **given: Any) -> int:
    """Tell which tier each URL in a list needs, and why."""
    from crawler_project.cli.launch import start

    return start("probe", given, urls=file)
