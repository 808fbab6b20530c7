"""Run examples/catalogue.yaml on a django-oscar shop, kill it twice, and compare with the shop.

python -m benchmarks.catalogue    # exits with 1 if anything differs
"""

import hashlib
import json
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import Any

from benchmarks.apps.builds import build
from benchmarks.apps.server import serve
from benchmarks.catalogue.shop import INVENTORY, SHOP
from tests.crawling import Shell, lines_of, wait_for
from tests.needs import ROOT

RUN = ("run", "catalogue.yaml", "--job-dir", "job", "--rate", "10/s")
KILLS_AT = (1 / 4, 3 / 5)
"""Shares of the photos that have been saved."""


def crawl(folder: Path, origin: str, photos: int) -> list[dict[str, Any]]:
    """Returns every record that the output held at a kill."""
    shutil.copy(ROOT / "examples" / "catalogue.yaml", folder)
    streamed = []
    with closing(Shell(folder, {"SHOP": origin})) as shell:
        for share in KILLS_AT:
            process = shell.start("crawler_project.cli", *RUN)

            def is_due(process: Any = process, wanted: float = share * photos) -> bool:
                assert process.poll() is None, process.communicate()[1]
                return len(list(folder.glob("photos/[!.]*"))) >= wanted

            wait_for(is_due, seconds=600)
            process.kill()
            process.communicate()
            output = folder / "catalogue.jsonl"
            written = lines_of(output) if output.exists() else []
            print(f"Killed with {len(written)} records written")
            streamed += written
        print(shell.tiercrawl(*RUN).stderr)
    return streamed


def product_of(record: dict[str, Any], folder: Path) -> dict[str, Any]:
    """A record in the form of the shop's inventory, with its photos hashed as they are on disk."""
    names = ("code", "name", "list_price", "stock", "description")
    contents = [(folder / file["path"]).read_bytes() for file in record["files"]]
    photos = [hashlib.sha256(content).hexdigest() for content in contents]
    return {name: record["extracted"][name] for name in names} | {"photos": photos}


def main() -> int:
    shop = build(SHOP)
    listed = subprocess.check_output(shlex.split(INVENTORY), cwd=shop, text=True)
    wanted = sorted(map(json.loads, listed.splitlines()), key=lambda product: product["code"])
    photos = sum(len(product["photos"]) for product in wanted)
    (shop / "requests.log").unlink(missing_ok=True)
    with serve(SHOP) as origin, tempfile.TemporaryDirectory() as name:
        folder, saved = Path(name), Path(name, "photos")
        streamed = crawl(folder, origin, photos)
        records = lines_of(folder / "catalogue.jsonl")
        got = sorted((product_of(one, saved) for one in records), key=lambda one: str(one["code"]))
        files = [file for record in records for file in record["files"]]
        checks = {
            f"{len(wanted)} products, each once and as the shop has it": got == wanted,
            "no half record at a kill": all(product_of(one, saved) in wanted for one in streamed),
            f"{photos} photos, and nothing else in their folder": (
                sorted(path.name for path in saved.iterdir()) == sorted(f["path"] for f in files)
            ),
            "the records' hashes are those of the files": sorted(f["sha256"] for f in files)
            == sorted(photo for product in got for photo in product["photos"]),
        }
    requests = Counter((shop / "requests.log").read_text().splitlines())
    checks["only GET requests"] = all(line.startswith("GET ") for line in requests)
    for check, holds in checks.items():
        print("ok    " if holds else "FAILED", check)
    del requests["GET /robots.txt"]
    print(f"{requests.total()} requests for {len(requests)} URLs")
    return 0 if all(checks.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
