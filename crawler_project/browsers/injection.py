"""The scripts that run in every page, put together."""

import asyncio
import json
from functools import cache
from importlib.resources import files

from crawler_project.browsers.cdp import CdpSession

HANDLE = "window[Symbol.for('tiercrawl')]"

_ASSEMBLY = """
(() => {{
  if (window !== window.top || location.href === "about:blank" || {handle}) return;
  {sources}
  const page = tracker();
  const {{ advance, state }} = scroller(page, {settings});
  const gaps = {gaps};
  const snapshot = () => ({{ ...page.snapshot(), gaps: gaps() }});
  {handle} = {{ settle: page.settle, advance, snapshot, looksIncomplete: page.looksIncomplete }};
}})();
"""


async def instrument(session: CdpSession, *, has_layout: bool, max_scrolls: int) -> None:
    """Make a tab report its events, and define ``HANDLE`` in each page that it loads."""
    script = _script(has_layout, max_scrolls)
    await asyncio.gather(
        session.send("Page.enable"),
        session.send("Network.enable"),
        session.send("Page.addScriptToEvaluateOnNewDocument", source=script),
    )


@cache
def _script(has_layout: bool, max_scrolls: int) -> str:
    """Only a browser without layout is watched for features that it lacks."""
    names = ["tracker.js", "scroll.js"] + ([] if has_layout else ["gaps.js"])
    return _ASSEMBLY.format(
        handle=HANDLE,
        sources="\n".join((files(__package__) / name).read_text() for name in names),
        settings=json.dumps({"hasLayout": has_layout, "maxScrolls": max_scrolls}),
        gaps="() => ({})" if has_layout else "gapFinder(page, state)",
    )
