"""Work that is judged against a limit, and not against a peer. Each yields lines to print."""

import time
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from random import Random
from statistics import median

from benchmarks.speed.contenders import records, run, start, tiercrawl, unthrottled, workspace
from benchmarks.speed.races import check_whole, rendering, scripted_site
from benchmarks.speed.server import Served, serve
from tests.ports import free_port

_HOSTS, _PAGES_EACH = 200, 20


def polite(repeats: int) -> Iterator[str]:
    for dead in (0, _HOSTS // 2):
        shares, gaps = zip(*(_polite_run(dead) for _ in range(repeats)), strict=True)
        yield (
            f"{dead} of {_HOSTS} hosts dead: {median(shares):.1%} of the allowed rate; "
            f"the shortest gap that a host saw was {min(gaps):.3f} s"
        )


def _polite_run(dead: int) -> tuple[float, float]:
    with (
        serve(hosts=_HOSTS - dead, pages=_PAGES_EACH, latency=0.1) as served,
        workspace() as folder,
    ):
        ports = Random(0).sample([*served.ports, *(free_port() for _ in range(dead))], _HOSTS)
        urls = (f"http://127.0.0.1:{port}/{n}.html" for port in ports for n in range(_PAGES_EACH))
        (folder / "urls.txt").write_text("\n".join(urls))
        run(tiercrawl("batch", "urls.txt"), folder)
        _check_count(folder, len(served.ports) * _PAGES_EACH)
    times = list(served.times.values())
    # With robots.txt first, a host's pages cannot take less than a second each.
    share = _PAGES_EACH / (max(map(max, times)) - min(map(min, times)))
    return share, min(later - earlier for one in times for earlier, later in pairwise(one))


def large(repeats: int) -> Iterator[str]:
    return _crawl_of(100_000)


def million(repeats: int) -> Iterator[str]:
    return _crawl_of(1_000_000)


def _crawl_of(pages: int) -> Iterator[str]:
    """One site from one seed to its end, timed by the requests that its server saw."""
    with serve(hosts=1, pages=pages) as served, workspace() as folder:
        result = run(unthrottled(f"http://127.0.0.1:{served.ports[0]}/0.html"), folder, sample=1)
        _check_count(folder, pages)
        stored = sum(path.stat().st_size for path in (folder / "job").glob("job.sqlite*"))
    times = served.times[served.ports[0]]
    marks = [times[(len(times) - 1) * tenth // 10] for tenth in range(11)]
    speeds = [pages / 10 / (end - begin) for begin, end in pairwise(marks)]
    yield f"{result.seconds:.0f} s; the store has {stored / pages:,.0f} bytes a page"
    yield f"{result.peak_mb:.0f} MB alone, {max(result.with_children_mb):.0f} MB with children"
    yield "pages a second in each tenth: " + ", ".join(f"{speed:.0f}" for speed in speeds)
    yield f"the last tenth has {speeds[-1] / speeds[0]:.2f}× the speed of the first"


def queued(repeats: int) -> Iterator[str]:
    with serve(hosts=1, pages=20, anywhere=True) as served, workspace() as folder:
        hosts = (f"127.1.{n // 250}.{n % 250 + 1}:{served.ports[0]}" for n in range(50_000))
        with (folder / "urls.txt").open("w") as file:
            file.writelines(f"http://{host}/{n}.html\n" for host in hosts for n in range(20))
        first = run(tiercrawl("batch", "urls.txt", "--max-pages", 60_000), folder)
        yield f"queueing all and fetching 60,000: {first.seconds:.0f} s, {first.peak_mb:.0f} MB"
        waits = []
        for _ in range(repeats):
            served.times.clear()
            started = time.monotonic()
            with start(tiercrawl("batch", "urls.txt"), folder) as process:
                while not any(served.times.values()) and process.poll() is None:
                    time.sleep(0.01)
                process.kill()
            waits.append(_first_request(served) - started)
        yield f"a resume's first request: {median(waits):.1f} s"


def rendered(repeats: int) -> Iterator[str]:
    with scripted_site(5000) as urls, workspace() as folder:
        result = run(rendering(urls, folder), folder, sample=0.5)
        check_whole(records(folder), len(urls))
    samples = result.with_children_mb
    fifths = (samples[len(samples) * n // 5 : len(samples) * (n + 1) // 5] for n in range(5))
    peaks = ", ".join(f"{max(fifth):.0f}" for fifth in fifths)
    yield f"{result.seconds:.0f} s; peak MB with browsers in each fifth of the run: {peaks}"


def _first_request(served: Served) -> float:
    return min(min(times) for times in served.times.values() if times)


def _check_count(folder: Path, expected: int) -> None:
    if (count := sum(1 for _ in records(folder))) != expected:
        raise RuntimeError(f"{count:,} records, and not {expected:,}")
