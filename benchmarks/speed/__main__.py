"""python -m benchmarks.speed [WORK ...] [--repeats 3] [--chart FILE]"""

import argparse
import compileall
from pathlib import Path

from benchmarks.speed import races, solos
from benchmarks.speed.chart import chart
from benchmarks.speed.contenders import CHECKOUT

RACES = {
    "docs": ("Python documentation", races.documentation),
    "markdown": ("Python documentation as Markdown", races.markdown),
    "pages": ("5,000 pages of 19 KB", races.generated),
    "mixed": ("100 mixed URLs", races.mixed),
    "scripted": ("500 script-built pages", races.scripted),
    "start": ("One page", races.one_page),
}
SOLOS = {
    "audits": ("Python documentation, with and without audits", races.audits),
    "polite": ("200 polite hosts", solos.polite),
    "large": ("100,000 pages", solos.large),
    "queued": ("1,000,000 queued URLs over 50,000 hosts", solos.queued),
    "rendered": ("5,000 rendered pages", solos.rendered),
    "million": ("1,000,000 pages", solos.million),
}
USUAL = [*RACES, "audits", "polite"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed")
    names = ", ".join([*RACES, *SOLOS])
    parser.add_argument("works", nargs="*", help=f"of {names}; by default up to polite")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--chart", type=Path, help="write the races here as SVG")
    options = parser.parse_args()
    if unknown := set(options.works) - RACES.keys() - SOLOS.keys():
        parser.error(f"there is no work called {unknown.pop()}; choose from {names}")
    # An installed package has its bytecode, as the peers do.
    compileall.compile_dir(CHECKOUT / "crawler_project", quiet=1)
    results = {}
    for work in options.works or USUAL:
        title = (RACES.get(work) or SOLOS[work])[0]
        print(title, flush=True)
        if work in SOLOS:
            for line in SOLOS[work][1](options.repeats):
                print(f"  {line}", flush=True)
            continue
        times = results[title] = RACES[work][1](options.repeats)
        for name, seconds in times.items():
            print(f"  {name:<24}{seconds:7.2f} s {seconds / times['tiercrawl']:6.2f}×", flush=True)
    if options.chart:
        options.chart.write_text(chart(results))


if __name__ == "__main__":
    main()
