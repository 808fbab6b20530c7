"""Read real front ends with tiercrawl and with stock scrapy-playwright, and compare."""

import signal
import sys
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress

from benchmarks.apps.app import App
from benchmarks.apps.catalog import APPS
from benchmarks.apps.marks import AppMark, Grade, mark_run
from benchmarks.apps.runs import run_tiercrawl
from benchmarks.apps.server import serve
from benchmarks.mixed.errors import BenchmarkError
from benchmarks.mixed.runs import Run, run_peer

Crawler = Callable[[App, str], Run]


def main() -> None:
    parser = ArgumentParser(
        prog="python -m benchmarks.apps",
        description=__doc__,
        epilog=f"Apps: {', '.join(APPS)}. Builds are kept in $TIERCRAWL_APPS_CACHE, "
        "or else in tiercrawl-apps in your cache folder.",
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help="only these apps")
    parser.add_argument("--no-peer", action="store_true", help="do not run scrapy-playwright")
    parser.add_argument("--serve", metavar="NAME", help="serve one app until interrupted")
    options = parser.parse_args()
    names = [options.serve] if options.serve else options.names or list(APPS)
    if unknown := [name for name in names if name not in APPS]:
        parser.error(f"no app is called {unknown[0]}; choose from {', '.join(APPS)}")
    crawlers: dict[str, Crawler] = {"tiercrawl": run_tiercrawl}
    if not options.no_peer:
        crawlers["scrapy-playwright"] = _run_peer

    # An app's own server is stopped on the way out, which SIGTERM would otherwise skip.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        if options.serve:
            _serve_until_interrupted(APPS[options.serve])
        else:
            _compare([APPS[name] for name in names], crawlers)
    except BenchmarkError as error:
        sys.exit(f"error: {error}")


def _serve_until_interrupted(app: App) -> None:
    with suppress(KeyboardInterrupt), serve(app) as origin:
        print(origin + app.start, flush=True)
        signal.pause()


def _compare(apps: Sequence[App], crawlers: dict[str, Crawler]) -> None:
    totals = {name: Counter[Grade]() for name in crawlers}
    _print_row("", list(crawlers))
    for app in apps:
        with serve(app) as origin:
            marks = {name: _mark(crawler, app, origin) for name, crawler in crawlers.items()}
        _print_row(app.name, [_summary(mark) for mark in marks.values()])
        for remark in marks["tiercrawl"].remarks:
            print(f"    {remark}", flush=True)
        for name, mark in marks.items():
            totals[name][mark.grade] += 1
    print()
    for grade in Grade:
        _print_row(grade, [f"{total[grade]} of {len(apps)}" for total in totals.values()])


def _run_peer(app: App, origin: str) -> Run:
    """The peer follows no links, so it is handed every route."""
    return run_peer(origin + route for route in app.routes or [app.start])


def _mark(crawler: Crawler, app: App, origin: str) -> AppMark:
    try:
        return mark_run(app, crawler(app, origin))
    except BenchmarkError as error:
        return AppMark(Grade.NOT_RUN, remarks=(str(error),))


def _summary(mark: AppMark) -> str:
    # Rounded down, so that 100% means every phrase.
    return f"{mark.grade:<17}{int(mark.share * 100):>3}% {mark.tiers}"


def _print_row(label: str, columns: Sequence[str]) -> None:
    print(f"{label:<22}{''.join(f'{column:<46}' for column in columns)}".rstrip(), flush=True)


if __name__ == "__main__":
    main()
