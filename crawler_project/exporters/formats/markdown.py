"""A folder with a Markdown file for each page, and its record as front matter."""

import hashlib
import json
import re
from collections.abc import AsyncIterator, Sequence
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

import yaml

from crawler_project.errors import OutputError
from crawler_project.exporters.dataset.dataset import ItemSource
from crawler_project.exporters.dataset.records import Item, is_record, list_columns
from crawler_project.exporters.files.folder import OwnedFolder

_PLAIN = re.compile(r"[a-z0-9_][a-z0-9_.-]{0,59}(?<!\.md)(?<!\.)")
_UNSAFE = re.compile(r"(?:[^\w.-]|^\.|\.(?=md$|$))+")
_MAX_NAME_BYTES = 60
_MAX_LEVELS = 10
_FRONT = ("url", "final_url", "canonical_url", "title", "fetched_at", "status_code", "tier")
_CONTENT = ("markdown", "text")
_Dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)


async def write(folder: OwnedFolder, items: ItemSource) -> None:
    with folder.replacing() as put:
        async for url, page in _pages(items):
            if not url:
                raise OutputError(f"cannot write {folder.path}: an item has no url to name it by")
            put(path_of(url), _document(page).encode())


def path_of(url: str) -> PurePosixPath:
    """Depends on the URL alone. A name that has lost anything of it ends in its hash."""
    parts = urlsplit(url)
    port = parts.port or (80 if parts.scheme == "http" else None)
    *folders, last = parts.path.removeprefix("/").split("/")
    names = [f"{parts.hostname}_{port}" if port else str(parts.hostname), *folders, last or "index"]
    is_whole = not (parts.query or parts.fragment or last == "index" or len(names) > _MAX_LEVELS)
    if is_whole and all(map(_PLAIN.fullmatch, names)):
        return PurePosixPath(*names[:-1], f"{names[-1]}.md")
    *folders, last = map(_safe, [*names[:-1][: _MAX_LEVELS - 1], names[-1]])
    return PurePosixPath(*folders, f"{last}~{hashlib.sha256(url.encode()).hexdigest()[:12]}.md")


def _safe(name: str) -> str:
    """In lower case, since some file systems take two spellings for one name."""
    short = unquote(name).lower().encode()[:_MAX_NAME_BYTES].decode(errors="ignore")
    return _UNSAFE.sub("-", short) or "-"


async def _pages(items: ItemSource) -> AsyncIterator[tuple[str, list[Item]]]:
    """A page's records are committed together, so they follow one another."""
    url = ""
    page: list[Item] = []
    async for item in items:
        following = str(item.get("canonical_url") or item.get("url") or "")
        if is_record(item) and (request := item["metadata"].get("request")):
            following += f"#{json.dumps(request)}"  # One URL answers many bodies.
        if page and following != url:
            yield url, page
            page = []
        url = following
        page.append(item)
    if page:
        yield url, page


def _document(page: Sequence[Item]) -> str:
    first = page[0]
    content = next((name for name in _CONTENT if isinstance(first.get(name), str)), None)
    body = first[content] if content else ""
    if is_record(first):
        front = {name: first.get(name) for name in _FRONT}
        fields = [item["extracted"] for item in page] if page[1:] else first["extracted"]
        article = dict(first.get("article") or {})
        text = article.pop("text", "")
        body = body or text
        more = {"article": article, "extracted": fields, "columns": list_columns(first)}
        more["request"] = first["metadata"].get("request")
        front |= {name: value for name, value in more.items() if value}
    elif page[1:]:
        front = {"items": list(page)}
    else:
        front = {name: value for name, value in first.items() if name != content}
    matter = yaml.dump(front, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=2**30)
    body = body.strip()
    return f"---\n{matter}---\n" + (body and f"\n{body}\n")
