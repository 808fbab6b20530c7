from typing import Any

import click

from crawler_project.cli import flags


@click.command(
    "run",
    epilog="""\b
Examples:
  tiercrawl run lamps.yaml
  tiercrawl run lamps.yaml --max-pages 10 -o trial.csv""",
)
@click.argument("file", metavar="JOB.yaml", type=click.Path())
@click.option(
    "--spider",
    type=click.Choice(["site", "batch", "sitemap", "probe"]),
    help="By default batch for a file with only `urls`, and otherwise site.",
)
@flags.for_running
@flags.for_starting
@flags.for_following
@flags.for_records
@flags.for_fetching
def command(file: str, spider: str | None, **given: Any) -> int:
    """Run a job file."""
    from crawler_project.cli.launch import start
    from crawler_project.job.readers.merge import read_options
    from crawler_project.operations.run import spider_for

    options = read_options(flags.arguments_of(_options_among(given)) | {"config": file})
    return start(spider or spider_for(options), given, config=file)


def _options_among(given: dict[str, Any]) -> dict[str, Any]:
    return {name: given[name] for name in ("argument", "selector", "depth", "check", "store")}
