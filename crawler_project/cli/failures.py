import click

from crawler_project.cli import flags


@click.command(
    "failures",
    epilog="""\b
Examples:
  tiercrawl failures jobs/lamps
  tiercrawl failures jobs/lamps --all""",
)
@flags.job_argument
@click.option("--all", "everything", is_flag=True, help="Also skips, duplicates and drops.")
def command(job: str, store: str | None, everything: bool) -> None:
    """Print each page that failed, with why and every page that links it."""
    import json

    from crawler_project.cli.reading import reading
    from crawler_project.job.location import location_of
    from crawler_project.operations.status import failures_of
    from crawler_project.store.interface import StoreReader

    async def show(store: StoreReader) -> None:
        async for failure in failures_of(store, everything=everything):
            print(json.dumps(failure))

    reading(location_of(job, store), show)
