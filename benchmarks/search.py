"""Query time on a large job, and the memory that link rank takes.

python -m benchmarks.search [--pages 100000] [--job FOLDER]

Words follow Zipf's law as in English, where the commonest is 6% of the text, and each page also
repeats a few words of its own subject. Each page has ten links, and a few pages get most of them.
"""

import argparse
import asyncio
import json
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from functools import partial
from itertools import accumulate
from pathlib import Path

from crawler_project.job.folders import INDEX_FILE, STORE_FILE
from crawler_project.search import related, search
from crawler_project.store import notes
from crawler_project.store.interface import JobStore
from crawler_project.store.link_rank import link_rank
from crawler_project.store.sqlite.store import SqliteStore
from crawler_project.store.values import CommitBatch, PageLinks, PageResult, QueueEntry
from crawler_project.web.urls import page_id

HOST = "library.example"
VOCABULARY = 200_000
LINKS_A_PAGE = 10
GROUP = 2000
REPEATS = 7
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]

# Each number stands for the word of that rank.
QUERIES = {
    "a rare word": "{20000}",
    "a middling word": "{1000}",
    "a word on a fifth of the pages": "{160}",
    "the commonest word": "{0}",
    "the site's name, in every title": "library",
    "a rare and a common word": "{5000} {1}",
    "three middling words": "{100} {200} {300}",
    "the four commonest words": "{0} {1} {2} {3}",
    "a phrase of middling words": '"{100} {200}"',
    "a phrase with the commonest word": '"{0} {300}"',
    "a phrase of the two commonest words": '"{0} {1}"',
    "a rare phrase of the four commonest words": '"{0} {1} {2} {3}"',
    "no match": "nowhere",
}


def word(rank: int) -> str:
    rest, last = divmod(rank, len(SYLLABLES))
    return (word(rest - 1) if rest else "") + SYLLABLES[last]


def url_of(number: int) -> str:
    return f"https://{HOST}/{number}"


async def fill(folder: Path, pages: int) -> None:
    chance = random.Random(1)
    words = list(map(word, range(VOCABULARY)))
    zipf = list(accumulate(1 / (rank + 1.4) for rank in range(VOCABULARY)))

    def record(url: str) -> str:
        length = min(20_000, 20 + int(chance.lognormvariate(5.9, 0.8)))
        subject = chance.choices(words[100:30_000:3], k=5)
        text = chance.choices(words, cum_weights=zipf, k=length)
        text[::20] = chance.choices(subject, k=len(text[::20]))
        lines = (" ".join(text[start : start + 40]) for start in range(0, length, 40))
        title = " ".join([*subject[:2], *text[1:4], "| Library"])
        known = {"url": url, "canonical_url": url, "content_hash": "", "extracted": {}}
        return json.dumps(known | {"title": title, "text": "\n".join(lines)})

    def edges() -> PageLinks:
        targets: set[int] = set()
        while len(targets) < min(pages, LINKS_A_PAGE):
            targets.add(int(pages * chance.random() ** 3))
        return PageLinks(followed=[page_id(url_of(target)) for target in targets])

    store = SqliteStore(folder)
    await store.open()
    for start in range(0, pages, GROUP):
        urls = map(url_of, range(start, min(pages, start + GROUP)))
        await store.commit(
            CommitBatch(entries=[QueueEntry(page_id(url), url, HOST) for url in urls])
        )
        leases = (await store.claim({HOST: GROUP}))[HOST].leases
        results = [
            PageResult(lease, records=[record(lease.url)], edges=edges()) for lease in leases
        ]
        await store.commit(CommitBatch(results=results))
    await store.commit(CommitBatch(notes={notes.STARTED_AT: 1, notes.FINISHED_AT: 2}))
    await store.close()


def timed(folder: Path, look: Callable[[JobStore], Awaitable[object]], repeats: int = 1) -> str:
    """Medians. They include opening the store and checking that the index is current."""

    async def once() -> tuple[float, float]:
        wall, cpu = time.perf_counter(), time.process_time()
        store = SqliteStore(folder)
        await store.open_to_read()
        await look(store)
        await store.close()
        return time.perf_counter() - wall, time.process_time() - cpu

    runs = [asyncio.run(once()) for _ in range(repeats)]
    wall, cpu = map(statistics.median, zip(*runs, strict=True))
    return f"{wall * 1000:,.0f} ms, {cpu * 1000:,.0f} ms of CPU"


def peak_memory() -> str:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return f"peak memory {peak * (1 if sys.platform == 'darwin' else 1024) / 1e6:.0f} MB"


def measure(folder: Path, pages: int) -> None:
    print(f"link rank, {pages * LINKS_A_PAGE:,} links: {timed(folder, link_rank)}, {peak_memory()}")
    first = timed(folder, partial(search, folder=folder, words="nowhere"))
    size = (folder / INDEX_FILE).stat().st_size / 1e6
    print(f"first search, {pages:,} pages: {first}, {peak_memory()}, index {size:.0f} MB")
    words = list(map(word, range(20_001)))
    for name, query in QUERIES.items():
        look = partial(search, folder=folder, words=query.format(*words))
        print(f"  {name}: {timed(folder, look, REPEATS)}")
    print(f"related: {timed(folder, partial(related, folder=folder, url=url_of(pages // 2)), 3)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=100_000)
    parser.add_argument("--job", type=Path, help="keep the job here, and use it again")
    parser.add_argument("--fill", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.fill:
        asyncio.run(fill(options.job, options.pages))
        return
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.job or Path(temporary)
        if not (folder / STORE_FILE).exists():
            # A process of its own, so that its memory is not counted.
            command = [sys.executable, "-m", "benchmarks.search", "--fill", "--job", str(folder)]
            subprocess.run([*command, "--pages", str(options.pages)], check=True)
        measure(folder, options.pages)


if __name__ == "__main__":
    main()
