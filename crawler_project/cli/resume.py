from typing import Any

import click

from crawler_project.cli import flags


@click.command(
    "resume",
    epilog="""\b
Examples:
  tiercrawl resume site-20261225-093000-4f2a
  tiercrawl resume jobs/lamps --retry-failed --rate 30/m""",
)
@flags.job_argument
@click.option("--retry-failed", is_flag=True, help="Try the pages that failed again.")
@click.option("-a", "argument", multiple=True, metavar="KEY=VALUE", help="Any job-file key.")
@flags.for_running
@flags.for_fetching
def command(job: str, retry_failed: bool, **given: Any) -> int:
    """Go on with a job, as it was started."""
    from crawler_project.cli.launch import start_again

    return start_again(job, given, {"TIERCRAWL_RETRY_FAILED": retry_failed})
