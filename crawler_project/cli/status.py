import click

from crawler_project.terminal import printable


@click.command(
    "status",
    epilog="""\b
Examples:
  tiercrawl status
  tiercrawl status jobs/lamps --json""",
)
@click.argument("jobs", metavar="[JOB]...", nargs=-1, type=click.Path())
@click.option("--json", "as_json", is_flag=True, help="Print a JSON array.")
def command(jobs: tuple[str, ...], as_json: bool) -> None:
    """List jobs: running, interrupted or finished."""
    import json

    from crawler_project.cli.reading import reading
    from crawler_project.errors import TiercrawlError
    from crawler_project.inspection import status_of
    from crawler_project.job.folders import known_jobs, locate

    statuses = []
    for folder in map(locate, jobs) if jobs else known_jobs():
        try:
            statuses.append(reading(folder, lambda store, at=folder: status_of(store, at)))  # type: ignore[misc]
        except TiercrawlError as error:
            if jobs:
                raise
            click.echo(printable(f"warning: {error}"), err=True)
    if as_json:
        click.echo(json.dumps(statuses, indent=2))
    elif not statuses:
        click.echo("There are no jobs yet.", err=True)
    else:
        names = ("id", "state", "done", "failed", "queued", "started_at", "folder")
        rows = [names, *([str(status[name]) for name in names] for status in statuses)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            click.echo(printable("  ".join(map(str.ljust, row, widths)).rstrip()))
