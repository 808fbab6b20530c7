"""The command that shows what refreshes have changed."""

import json
import os
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from crawler_project.cli import flags
from crawler_project.errors import printable

if TYPE_CHECKING:
    from crawler_project.refresh.history import ChangeEntry, ValuePair
    from crawler_project.store.interface import StoreReader

_COLOURS = {"added": "green", "removed": "red", "changed": "yellow", "+": "green", "-": "red"}
_MOST_FIELDS = 50
_MOST_PAGES_AFTER_REFRESH = 100
_VALUE_WIDTH = 200


@flags.command(
    "tiercrawl changes jobs/lamps",
    "tiercrawl changes jobs/lamps --since 7d",
    "tiercrawl changes jobs/lamps --since 2026-12-01 --json",
)
@flags.job_argument
@click.option("--since", metavar="WHEN", help="An age such as 7d, or a date and perhaps a time.")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON line for each change.")
def changes_command(job: str, store: str | None, since: str | None, as_json: bool) -> None:
    """Show the pages that refreshes added, removed and changed."""
    from crawler_project.job.location import location_of
    from crawler_project.operations.changes import parse_since
    from crawler_project.operations.snapshots import read_here
    from crawler_project.store.history_gaps import history_gaps
    from crawler_project.store.notes import REFRESH

    start = parse_since(since)

    async def show(opened: "StoreReader") -> None:
        async for entry in opened.history(start):
            if as_json:
                print(json.dumps(entry.as_json()))
            else:
                _print_entry(entry)
        sys.stdout.flush()
        remarks = await history_gaps(opened, start)
        if not await opened.note(REFRESH):
            remarks.append("The job has never been refreshed, so it has no changes.")
        elif not as_json:
            remarks.append(await _totals(opened, start))
        for remark in remarks:
            click.echo(remark, err=True)

    read_here(location_of(job, store), show)


async def print_last_refresh(store: "StoreReader", *, err: bool) -> None:
    """Enough for a mail, and nothing if the refresh found no change."""
    shown = 0
    async for entry in store.history(latest_only=True):
        if shown == _MOST_PAGES_AFTER_REFRESH:
            click.echo(f"Only the first {shown} are shown; `tiercrawl changes` has all.", err=err)
            break
        _print_entry(entry, err=err)
        shown += 1
    if shown:
        click.echo(await _totals(store, latest_only=True), err=err)


async def _totals(store: "StoreReader", since: float = 0, *, latest_only: bool = False) -> str:
    from crawler_project.refresh.changes import PageChange

    counts = await store.count_history(since, latest_only=latest_only)
    listed = ", ".join(f"{counts[change]:,} {change}" for change in sorted(counts))
    text = f"Pages: {listed}." if counts else "No changes."
    if unchecked := (await store.totals()).changes[PageChange.UNCHECKED]:
        text += f" The last refresh could not check {unchecked:,}; see `tiercrawl failures`."
    return text


def _print_entry(entry: "ChangeEntry", *, err: bool = False) -> None:
    from crawler_project.store.history_gaps import local_time

    why = f"  ({entry.why})" if entry.why else ""
    lines = [(f"{entry.change:7}  {entry.url}  {local_time(entry.at)}{why}", entry.change.value)]
    for name, values in list(entry.fields.items())[:_MOST_FIELDS]:
        lines += [(f"  {line}", "") for line in _field_lines(name, values, entry.change)]
    if (more := len(entry.fields) - _MOST_FIELDS) > 0:
        lines.append((f"  … and {more:,} more, which `tiercrawl changes --json` has", ""))
    lines += [(f"    {line}", line[0]) for line in (entry.diff or "").split("\n") if line]
    styled = (
        click.style(printable(line.replace("\n", " ")), fg=_COLOURS.get(kind))
        for line, kind in lines
    )
    # click leaves the colours out unless this is a terminal.
    click.echo("\n".join(styled) + "\n", err=err, color=False if os.getenv("NO_COLOR") else None)


def _field_lines(name: str, values: "ValuePair", change: str) -> Iterator[str]:
    from crawler_project.refresh.history import show_value

    old, new = values["old"], values["new"]
    if change != "changed":
        yield f"{name}: {show_value(new if change == 'added' else old)}"
    elif name.startswith("[") and isinstance(row := old or new, dict) and None in (old, new):
        yield f"{name} {'removed' if old else 'added'}: {show_value(row)}"
    elif max(len(show_value(one, sys.maxsize)) for one in (old, new)) > _VALUE_WIDTH:
        yield f"{name}: {' → '.join(_where_they_differ(old, new))}"
    else:
        yield f"{name}: {show_value(old)} → {show_value(new)}"


def _where_they_differ(*values: Any) -> Iterator[str]:
    """Long values from just before their first difference, which a cut at the end might hide."""
    texts = [json.dumps(value, ensure_ascii=False) for value in values]
    start = max(0, len(os.path.commonprefix(texts)) - _VALUE_WIDTH // 4)  # noqa: RUF071
    end = start + _VALUE_WIDTH
    for text in texts:
        yield "…" * bool(start) + text[start:end] + "…" * (len(text) > end)
