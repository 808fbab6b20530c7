"""Read small pages that differ between the browsers, and count those that a crawl gets wrong."""

import sys
from argparse import ArgumentParser

from benchmarks.evidence.cases import CLEAN, DOUBTFUL, RESOURCES, document
from benchmarks.evidence.surface import LACKING, write_lacking
from benchmarks.mixed.errors import BenchmarkError
from benchmarks.mixed.hosts import Host, Reply
from benchmarks.mixed.runs import run_tiercrawl
from benchmarks.mixed.server import serve


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.evidence", description=__doc__)
    parser.add_argument(
        "--calibrate",
        action="store_true",
        help=f"first ask both browsers what they have, and rewrite {LACKING.name}",
    )
    try:
        if parser.parse_args().calibrate:
            write_lacking()
        sys.exit(_compare())
    except BenchmarkError as error:
        sys.exit(f"error: {error}")


def _compare() -> bool:
    """Print the figures, and return whether any page was wrong."""
    # A host each, so that no page's audit speaks for another.
    hosts = []
    for name, probe in (CLEAN | DOUBTFUL).items():
        hosts.append(host := Host(name, resources=RESOURCES))
        host.page("/", "probe", Reply(document(probe), headers=probe.headers), ())
    with serve(hosts) as served:
        names = {url: case.host for url, case in served.cases.items()}
        light, heavy, chosen = (_results(names, tier) for tier in ("lightpanda", "chromium", None))
    differing = [name for name in names.values() if heavy[name] - light[name]]
    wrong = [name for name in names.values() if heavy[name] - chosen[name]]
    print(f"{'pages':<30}{len(names)}")
    print(f"{'Chromium shows more':<30}{len(differing)}")
    print(f"{'wrong in a crawl':<30}{len(wrong)}")
    for name in wrong:
        print(f"\n{name}\n  lacks {', '.join(heavy[name] - chosen[name])}")
    return bool(wrong)


def _results(names: dict[str, str], tier: str | None) -> dict[str, set[str]]:
    """The lines of each page's text, by the page's name."""
    lines: dict[str, set[str]] = {name: set() for name in names.values()}
    for record in run_tiercrawl(names, tier=tier).records:
        origin = "/".join(record["url"].split("/")[:3])
        lines[names[f"{origin}/"]] = set(record["text"].splitlines())
    return lines


if __name__ == "__main__":
    main()
