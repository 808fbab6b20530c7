import click

from crawler_project.cli import flags
from crawler_project.errors import printable


@click.command(
    "stats",
    epilog="""\b
Examples:
  tiercrawl stats jobs/lamps
  tiercrawl stats jobs/lamps --json""",
)
@flags.job_argument
@click.option("--json", "as_json", is_flag=True, help="Print a JSON object.")
def command(job: str, store: str | None, as_json: bool) -> None:
    """Show tiers, reasons, status codes, latency and hosts, over all of a job's runs."""
    import json

    import yaml

    from crawler_project.cli.reading import reading
    from crawler_project.job.location import location_of
    from crawler_project.operations.status import stats_of

    location = location_of(job, store)
    stats = json.dumps(reading(location, lambda opened: stats_of(opened, location)), indent=2)
    if not as_json:
        filled = {name: value for name, value in json.loads(stats).items() if value != {}}
        stats = printable(yaml.safe_dump(filled, sort_keys=False, allow_unicode=True).rstrip())
    click.echo(stats)
