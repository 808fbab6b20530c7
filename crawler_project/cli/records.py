"""The commands that export a job's records, or extract them again from its kept pages."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

from crawler_project.cli import flags
from crawler_project.errors import printable


@flags.command(
    "tiercrawl export jobs/lamps -o lamps.parquet -o lamps.csv",
    "tiercrawl export jobs/lamps -o links.dot -o sitemap.xml:sitemap",
)
@flags.job_argument
@flags.output_option(help="By default, stdout.")
@click.option("--rows", type=click.Choice(["all"]), help="Give every row of the job's list a row.")
@click.option("--changes", is_flag=True, help="Write what the last refresh found.")
@click.option("--template", type=click.Path(exists=True, dir_okay=False), help="For :template.")
def export_command(
    job: str,
    store: str | None,
    output: Sequence[str],
    rows: str | None,
    changes: bool,
    template: str | None,
) -> None:
    """Write a job's records in any format, also while it runs."""
    from crawler_project.job.location import location_of
    from crawler_project.operations.export import export, parse_output
    from crawler_project.operations.snapshots import read_here

    outputs = [parse_output(text) for text in output or ["-:jsonl"]]
    if template:
        outputs = [one.model_copy(update={"template": Path(template)}) for one in outputs]
    location = location_of(job, store)
    read_here(location, partial(export, outputs=outputs, all_rows=bool(rows), changes=changes))


@flags.command(
    "tiercrawl extract jobs/lamps --config lamps.yaml",
    "tiercrawl extract jobs/lamps --selector name=h1 --selector price=.price -o lamps.csv",
)
@flags.job_argument
@flags.output_option(help="Gets the whole job.")
@flags.for_records
def extract_command(job: str, output: tuple[str, ...], **given: Any) -> None:
    """Make a job's records again from its kept pages, with no request."""
    from crawler_project.job.location import location_of, shown
    from crawler_project.job.readers.merge import read_options, rules_for_records
    from crawler_project.operations.export import parse_output
    from crawler_project.operations.reextract import reextract_job
    from crawler_project.store.values import PageState

    url = given.pop("store")
    if not (arguments := flags.arguments_of(given)):
        raise click.UsageError("say what to extract, with --config or --selector")
    sys.path.append(str(Path.cwd()))
    options = read_options(arguments)
    outputs = [parse_output(text) for text in output] or list(options.output)

    totals = reextract_job(location_of(job, url), options, rules_for_records(arguments), outputs)
    lines = [f"Made {totals.records:,} records, and dropped {totals.dropped.total():,}"]
    lines += [f"{name}: {totals.fills.rate(name):.0%} filled" for name in options.fields]
    name = f"{job} --store {shown(url)}" if url else job
    if waiting := totals.states[PageState.WAITING]:
        lines.append(f"The records of {waiting:,} pages wait for detail pages or files.")
        lines.append(f"To fetch those: tiercrawl resume {name}")
    lines += [] if outputs else [f"To get them: tiercrawl export {name} -o pages.csv"]
    click.echo(printable("\n  ".join(lines)), err=True)
