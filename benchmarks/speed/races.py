"""Work that tiercrawl and its peers do in turn."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from math import expm1, log, sqrt
from pathlib import Path
from statistics import mean, median, stdev

from benchmarks.mixed import figures
from benchmarks.mixed.bundles import build
from benchmarks.mixed.runs import run_peer
from benchmarks.speed.contenders import (
    CHECKOUT,
    CONTENDERS,
    install_spider_rs,
    race,
    records,
    run,
    tiercrawl,
    workspace,
)
from benchmarks.speed.pages import last_words, write_plain_site, write_scripted_site
from tests.nginx import nginx

Times = dict[str, float]
"""Median seconds, by contender."""

_RIVALS = [name for name in CONTENDERS if not name.startswith("tiercrawl,")]
_SLOW_RIVALS = ("Scrapy", "Crawlee")
"""They take minutes over a large site, and are so far behind that one run tells."""


def documentation(repeats: int) -> Times:
    with _python_documentation() as seed:
        return _against_rivals(seed, repeats)


def markdown(repeats: int) -> Times:
    names = ["tiercrawl", "tiercrawl, one process"]
    with _python_documentation() as seed:
        return _medians(_in_turn(names, seed, repeats, "--content", "markdown"))


def audits(repeats: int) -> Iterator[str]:
    """The difference is smaller than that between two runs, so it takes many pairs of them.

    On a machine that has a fast and a slow state, a median jumps between the two.
    """
    on, off = "tiercrawl", "tiercrawl, no audits"
    with _python_documentation() as seed:
        seconds = _in_turn([on, off, off, on], seed, 5 * repeats)
    logs = [log(one / other) for one, other in zip(seconds[on], seconds[off], strict=True)]
    middle, doubt = mean(logs), 2 * stdev(logs) / sqrt(len(logs))
    yield f"{mean(seconds[on]):.2f} s with audits and {mean(seconds[off]):.2f} s without"
    yield (
        f"over {len(logs)} pairs they add {expm1(middle):.0%}; "
        f"two standard errors span {expm1(middle - doubt):.0%} to {expm1(middle + doubt):.0%}"
    )


def generated(repeats: int) -> Times:
    with workspace() as root, nginx(root) as origin:
        write_plain_site(root, 5000)
        return _against_rivals(f"{origin}/0.html", repeats)


def one_page(repeats: int) -> Times:
    with workspace() as root, nginx(root) as origin:
        write_plain_site(root, 1)
        return _against_rivals(f"{origin}/0.html", repeats)


def mixed(repeats: int) -> Times:
    found = figures.measure(repeats=repeats, apart=True)
    print(
        f"  {found.right} right, {found.cheapest} from the cheapest tier, "
        f"{found.document_requests} document requests; the peer got {found.peer_whole} whole"
    )
    return {"tiercrawl": found.seconds, "scrapy-playwright": found.peer_seconds or 0}


def scripted(repeats: int) -> Times:
    seconds = defaultdict(list)
    with scripted_site(500) as urls:
        for _ in range(repeats):
            with workspace() as folder:
                seconds["tiercrawl"].append(run(rendering(urls, folder), folder).seconds)
                check_whole(records(folder), len(urls))
            peer = run_peer(urls)
            check_whole(peer.records, len(urls))
            seconds["scrapy-playwright"].append(peer.seconds)
    return _medians(seconds)


@contextmanager
def _python_documentation() -> Iterator[str]:
    root = max(Path("/usr/share/doc").glob("python3*/html/index.html")).parent
    with nginx(root) as origin:
        yield f"{origin}/index.html"


@contextmanager
def scripted_site(pages: int) -> Iterator[list[str]]:
    build()
    vue = CHECKOUT / "benchmarks/mixed/node_modules/vue/dist/vue.runtime.global.prod.js"
    with workspace() as root, nginx(root) as origin:
        write_scripted_site(root, pages, vue)
        yield [f"{origin}/{number}.html" for number in range(pages)]


def rendering(urls: list[str], folder: Path) -> list[object]:
    (folder / "urls.txt").write_text("\n".join(urls))
    return tiercrawl("batch", "urls.txt", "--rate", "off", "--concurrency", 32, "--content", "text")


def check_whole(found: Iterable[dict[str, str]], expected: int) -> None:
    whole = sum(last_words(int(Path(record["url"]).stem)) in record["text"] for record in found)
    if whole != expected:
        raise RuntimeError(f"only {whole} of {expected} pages came whole")


def _against_rivals(seed: str, repeats: int) -> Times:
    install_spider_rs()
    return _medians(_in_turn(_RIVALS, seed, repeats))


def _in_turn(
    names: Iterable[str], seed: str, repeats: int, *words: object
) -> dict[str, list[float]]:
    """They take turns, so that a busy spell on the machine slows all of them."""
    seconds, pages = defaultdict(list), None
    for _ in range(repeats):
        for name in names:
            if name in _SLOW_RIVALS and sum(seconds[name]) > 20:
                continue
            result, got = race(name, seed, *words)
            pages = pages or got
            if got != pages:
                raise RuntimeError(f"{name} got other pages: {sorted(got ^ pages)[:5]}")
            seconds[name].append(result.seconds)
    print(f"  each got the same {len(pages or ()):,} pages")
    return seconds


def _medians(seconds: dict[str, list[float]]) -> Times:
    return {name: median(times) for name, times in seconds.items()}
