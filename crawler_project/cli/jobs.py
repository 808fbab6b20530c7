"""The commands that list, inspect and remove jobs."""

import json
from functools import partial

import click

from crawler_project.cli import flags
from crawler_project.errors import TiercrawlError, printable


@flags.command("tiercrawl status", "tiercrawl status jobs/lamps --json")
@click.argument("jobs", metavar="[JOB]...", nargs=-1, type=click.Path())
@click.option("--json", "as_json", is_flag=True, help="Print a JSON array.")
@flags.store_option
def status_command(jobs: tuple[str, ...], store: str | None, as_json: bool) -> None:
    """List jobs: running, interrupted or finished."""
    from crawler_project.job.location import location_of
    from crawler_project.operations.jobs import all_jobs
    from crawler_project.operations.snapshots import read_here
    from crawler_project.operations.status import status_of

    statuses = []
    for location in [location_of(job, store) for job in jobs] or all_jobs(store):
        try:
            statuses.append(read_here(location, partial(status_of, location=location)))
        except TiercrawlError as error:
            if jobs:
                raise
            click.echo(printable(f"warning: {error}"), err=True)
    if as_json:
        click.echo(json.dumps(statuses, indent=2))
    elif not statuses:
        click.echo("There are no jobs yet.", err=True)
    else:
        where = "store" if store else "folder"
        names = ("id", "state", "done", "failed", "queued", "started_at", where)
        rows = [names, *([str(status[name]) for name in names] for status in statuses)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            click.echo(printable("  ".join(map(str.ljust, row, widths)).rstrip()))


@flags.command("tiercrawl stats jobs/lamps", "tiercrawl stats jobs/lamps --json")
@flags.job_argument
@click.option("--json", "as_json", is_flag=True, help="Print a JSON object.")
def stats_command(job: str, store: str | None, as_json: bool) -> None:
    """Show tiers, reasons, status codes, latency and hosts, over all of a job's runs."""

    import yaml

    from crawler_project.job.location import location_of
    from crawler_project.operations.snapshots import read_here
    from crawler_project.operations.status import stats_of

    location = location_of(job, store)
    stats = json.dumps(read_here(location, lambda opened: stats_of(opened, location)), indent=2)
    if not as_json:
        filled = {name: value for name, value in json.loads(stats).items() if value != {}}
        stats = printable(yaml.safe_dump(filled, sort_keys=False, allow_unicode=True).rstrip())
    click.echo(stats)


@flags.command("tiercrawl failures jobs/lamps", "tiercrawl failures jobs/lamps --all")
@flags.job_argument
@click.option("--all", "everything", is_flag=True, help="Also skips, duplicates and drops.")
def failures_command(job: str, store: str | None, everything: bool) -> None:
    """Print each page that failed, with why and every page that links it."""
    from crawler_project.job.location import location_of
    from crawler_project.operations.snapshots import read_here
    from crawler_project.operations.status import failures_of
    from crawler_project.store.interface import StoreReader

    async def show(store: StoreReader) -> None:
        async for failure in failures_of(store, everything=everything):
            print(json.dumps(failure))

    read_here(location_of(job, store), show)


@flags.command("tiercrawl remove site-20261225-093000-4f2a")
@click.argument("jobs", metavar="JOB...", nargs=-1, required=True, type=click.Path())
@flags.store_option
def remove_command(jobs: tuple[str, ...], store: str | None) -> None:
    """Delete a job's own files. Its outputs, and all else in its folder, stay."""
    from crawler_project.job.location import location_of
    from crawler_project.operations.jobs import remove_job

    for location in [location_of(job, store) for job in jobs]:
        remove_job(location)
        folder = location.folder
        kept = f", and left the other files in {folder}" if folder.exists() else ""
        click.echo(f"Removed {folder.name}{kept}", err=True)
