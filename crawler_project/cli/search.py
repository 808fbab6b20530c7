import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from crawler_project.cli import flags
from crawler_project.errors import printable

if TYPE_CHECKING:
    from crawler_project.store.interface import StoreReader

_WORTH_ANNOUNCING = 2000

limit_option = click.option(
    "--limit", type=click.IntRange(1), default=10, metavar="N", help="At most.  [default: 10]"
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON lines.")


class _SearchCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A word such as ``-fPIC`` is no flag, and a space before it tells click so."""
        spaced = [
            f" {arg}" if arg[:1] == "-" and arg[:2] != "--" and arg != "-h" else arg for arg in args
        ]
        return super().parse_args(ctx, spaced)


@click.command(
    "search",
    cls=_SearchCommand,
    epilog="""\b
Examples:
  tiercrawl search jobs/lamps brass floor lamp
  tiercrawl search jobs/lamps '"arc lamp" brass' --json""",
)
@flags.job_argument
@click.argument("words", nargs=-1, required=True)
@limit_option
@json_option
def command(job: str, store: str | None, words: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Find the pages that have all the words, in their title, text or fields."""
    import dataclasses
    import json

    from crawler_project.cli.reading import reading
    from crawler_project.job.location import location_of
    from crawler_project.search import Hit, search

    location = location_of(job, store)

    async def look(store: "StoreReader") -> list[Hit]:
        await advise(store)
        return await search(store, location.folder, " ".join(words), limit, announce=announce)

    hits = reading(location, look)
    if not hits:
        click.echo("No page matches.", err=True)
    for hit in hits:
        if as_json:
            click.echo(json.dumps(dataclasses.asdict(hit)))
        else:
            show(hit.title, hit.url, _highlighted(hit.snippet, hit.highlights))


async def advise(store: "StoreReader") -> None:
    from crawler_project.search import keeps_text

    if not await keeps_text(store):
        click.echo(
            "note: this job kept no text, so only titles and extracted fields are searched. "
            "For more, crawl into a new job with --content text, or if this one kept its pages, "
            "run `tiercrawl extract` with `content: text` in the job file.",
            err=True,
        )


def announce(pages: int) -> None:
    if pages >= _WORTH_ANNOUNCING:
        click.echo(f"Indexing {pages:,} pages first.", err=True)


def show(title: str | None, url: str, detail: str) -> None:
    """The ``detail`` must be printable already, since it may be styled."""
    lines = [click.style(printable(title or "(no title)"), bold=True), printable(url), detail]
    click.echo("\n  ".join(filter(None, lines)) + "\n")


def _highlighted(snippet: str, highlights: Sequence[tuple[int, int]]) -> str:
    text = printable(snippet)
    for start, end in reversed(highlights):
        match = text[start:end]
        marked = click.style(match, bold=True, underline=True)
        text = text[:start] + (marked if sys.stdout.isatty() else f"**{match}**") + text[end:]
    return text
