import click


@click.command(
    "schema",
    epilog="""\b
Examples:
  tiercrawl schema > job.schema.json""",
)
def command() -> None:
    """Print the JSON Schema of job files, for an editor."""
    import json

    from crawler_project.job.options.schema import job_schema

    click.echo(json.dumps(job_schema(), indent=2))
