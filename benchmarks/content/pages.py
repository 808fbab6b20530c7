"""Saved pages with their expected content.

They are in ``*.jsonl.xz`` files, one JSON object a line, with the fields of ``SavedPage``.
"""

import hashlib
import json
import lzma
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from crawler_project.web.page import Page


class SavedPage(NamedTuple):
    """A page's markup and kind, and what should be taken from it."""

    url: str
    type: str
    html: str
    text: str
    title: str | None = None
    author: str | None = None
    published: str | None = None

    @property
    def host(self) -> str:
        return (urlsplit(self.url).hostname or "").removeprefix("www.")

    @property
    def is_held_out(self) -> bool:
        """True for a quarter of the hosts."""
        return self.draw("held out", 4) == 0

    def draw(self, purpose: str, among: int) -> int:
        """An arbitrary number below ``among``, which is the same for all pages of a host."""
        return int.from_bytes(hashlib.sha256(f"{purpose} {self.host}".encode()).digest()) % among

    def page(self) -> Page:
        headers = {"content-type": "text/html; charset=utf-8"}
        return Page(self.url, 200, headers, self.html.encode(errors="replace"))


def saved_pages(folder: Path) -> Iterator[SavedPage]:
    if not (files := sorted(folder.glob("*.jsonl.xz"))):
        raise SystemExit(f"{folder} has no *.jsonl.xz files; docs/content.md describes them")
    for file in files:
        with lzma.open(file) as lines:
            for fields in map(json.loads, lines):
                yield SavedPage(*(fields[name] for name in SavedPage._fields))
