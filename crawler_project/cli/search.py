"""The commands that search a job's pages."""

import dataclasses
import json
import re
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from crawler_project.cli import flags
from crawler_project.errors import printable

if TYPE_CHECKING:
    from crawler_project.store.interface import StoreReader

_WORTH_ANNOUNCING = 2000

_limit_option = click.option(
    "--limit", type=click.IntRange(1), default=10, metavar="N", help="At most.  [default: 10]"
)
_json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON lines.")


class _SearchCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A word such as ``-fPIC`` is no flag, and a space before it tells click so."""
        spaced = [f" {one}" if re.match(r"-(?!-|h\Z)", one) else one for one in args]
        return super().parse_args(ctx, spaced)


@flags.command(
    "tiercrawl search jobs/lamps brass floor lamp",
    "tiercrawl search jobs/lamps '\"arc lamp\" brass' --json",
    cls=_SearchCommand,
)
@flags.job_argument
@click.argument("words", nargs=-1, required=True)
@_limit_option
@_json_option
def search_command(
    job: str, store: str | None, words: Sequence[str], limit: int, as_json: bool
) -> None:
    """Find the pages that have all the words, in their title, text or fields."""
    from crawler_project.job.location import location_of
    from crawler_project.operations.snapshots import read_here
    from crawler_project.search import Hit, search

    location = location_of(job, store)

    async def query(store: "StoreReader") -> list[Hit]:
        await _note_if_no_text(store)
        return await search(store, location.folder, " ".join(words), limit, announce=_announce)

    hits = read_here(location, query)
    if not hits:
        click.echo("No page matches.", err=True)
    for hit in hits:
        if as_json:
            click.echo(json.dumps(dataclasses.asdict(hit)))
        else:
            _show(hit.title, hit.url, _highlighted(hit.snippet, hit.highlights))


@flags.command(
    "tiercrawl related jobs/lamps https://shop.example/lamps/7",
    "tiercrawl related jobs/lamps https://shop.example/lamps/7 --limit 3 --json",
)
@flags.job_argument
@click.argument("url")
@_limit_option
@_json_option
def related_command(job: str, store: str | None, url: str, limit: int, as_json: bool) -> None:
    """Suggest pages that share words and links with this one."""
    from crawler_project.job.location import location_of
    from crawler_project.operations.snapshots import read_here
    from crawler_project.search import Suggestion, related

    location = location_of(job, store)

    async def query(store: "StoreReader") -> list[Suggestion]:
        await _note_if_no_text(store)
        return await related(store, location.folder, url, limit, announce=_announce)

    suggestions = read_here(location, query)
    if not suggestions:
        click.echo("No page has anything but menus in common with it.", err=True)
    for one in suggestions:
        if as_json:
            click.echo(json.dumps(dataclasses.asdict(one)))
        else:
            _show(one.title, one.url, printable(", ".join(one.shared_words)))


async def _note_if_no_text(store: "StoreReader") -> None:
    from crawler_project.search import keeps_text

    if not await keeps_text(store):
        click.echo(
            "note: this job kept no text, so only titles and extracted fields are searched. "
            "For more, crawl into a new job with --content text, or if this one kept its pages, "
            "run `tiercrawl extract` with `content: text` in the job file.",
            err=True,
        )


def _announce(pages: int) -> None:
    if pages >= _WORTH_ANNOUNCING:
        click.echo(f"Indexing {pages:,} pages first.", err=True)


def _show(title: str | None, url: str, detail: str) -> None:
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
