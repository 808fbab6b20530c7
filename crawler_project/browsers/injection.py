"""The scripts that run in every page, put together."""

import asyncio
import json
from functools import cache
from importlib.resources import files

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
  const {{ read, snapshot }} = reader(page, dom, {extras});
  const {{ settle, busy, looksIncomplete }} = page;
  const {{ advance, linkOutcome }} = scrolling;
  const revealAll = screenshotPreparer(page, scrolling);
  {handle} = {{ settle, busy, looksIncomplete, advance, linkOutcome, revealAll, read, snapshot }};
}})();
"""


async def instrument(session: CdpSession, *, has_layout: bool, max_scrolls: int) -> None:
    """Make a tab report its events, and define ``HANDLE`` in each page and same-origin frame."""
    script = _script(has_layout, max_scrolls)
    await asyncio.gather(
        session.send("Page.enable"),
        session.send("Network.enable"),
        session.send("Page.addScriptToEvaluateOnNewDocument", source=script),
    )


@cache
def _script(has_layout: bool, max_scrolls: int) -> str:
    """A browser with layout gathers virtual lists. One without is watched for what it lacks."""
    names = ["tracker.js", "serializer.js", "scroll.js", "reader.js", "screenshot.js"]
    names += ["panes.js", "rows.js", "lists.js"] if has_layout else ["gaps.js"]
    with_layout = "listReader(page, dom, scrolling), () => ({})"
    return _ASSEMBLY.format(
        handle=HANDLE,
        sources="\n".join((files(__package__) / name).read_text() for name in names),
        settings=json.dumps({"hasLayout": has_layout, "maxScrolls": max_scrolls}),
        extras=with_layout if has_layout else "null, gapFinder(page, scrolling)",
    )
