"""Time, peak memory and size of a large job's report, and how long Chromium takes to open it.

python -m benchmarks.report [--pages 100000] [--keep FOLDER]
"""

import argparse
import asyncio
import json
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from benchmarks.exports import GROUP, HOST, record
from crawler_project.reasons import Reason
from crawler_project.store.notes import FINISHED_AT, MEANING
from crawler_project.store.sqlite.store import SqliteStore
from crawler_project.store.values import CommitBatch, PageLinks, PageResult, PageState, QueueEntry
from crawler_project.tiers.tier import Tier
from crawler_project.web.facts import PageFacts, RedirectHop, ScriptGap
from crawler_project.web.urls import page_id

SITE = f"https://{HOST}"
SITEMAP = f"{SITE}/sitemap.xml"
MENU, RELATED = 20, 10


def url_of(number: int) -> str:
    return f"{SITE}/range-{number % 40}/shelf-{number % 1000}/brass-desk-lamp-{number}"


def result_of(number: int, count: int) -> dict[str, Any]:
    """A page of a neglected shop. Its menu has a broken link, a redirect and a broken anchor."""
    url = url_of(number)
    if number % 20 == 7:
        failure = {"reason": Reason.HTTP_STATUS, "status_code": 404, "detail": "HTTP 404"}
        return {"state": PageState.FAILED, **failure}
    final = f"{url}/" if number % 20 == 9 else url
    related = [(number * 31 + step * 997) % count for step in range(RELATED)]
    links = [url_of(other) for other in (*range(MENU), *related)]
    facts = PageFacts(
        url=final,
        media_type="text/html",
        title=f"Lamp {number // 2}" if number % 11 else None,
        description=f"All about the lamps of shelf {number % 1000}" if number % 3 else None,
        h1=f"Lamp {number}" if number % 7 else None,
        noindex=number % 97 == 50,
        canonical=url_of(number + 1) if number % 13 == 5 else None,
        alternates={"de": url_of(number + 2)} if number % 17 == 5 else {},
        content_hash=str(number - (number % 50 == 1)),
        template=number % 40,
        anchors=["main", "reviews"],
        hrefs=[*links, f"{links[1]}#delivery", "#reviews"],
        texts=[*(f"See {link.rpartition('/')[2]}" for link in links), "Delivery", "Reviews"],
        insecure_assets=[f"http://{HOST}/photos/{number}.jpg"] if number % 19 == 3 else (),
        redirects=[RedirectHop(url, 301, final)] if final != url else (),
        script_gap=ScriptGap("audit", "", 120, 400) if number % 10 == 4 else None,
        response_ms=number % 900,
    )
    return {
        "status_code": 200,
        "tier": Tier.LIGHTPANDA if facts.script_gap else Tier.HTTP,
        "records": [json.dumps(json.loads(record(url)) | {"final_url": final})],
        "facts": facts,
        "edges": PageLinks(followed=list(map(page_id, links))),
    }


async def fill(folder: Path, count: int) -> None:
    store, seed = SqliteStore(folder), page_id(url_of(0))
    await store.open()

    async def commit(results: dict[str, dict[str, Any]]) -> None:
        entries = [
            QueueEntry(page_id(url), url, HOST, len(url) % 5, 0, None if url == url_of(0) else seed)
            for url in results
        ]
        await store.commit(CommitBatch(entries=entries))
        leases = (await store.claim({HOST: GROUP}))[HOST].leases
        await store.commit(CommitBatch(results=[PageResult(x, **results[x.url]) for x in leases]))

    for start in range(0, count, GROUP):
        numbers = range(start, min(count, start + GROUP))
        await commit({url_of(number): result_of(number, count) for number in numbers})
    listed = PageFacts(listed=[page_id(url_of(number)) for number in range(count // 2)])
    await commit({SITEMAP: {"state": PageState.READ, "facts": listed}})
    meaning = {"spider": "site", "seeds": [url_of(0)], "check": ["external", "assets"]}
    await store.commit(CommitBatch(notes={MEANING: meaning, FINISHED_AT: time.time()}))
    await store.close()


def run(*arguments: object) -> str:
    """Python in a process of its own, so that the peak is that command's alone."""
    command = [sys.executable, *map(str, arguments)]
    _, status, usage = os.wait4(os.posix_spawn(sys.executable, command, os.environ), 0)
    if status:
        sys.exit(f"failed: {command}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return f"{usage.ru_utime + usage.ru_stime:.1f} s of CPU, peak memory {peak / 1e6:.0f} MB"


def seconds_to_open(page: Path) -> float:
    """Until the first frame after the load event, as the median of five new tabs."""
    from playwright.sync_api import sync_playwright

    from crawler_project.browsers.chromium.discovery import find_chromium

    painted = """new Promise((done) =>
        requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=find_chromium(), args=["--host-resolver-rules=MAP * ~NOTFOUND"]
        )
        times = []
        for _ in range(5):
            with browser.new_page() as tab:
                tab.goto(page.resolve().as_uri())
                times.append(float(tab.evaluate(painted)) / 1000)
    return statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, help="a new folder for the job and its report")
    parser.add_argument("--fill", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.fill:
        asyncio.run(fill(options.fill, options.pages))
        return
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        folder.mkdir(exist_ok=True)
        # A child's peak starts at its parent's size, so this process must stay small.
        run("-m", "benchmarks.report", "--fill", folder, "--pages", options.pages)
        page = folder / "report.html"
        cost = run("-m", "crawler_project.cli", "report", folder, "-o", page)
        print(f"{options.pages:,} pages: {cost}, {page.stat().st_size / 1e6:.1f} MB of HTML")
        print(f"Chromium opens it in {seconds_to_open(page):.2f} s")


if __name__ == "__main__":
    main()
