from typing import Any

import click

from crawler_project.cli import flags


@click.command(
    "refresh",
    epilog="""\b
Examples:
  tiercrawl refresh jobs/lamps
  tiercrawl refresh jobs/lamps --all --max-pages 500
  tiercrawl refresh jobs/lamps --watch""",
)
@flags.job_argument
@click.option("--all", "everything", is_flag=True, help="Every page, and not only those due.")
@click.option("--watch", is_flag=True, help="Keep going, and sleep until the next page is due.")
@click.option("-a", "argument", multiple=True, metavar="KEY=VALUE", help="Any job-file key.")
@flags.for_running
@flags.for_fetching
def command(job: str, everything: bool, watch: bool, **given: Any) -> int:
    """Revisit the pages of a finished job that are due."""
    from crawler_project.cli.launch import start_again
    from crawler_project.cli.watching import keep_fresh

    if watch:
        return keep_fresh(job, given)
    return start_again(job, given, {"TIERCRAWL_REVISIT": "all" if everything else "due"})
