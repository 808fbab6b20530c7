from typing import Any

import click

from crawler_project.cli import flags


@click.command(
    "extract",
    epilog="""\b
Examples:
  tiercrawl extract jobs/lamps --config lamps.yaml
  tiercrawl extract jobs/lamps --selector name=h1 --selector price=.price -o lamps.csv""",
)
@flags.job_argument
@click.option("-o", "--output", multiple=True, metavar="FILE[:FORMAT]", help="Gets the whole job.")
@flags.for_records
def command(job: str, output: tuple[str, ...], **given: Any) -> None:
    """Make a job's records again from its kept pages, with no request."""
    import asyncio
    import sys
    from pathlib import Path

    from crawler_project.errors import printable
    from crawler_project.job.location import location_of, shown
    from crawler_project.job.readers.merge import read_options, rules_for_records
    from crawler_project.operations.export import export, parse_output
    from crawler_project.operations.reextract import reextract
    from crawler_project.store.backends import store_at

    url = given.pop("store")
    if not (arguments := flags.arguments_of(given)):
        raise click.UsageError("say what to extract, with --config or --selector")
    sys.path.append(str(Path.cwd()))
    options = read_options(arguments)
    outputs = [parse_output(text) for text in output] or options.output

    async def remake() -> None:
        store = store_at(location_of(job, url))
        try:
            await store.open_exclusive()
            await reextract(store, options, rules_for_records(arguments))
            await export(store, outputs, all_rows=options.rows == "all", holds_lock=True)
            totals = await store.totals()
        finally:
            await store.close()
        lines = [f"Made {totals.records:,} records, and dropped {totals.dropped.total():,}"]
        lines += [f"{name}: {totals.fills.rate(name):.0%} filled" for name in options.extract]
        name = f"{job} --store {shown(url)}" if url else job
        lines += [] if outputs else [f"To get them: tiercrawl export {name} -o pages.csv"]
        click.echo(printable("\n  ".join(lines)), err=True)

    asyncio.run(remake())
