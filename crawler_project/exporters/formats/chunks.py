"""Each page's Markdown in chunks, as JSON lines for a search index or a language model."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator

from crawler_project.errors import NEEDS_MARKDOWN, OutputError
from crawler_project.exporters.dataset.records import Item
from crawler_project.exporters.target import ExportTarget
from crawler_project.job.options.model import ChunkOptions
from crawler_project.store.notes import CHUNK_SIZE


async def write(target: ExportTarget) -> None:
    size = await target.dataset.store.note(CHUNK_SIZE) or ChunkOptions().size
    has_markdown = False
    # Several pages can have one URL, as the replies to POST requests do.
    pages: Counter[bytes] = Counter()
    last = None
    async for item in target.items:
        has_markdown |= "markdown" in item
        page = str(item.get("canonical_url") or item.get("url") or ""), item.get("markdown")
        # With `each`, the records of a page follow one another, and all have its Markdown.
        if page != last and isinstance(page[1], str):
            url_hash = hashlib.sha256(page[0].encode()).digest()[:12]
            for chunk in _chunks(item, [page[0], pages[url_hash]], size):
                target.file.write(json.dumps(chunk, ensure_ascii=False).encode() + b"\n")
            pages[url_hash] += 1
        last = page
    if target.items.count and not has_markdown:
        raise OutputError(f"cannot write {target.name}: {NEEDS_MARKDOWN}")


def _chunks(item: Item, page_key: object, size: int) -> Iterator[Item]:
    """An id depends on the page, the headings and the text, and on nothing else in the page."""
    from crawler_project.exporters.chunking import Chunk, chunks_of

    repeats: Counter[Chunk] = Counter()
    for position, chunk in enumerate(chunks_of(item["markdown"], size), 1):
        key = json.dumps([page_key, *chunk, repeats[chunk]])
        repeats[chunk] += 1
        yield {
            "id": hashlib.sha256(key.encode()).hexdigest()[:32],
            "url": item.get("final_url") or item.get("url"),
            "title": item.get("title"),
            "headings": chunk.headings,
            "position": position,
            "text": chunk.text,
        }
