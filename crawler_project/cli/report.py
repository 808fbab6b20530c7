"""The command that says what is wrong with a crawled site."""

from collections.abc import Sequence

import click

from crawler_project.cli import flags
from crawler_project.errors import printable


@flags.command(
    "tiercrawl report jobs/shop",
    "tiercrawl report jobs/shop -o shop.html -o findings.csv",
)
@flags.job_argument
@flags.output_option(
    default=["report.html"], help="Ends in .html, .csv or .jsonl.  [default: report.html]"
)
def report_command(job: str, store: str | None, output: Sequence[str]) -> None:
    """Report broken links and other faults of a job's site, also while it runs."""
    from crawler_project.job.location import location_of
    from crawler_project.operations.report import write_report
    from crawler_project.operations.snapshots import read_here
    from crawler_project.report.model import Severity

    location = location_of(job, store)
    counts, unknowns = read_here(location, lambda opened: write_report(opened, location.id, output))
    found = ", ".join(f"{counts[one]:,} {one}{'s' * (counts[one] != 1)}" for one in Severity)
    lines = [f"Wrote {', '.join(output)}: {found}"]
    lines += [f"Not known: {one.subject}. {one.cause} {one.remedy}".rstrip() for one in unknowns]
    click.echo(printable("\n  ".join(lines)), err=True)
