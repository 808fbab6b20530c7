"""Run a crawler as a whole process, from nothing, and watch its time and memory."""

import contextlib
import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

CHECKOUT = Path(__file__).parents[2]
PEERS = Path(__file__).parent / "peers"
MB = 1 << 20


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_mb: float
    """Of the crawler's own process."""
    with_children_mb: Sequence[float]
    """Sampled, if asked for, with shared memory counted once."""


@contextlib.contextmanager
def workspace() -> Iterator[Path]:
    with TemporaryDirectory(prefix="tiercrawl-bench-") as name:
        yield Path(name)


def start(command: Sequence[object], folder: Path) -> "subprocess.Popen[bytes]":
    environment = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
    environment |= {"PYTHONPATH": str(CHECKOUT), "TIERCRAWL_HOME": str(folder / "home")}
    with (folder / "log").open("wb") as log:
        words = [str(word) for word in command]
        return subprocess.Popen(words, cwd=folder, env=environment, stdout=log, stderr=log)


def run(command: Sequence[object], folder: Path, *, sample: float = 0, ok: int = 0) -> Run:
    """``sample`` is the seconds between two readings of the memory with children."""
    started, ended = time.perf_counter(), threading.Event()
    process = start(command, folder)
    samples: list[float] = []

    def watch() -> None:
        while sample and not ended.wait(sample):
            with contextlib.suppress(psutil.Error):
                family = [root := psutil.Process(process.pid), *root.children(recursive=True)]
                infos = [member.memory_full_info() for member in family]
                samples.append(sum(getattr(info, "pss", info.uss) for info in infos) / MB)

    threading.Thread(target=watch, daemon=True).start()
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    ended.set()
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, ok):
        raise RuntimeError(f"{command} failed:\n{(folder / 'log').read_text()[-3000:]}")
    return Run(seconds, usage.ru_maxrss / (MB if sys.platform == "darwin" else 1024), samples)


def tiercrawl(*words: object) -> list[object]:
    command = [sys.executable, "-m", "crawler_project.cli", *words]
    return [*command, "--job-dir", "job", "-o", "out.jsonl"]


def unthrottled(seed: str, *words: object) -> list[object]:
    return tiercrawl("crawl", seed, "--rate", "off", "--concurrency", 32, *words)


def records(folder: Path) -> Iterator[dict[str, Any]]:
    with (folder / "out.jsonl").open("rb") as file:
        yield from map(json.loads, file)


def _peer(name: str) -> Callable[[str], list[object]]:
    return lambda seed: [sys.executable, "-m", f"benchmarks.speed.peers.{name}", seed, "out.jsonl"]


CONTENDERS: dict[str, Callable[[str], list[object]]] = {
    "tiercrawl": unthrottled,
    "tiercrawl, no audits": lambda seed: unthrottled(seed, "-a", "router.audit=off"),
    "tiercrawl, one process": lambda seed: unthrottled(seed, "-a", "processes=1"),
    "Scrapy": _peer("crawl_spider"),
    "Crawlee": _peer("parsel_crawler"),
    "wget": lambda seed: ["wget", "-q", "-r", "-l", "inf", "-nH", "-P", "mirror", seed],
    "spider-rs": lambda seed: ["node", PEERS / "spider_rs.cjs", seed, "out.jsonl"],
    "aiohttp loop": _peer("bare_loop"),
}


def install_spider_rs() -> None:
    command = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--silent"]
    subprocess.run(command, cwd=PEERS, check=True)


def race(name: str, seed: str, *words: object) -> tuple[Run, set[str]]:
    """Also gives the paths of the HTML pages that the contender got."""
    with workspace() as folder:
        # wget exits with 8 after any broken link.
        result = run([*CONTENDERS[name](seed), *words], folder, ok=8 if name == "wget" else 0)
        mirror = folder / "mirror"
        if name == "wget":
            return result, {str(path.relative_to(mirror)) for path in mirror.rglob("*.html")}
        urls = (record["url"].partition("#")[0] for record in records(folder) if record["title"])
        return result, {url.split("/", 3)[3] for url in urls}
