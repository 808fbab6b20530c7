"""The scripts that run in every page, put together."""

import asyncio
import json
from functools import cache
from importlib.resources import files

from crawler_project.browsers import injected
from crawler_project.browsers.cdp import CdpSession

HANDLE = "window[Symbol.for('tiercrawl')]"

_ASSEMBLY = """
(() => {{
  const isOwn = window === window.top ? location.href !== "about:blank" : window.frameElement;
  if (!isOwn || {handle}) return;
  const {{ Document, Element, Node }} = window; // Polyfills replace them.
  {sources}
  const page = tracker();
  const dom = serializer(page);
  const scrolling = scroller(page, {settings});
  const controls = controlFinder(page, dom);
  {extras}
  const {{ read, snapshot }} = reader(page, dom, controls, extras);
  const {{ settle, busy, looksIncomplete }} = page;
  const {{ advance, linkOutcome }} = scrolling;
  const revealAll = screenshotPreparer(page, scrolling);
  {handle} = {{ settle, busy, looksIncomplete, advance, linkOutcome, revealAll, read, snapshot }};
}})();
"""
_WITH_LAYOUT = """
  const lists = listReader(page, dom, scrolling);
  const extras = { lists, clicks: clicker(page, dom, controls, lists) };
"""
_WITHOUT_LAYOUT = "const extras = { gaps: gapFinder(page, scrolling, lookupWatcher(GAP_NAMES)) };"
_WITH_DOUBTS = """
  const lacking = %s;
  const lookups = lookupWatcher(lacking.names);
  const extras = {
    gaps: gapFinder(page, scrolling, lookups),
    doubts: doubtFinder(page, scrolling, lookups, lacking),
  };
"""


async def instrument(
    session: CdpSession, *, has_layout: bool, max_scrolls: int, records_doubts: bool = False
) -> None:
    """Make a tab report its events, and define ``HANDLE`` in each page and same-origin frame."""
    script = _script(has_layout, max_scrolls, records_doubts)
    await asyncio.gather(
        session.send("Page.enable"),
        session.send("Network.enable"),
        session.send("Page.addScriptToEvaluateOnNewDocument", source=script),
    )


@cache
def _script(has_layout: bool, max_scrolls: int, records_doubts: bool) -> str:
    """A browser with layout gathers lists and clicks. One without is watched for what it lacks."""
    names = [
        "tracker.js",
        "serializer.js",
        "scroll.js",
        "controls.js",
        "reader.js",
        "screenshot.js",
    ]
    if has_layout:
        names += ["panes.js", "rows.js", "sections.js", "lists.js", "clicks.js"]
        extras = _WITH_LAYOUT
    elif records_doubts:
        names += ["lookups.js", "gaps.js", "doubts.js"]
        extras = _WITH_DOUBTS % _read("lacking.json")
    else:
        names += ["lookups.js", "gaps.js"]
        extras = _WITHOUT_LAYOUT
    return _ASSEMBLY.format(
        handle=HANDLE,
        sources="\n".join(map(_read, names)),
        settings=json.dumps({"hasLayout": has_layout, "maxScrolls": max_scrolls}),
        extras=extras,
    )


def _read(name: str) -> str:
    return (files(injected) / name).read_text("utf-8")
