import click

from crawler_project.cli import flags


@click.command(
    "remove",
    epilog="""\b
Examples:
  tiercrawl remove site-20261225-093000-4f2a""",
)
@click.argument("jobs", metavar="JOB...", nargs=-1, required=True, type=click.Path())
@flags.store_option
def command(jobs: tuple[str, ...], store: str | None) -> None:
    """Delete a job's own files. Its outputs, and all else in its folder, stay."""
    import asyncio

    from crawler_project.job.folders import forget
    from crawler_project.job.location import location_of
    from crawler_project.store.backends import store_at

    for location in [location_of(job, store) for job in jobs]:
        asyncio.run(store_at(location).remove())
        forget(folder := location.folder)
        kept = f", and left the other files in {folder}" if folder.exists() else ""
        click.echo(f"Removed {folder.name}{kept}", err=True)
