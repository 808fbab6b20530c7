"""Crawl a hundred mixed URLs with tiercrawl and with stock scrapy-playwright, and compare."""

import sys
from argparse import ArgumentParser

from benchmarks.mixed.errors import BenchmarkError
from benchmarks.mixed.figures import measure
from benchmarks.mixed.report import report


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.mixed", description=__doc__)
    parser.add_argument("--repeats", type=int, default=1, metavar="N", help="medians of N runs")
    parser.add_argument("--no-peer", action="store_true", help="do not run scrapy-playwright")
    parser.add_argument("--apart", action="store_true", help="an address for each host (Linux)")
    parser.add_argument(
        "--calibrate",
        action="store_true",
        help="first force each tier, and save each URL's cheapest right one in tiers.json",
    )
    options = parser.parse_args()
    if options.repeats < 1:
        parser.error("--repeats must be 1 or more")
    try:
        figures = measure(
            repeats=options.repeats,
            peer=not options.no_peer,
            calibrate=options.calibrate,
            apart=options.apart,
        )
    except BenchmarkError as error:
        sys.exit(f"error: {error}")
    print("\n".join(report(figures)))


if __name__ == "__main__":
    main()
