"""Time and peak memory of exporting a large job.

python -m benchmarks.exports [--records 1000000] [--to pages.parquet pages.csv]
"""

import argparse
import asyncio
import json
import os
import sys
import tempfile
import time
from pathlib import Path

from crawler_project.operations.export import export, parse_output
from crawler_project.store.sqlite.store import SqliteStore
from crawler_project.store.values import CommitBatch, PageResult, QueueEntry
from crawler_project.web.urls import page_id

HOST = "shop.example"
GROUP = 5000


def record(url: str) -> str:
    number = abs(page_id(url))
    return json.dumps(
        {
            "url": url,
            "final_url": url,
            "canonical_url": url,
            "fetched_at": "2026-12-25T09:30:00Z",
            "tier": "http",
            "status_code": 200,
            "duration_ms": number % 900,
            "content_hash": f"sha256:{number:064x}",
            "title": f"Lamp {number}",
            "extracted": {
                "name": f"Lamp {number}",
                "price": number % 50_000 / 100,
                "watts": number % 100 or "unknown",
                "photos": [f"{url}/{side}.jpg" for side in ("front", "back")],
            },
            "metadata": {"content_type": "text/html", "body_bytes": 20480, "depth": 1},
        }
    )


async def fill(folder: Path, count: int) -> None:
    store = SqliteStore(folder)
    await store.open()
    for start in range(0, count, GROUP):
        urls = [f"https://{HOST}/lamps/{n}" for n in range(start, min(count, start + GROUP))]
        await store.commit(
            CommitBatch(entries=[QueueEntry(page_id(url), url, HOST) for url in urls])
        )
        leases = (await store.claim({HOST: GROUP}))[HOST].leases
        await store.commit(
            CommitBatch(results=[PageResult(x, records=[record(x.url)]) for x in leases])
        )
    await store.close()


async def write(folder: Path, names: list[str]) -> None:
    store = SqliteStore(folder)
    await store.open_to_read()
    await export(store, [parse_output(str(folder / "out" / name)) for name in names])
    await store.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=1_000_000)
    parser.add_argument("--to", nargs="+", default=["pages.parquet", "pages.csv"])
    parser.add_argument("--job", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.job:
        asyncio.run(write(options.job, options.to))
        return
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(fill(Path(folder), options.records))
        # A process of its own, so that the peak is the export's alone.
        command = [sys.executable, "-m", "benchmarks.exports", "--job", folder, "--to", *options.to]
        started = time.monotonic()
        _, status, usage = os.wait4(os.posix_spawn(sys.executable, command, os.environ), 0)
        if status:
            sys.exit("the export failed")
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        print(
            f"{options.records:,} records: {time.monotonic() - started:.0f} s, "
            f"{usage.ru_utime + usage.ru_stime:.0f} s of CPU, peak memory {peak / 1e6:.0f} MB"
        )
        for path in sorted(Path(folder, "out").iterdir()):
            print(f"  {path.name}: {path.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
