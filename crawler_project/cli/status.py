import click

from crawler_project.cli import flags
from crawler_project.errors import printable


@click.command(
    "status",
    epilog="""\b
Examples:
  tiercrawl status
  tiercrawl status jobs/lamps --json""",
)
@click.argument("jobs", metavar="[JOB]...", nargs=-1, type=click.Path())
@click.option("--json", "as_json", is_flag=True, help="Print a JSON array.")
@flags.store_option
def command(jobs: tuple[str, ...], store: str | None, as_json: bool) -> None:
    """List jobs: running, interrupted or finished."""
    import asyncio
    import json

    from crawler_project.cli.reading import reading
    from crawler_project.errors import TiercrawlError
    from crawler_project.job.folders import known_jobs
    from crawler_project.job.location import JobLocation, location_of
    from crawler_project.operations.status import status_of
    from crawler_project.store.backends import shared_jobs

    statuses = []
    locations = [location_of(job, store) for job in jobs]
    if not jobs:
        locations = (
            [*map(JobLocation, known_jobs())] if store is None else asyncio.run(shared_jobs(store))
        )
    for location in locations:
        try:
            statuses.append(reading(location, lambda opened, at=location: status_of(opened, at)))  # type: ignore[misc]
        except TiercrawlError as error:
            if jobs:
                raise
            click.echo(printable(f"warning: {error}"), err=True)
    if as_json:
        click.echo(json.dumps(statuses, indent=2))
    elif not statuses:
        click.echo("There are no jobs yet.", err=True)
    else:
        names = (
            "id",
            "state",
            "done",
            "failed",
            "queued",
            "started_at",
            "store" if store else "folder",
        )
        rows = [names, *([str(status[name]) for name in names] for status in statuses)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            click.echo(printable("  ".join(map(str.ljust, row, widths)).rstrip()))
