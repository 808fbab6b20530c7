"""Lists the names that Chromium has and Lightpanda lacks, by asking both."""

import json
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path

from benchmarks.mixed.hosts import Host
from benchmarks.mixed.runs import run_tiercrawl
from benchmarks.mixed.server import serve
from crawler_project.browsers import injected

LACKING = Path(str(files(injected) / "lacking.json"))

_PAGE = """<!doctype html><title>Names</title><body><script>
const isEnd = (one) => !one || one === Object.prototype;
const inherited = (one) =>
  isEnd(one) ? [] : [...Object.getOwnPropertyNames(one), ...inherited(Object.getPrototypeOf(one))];
const names = (one) => ({ own: Object.getOwnPropertyNames(one), all: inherited(one) });
const found = {};
for (const name of Object.getOwnPropertyNames(window)) {
  const prototype = /^[A-Z]/.test(name) && window[name]?.prototype;
  if (!isEnd(prototype)) found[name] = names(prototype);
}
for (const name of ["CSS", "console", "location"]) found[name] = names(window[name]);
found.Window = names(window);
document.body.append(JSON.stringify(found));
</script>"""

_Surface = Mapping[str, Mapping[str, list[str]]]


def write_lacking() -> None:
    """Rewrite the injected scripts' list from the installed browsers."""
    host = Host("surface")
    host.page("/", "surface", _PAGE, ())
    with serve([host]) as served:
        light, heavy = (_surface(list(served.cases), tier) for tier in ("lightpanda", "chromium"))
    lacking = {}
    for owner in sorted(light.keys() & heavy.keys()):
        names = set(heavy[owner]["own"]) - set(light[owner]["all"])
        # With a space on each side, a name is found without splitting the list in every page.
        if listed := sorted(name for name in names if owner == "Window" or not name.isupper()):
            lacking[owner] = f" {' '.join(listed)} "
    interfaces = sum(name[0].isupper() for name in light["Window"]["own"])
    LACKING.write_text(json.dumps({"interfaces": interfaces, "names": lacking}, indent=1) + "\n")


def _surface(urls: list[str], tier: str) -> _Surface:
    surface: _Surface = json.loads(run_tiercrawl(urls, tier=tier).records[0]["text"])
    return surface
