"""The scripts that run in every page, put together."""

import json
from functools import cache
from importlib.resources import files

HANDLE = "window[Symbol.for('tiercrawl')]"

_ASSEMBLY = """
(() => {{
  if (window !== window.top || location.href === "about:blank" || {handle}) return;
  {sources}
  const page = tracker();
  const {{ advance, state }} = scroller(page, {settings});
  const gaps = {gaps};
  const snapshot = () => ({{ ...page.snapshot(), gaps: gaps() }});
  {handle} = {{ settle: page.settle, advance, snapshot, isWanting: page.isWanting }};
}})();
"""


@cache
def injected_script(*, has_layout: bool, max_scrolls: int) -> str:
    """Gives a page ``HANDLE``. Only a browser without layout is watched for gaps."""
    names = ["tracker.js", "scroll.js"] + ([] if has_layout else ["gaps.js"])
    return _ASSEMBLY.format(
        handle=HANDLE,
        sources="\n".join((files(__package__) / name).read_text() for name in names),
        settings=json.dumps({"hasLayout": has_layout, "maxScrolls": max_scrolls}),
        gaps="() => ({})" if has_layout else "gapFinder(page, state)",
    )
