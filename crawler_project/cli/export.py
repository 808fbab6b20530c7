from pathlib import Path

import click

from crawler_project.cli import flags


@click.command(
    "export",
    epilog="""\b
Examples:
  tiercrawl export jobs/lamps -o lamps.parquet -o lamps.csv
  tiercrawl export jobs/lamps -o links.dot -o sitemap.xml:sitemap""",
)
@flags.job_argument
@click.option("-o", "--output", multiple=True, metavar="FILE[:FORMAT]", help="By default, stdout.")
@click.option("--rows", type=click.Choice(["all"]), help="Give every row of the job's list a row.")
@click.option("--changes", is_flag=True, help="Write what the last refresh found.")
@click.option("--template", type=click.Path(exists=True, dir_okay=False), help="For :template.")
def command(
    job: str,
    store: str | None,
    output: tuple[str, ...],
    rows: str | None,
    changes: bool,
    template: str | None,
) -> None:
    """Write a job's records in any format, also while it runs."""
    from crawler_project.cli.reading import reading
    from crawler_project.job.location import location_of
    from crawler_project.operations.export import export, parse_output

    outputs = [parse_output(text) for text in output or ["-:jsonl"]]
    if template:
        outputs = [one.model_copy(update={"template": Path(template)}) for one in outputs]
    location = location_of(job, store)
    reading(location, lambda opened: export(opened, outputs, all_rows=bool(rows), changes=changes))
