"""Runs Scrapy's crawl tests with the add-on on, and those that fail again with it off."""

import argparse
import itertools
import json
import os
import subprocess
import sys
import tempfile
import tomllib
from collections import defaultdict
from pathlib import Path

import pytest

from benchmarks.conformance import suite

CHECKOUT = Path(__file__).parents[2]
DIFFERENCES = Path(__file__).with_name("differences.toml")

# The tests name outside hosts, so they get a network that has nothing but loopback.
ISOLATED = [
    "unshare",
    "--map-root-user",
    "--net",
    "sh",
    "-c",
    'ip link set lo up && exec "$@"',
    "-",
]

PASSED = "passed, in a crawl with the add-on"
NO_CRAWL = "passed, but opened no spider"
SKIPPED = "skipped"
BROKEN = "failed with the add-on off too"
INTENDED = "intended differences"
STALE = "listed as differences, but did not differ"
FAULT = "faults"


def run(root: Path, tests: list[str], addon: str, flags: list[str]) -> dict[str, dict]:
    """Each test's outcome. The tests are of one file, so that a failure cannot spoil the others."""
    outcomes = root / "outcomes.jsonl"
    outcomes.write_text("")
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(map(str, [root, CHECKOUT, suite.PACKAGES])),
        "MITMDUMP": str(suite.MITMDUMP),
    }
    command = [*ISOLATED, sys.executable, "-m", "pytest", "-q", f"--basetemp={root / 'tmp'}"]
    command += [
        "-p",
        "benchmarks.conformance.plugin",
        "-p",
        "no:hypothesispytest",
        "-p",
        "no:anyio",
    ]
    command += [f"--addon={addon}", f"--outcomes={outcomes}", "--timeout=60"]
    command += ["--timeout-method=thread", *flags, *tests]
    lines: list[dict] = []
    while not (lines and lines[-1]["ended"]):
        status = subprocess.run(command, cwd=root, env=environment).returncode
        if status == pytest.ExitCode.NO_TESTS_COLLECTED:
            break
        before, lines = lines, list(map(json.loads, outcomes.read_text().splitlines()))
        if lines == before:
            sys.exit(f"pytest could not run {' '.join(tests)}")
    return {line["test"]: line for line in lines}


def verdict(on: dict, off: dict | None, is_listed: bool) -> str:
    if on["outcome"] == "skipped":
        return SKIPPED
    if on["outcome"] == "passed":
        return STALE if is_listed else PASSED if on["crawled"] else NO_CRAWL
    if off and off["outcome"] == "failed":
        return BROKEN
    return INTENDED if is_listed else FAULT


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="make conformance", description=__doc__, epilog="Other flags go to pytest."
    )
    parser.add_argument(
        "tests", nargs="*", help="such as test_crawl.py or test_crawl.py::TestCrawl"
    )
    parser.add_argument("-k", default="", help="as in pytest")
    parser.add_argument("--tb", default="no", help="as in pytest")
    given, flags = parser.parse_known_args()
    flags += ["-k", given.k, f"--tb={given.tb}", "-rN"]
    names = [name.removeprefix("tests/") for name in given.tests] or suite.TESTS
    tests = [
        f"tests/{test}"
        for name in names
        for test in [part for part in suite.TESTS if part.startswith(f"{name}::")] or [name]
    ]
    differences = tomllib.loads(DIFFERENCES.read_text()).get("difference", [])
    listed = {f"tests/{test}" for difference in differences for test in difference["tests"]}

    suite.fetch()
    verdicts = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        root = suite.unpack(Path(folder))
        for file, group in itertools.groupby(tests, lambda test: test.partition("::")[0]):
            print(file, flush=True)
            on = run(root, list(group), "on", flags)
            failed = [test for test, result in on.items() if result["outcome"] == "failed"]
            if failed:
                print("The failed tests, with the add-on off:", flush=True)
            off = run(root, failed, "off", flags) if failed else {}
            for test, result in on.items():
                verdicts[verdict(result, off.get(test), test in listed)].append(result)

    if not given.tests and not given.k:
        ran = {result["test"] for results in verdicts.values() for result in results}
        verdicts[STALE] += [{"test": test, "message": "no such test"} for test in listed - ran]
    for name in (PASSED, NO_CRAWL, SKIPPED, BROKEN, INTENDED, STALE, FAULT):
        print(f"{len(verdicts[name]):4} {name}")
        for result in verdicts[name] if name in (BROKEN, STALE, FAULT) else ():
            cause = result["message"].partition("\n")[0][:160]
            print(f"       {result['test'].removeprefix('tests/')}\n           {cause}")
    if not verdicts[PASSED]:
        print("No crawl with the add-on passed, so this run shows nothing.")
    return int(bool(verdicts[FAULT] or verdicts[STALE] or not verdicts[PASSED]))


if __name__ == "__main__":
    sys.exit(main())
