import click


@click.command(
    "remove",
    epilog="""\b
Examples:
  tiercrawl remove site-20261225-093000-4f2a""",
)
@click.argument("jobs", metavar="JOB...", nargs=-1, required=True, type=click.Path())
def command(jobs: tuple[str, ...]) -> None:
    """Delete a job's own files. Its outputs, and all else in its folder, stay."""
    from crawler_project.frontier.sqlite.database import Database
    from crawler_project.job.folders import forget, locate

    for folder in [locate(job) for job in jobs]:
        Database(folder).remove()
        forget(folder)
        kept = f", and left the other files in {folder}" if folder.exists() else ""
        click.echo(f"Removed {folder.name}{kept}", err=True)
