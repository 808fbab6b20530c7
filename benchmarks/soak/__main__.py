"""Kill crawls of a faulty site at random moments, and compare each with an undisturbed one.

python -m benchmarks.soak [--kills 1000] [--seed 1]

Jobs take turns on SQLite and PostgreSQL, and each is resumed until it finishes. Linux only.
"""

import argparse
import ctypes
import fcntl
import itertools
import json
import os
import random
import shutil
import signal
import sqlite3
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

import psutil

from benchmarks.soak.crawler import PHASES, phase_in
from benchmarks.soak.site import FaultySite
from tests.crawling import Shell, lines_of, wait_for
from tests.postgres import postgres

DEFECTS = ("lost", "doubled", "wrongly failed", "wrong", "processes left")
_PR_SET_CHILD_SUBREAPER = 36
_CHROMIUM_EVERY = 7
"""Starting Chromium costs several runs' worth of CPU, so the other jobs have only Lightpanda."""
_READERS_EVERY = 3
"""The site is too small for ``processes: auto`` to start any."""
_ARGUMENTS = {
    "rate": "off",
    "concurrency": 4,
    "crawl.sitemaps": "auto",
    "paginate.selector": "a.next",
    "each": ".row",
    "extract.name": "h2",
    "detail.follow": "a.more",
    "detail.extract.code": "code",
    "content": "text",
    "if_finished": "keep",
}


def plan_kill(chance, *, is_first):
    """By phase, the entry into it that sets a timer, and the timer's seconds."""
    aims = {
        "start-up": (1, chance.uniform(0, 0.2)),
        "crawling": (chance.randint(1, 20), chance.uniform(0, 0.06)),
        "rendering": (chance.randint(1, 2), chance.uniform(0, 0.5)),
        "committing": (chance.randint(4, 10), chance.uniform(0, 0.002)),
    }
    [phase] = chance.choices(list(aims), (8, 60, 17, 15))
    # If the run never renders, it is still killed.
    plan = {"crawling": (30, 0.01), phase: aims[phase]}
    if is_first or chance.random() < 0.04:
        plan["seeding"] = 1, chance.uniform(0, 0.003)
    if chance.random() < 0.7:
        plan["exporting"] = 1, chance.uniform(0, 0.08)
    return plan


class SoakJob:
    """One job, in a folder of its own, and on PostgreSQL if it is given a server."""

    def __init__(self, folder, site, server, *, with_chromium, with_readers=False):
        folder.mkdir()
        self.folder = folder
        self._shell = Shell(folder)
        self._server = server
        self._schema = f"tiercrawl_{folder.name}"
        arguments = _ARGUMENTS | {"url": f"{site.url()} {site.url('/list?page=0')}"}
        if server:
            arguments |= {"store": server.url, "job": folder.name}
        if not with_chromium:
            arguments["browsers.chromium_path"] = os.devnull
        if with_readers:
            arguments["processes"] = 2
        self._command = ["crawl", "site", "-s", "JOBDIR=job", "-O", "out.jsonl", "-O", "out.json"]
        self._command += [
            word for pair in arguments.items() for word in ("-a", "{}={}".format(*pair))
        ]

    def run(self, plan):
        """The phase in which the run was killed, or ``None`` if it finished the job."""
        process = self._shell.start("benchmarks.soak.crawler", json.dumps(plan), *self._command)
        # What the run leaves behind becomes this process's child, where it can be found.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        with process.stdout, process.stderr:
            fcntl.fcntl(process.stderr, fcntl.F_SETPIPE_SZ, 2**20)
            try:
                status = process.wait(600)
            finally:
                process.kill()
                os.set_blocking(process.stderr.fileno(), False)
                log = process.stderr.buffer.read() or b""
                with (self.folder / "log").open("ab") as file:
                    file.write(log)
        if status == 0:
            return None
        if status != -signal.SIGKILL:
            sys.exit(f"The run in {self.folder} ended with status {status}:\n{log.decode()}")
        if self._server:
            self._end_leases()
        return phase_in(self.folder)

    def _end_leases(self):
        """As if the dead worker's had run out, which would take half a minute."""
        query, table = self._server.query, f"{self._schema}.workers"
        # What the worker sent last may yet renew it.
        sessions = "SELECT 1 FROM pg_stat_activity WHERE application_name = 'tiercrawl'"
        wait_for(lambda: not query(sessions))
        if query("SELECT to_regclass(%s)", table)[0][0]:
            query(f"UPDATE {table} SET seen_at = 0")

    def outcomes(self):
        sql = "SELECT url, state, reason FROM {}pages WHERE url LIKE 'http%'"
        if self._server:
            rows = self._server.query(sql.format(f"{self._schema}."))
        else:
            with closing(sqlite3.connect(self.folder / "job" / "job.sqlite")) as db:
                rows = db.execute(sql.format("")).fetchall()
        # Which of two redirects to a page comes first is a matter of chance.
        either = {("duplicate", "redirect"): ("done", None)}
        return {url: either.get((state, reason), (state, reason)) for url, state, reason in rows}

    def outputs(self):
        """The records of the file that grows with the job, and of the one written at its end."""
        whole = json.loads((self.folder / "out.json").read_bytes())
        return [list(map(_comparable, one)) for one in (lines_of(self.folder / "out.jsonl"), whole)]


def _comparable(record):
    """A record's identity, and all of it that does not depend on when or how it was fetched."""
    metadata = record["metadata"]
    url = record["final_url"]
    facts = {
        key: record[key] for key in ("title", "status_code", "content_hash", "extracted", "text")
    }
    facts |= {key: metadata.get(key) for key in ("incomplete", "problems")}
    return (url, record["extracted"]["name"]), facts


def differences(job, reference):
    """Each as the kind of defect and a description."""
    found = {}
    expected = dict(reference.outputs()[0])
    for records in job.outputs():
        counts = Counter(key for key, _ in records)
        found |= {key: ("lost", f"{key}") for key in expected if key not in counts}
        found |= {key: ("doubled", f"{key}") for key in counts if counts[key] > 1}
        found |= {k: ("wrong", f"{k}: {v}"[:400]) for k, v in records if v != expected.get(k)}
    outcomes, usual = job.outcomes(), reference.outcomes()
    for url in outcomes.keys() | usual.keys():
        if (outcome := outcomes.get(url)) != usual.get(url):
            kind = (
                "lost" if not outcome else "wrongly failed" if outcome[0] == "failed" else "wrong"
            )
            found[url] = kind, f"{url}: {outcome}, and undisturbed {usual.get(url)}"
    return list(found.values())


def processes_left(own):
    """Those that outlive their crawler by half a minute. They are ended."""
    orphans = [child for child in psutil.Process().children() if child.pid not in own]
    orphans += [one for orphan in orphans for one in _descendants(orphan)]
    _, alive = psutil.wait_procs(orphans, 30)
    found = [("processes left", str(process)) for process in alive]
    for process in alive:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    return found


def _descendants(process):
    with suppress(psutil.NoSuchProcess):
        return process.children(recursive=True)
    return []


def soak(kills, seed, root, site, server):
    chance, phases, defects, stores = random.Random(seed), Counter(), Counter(), Counter()
    references = {}
    for with_chromium in (False, True):
        folder = root / f"undisturbed{with_chromium:d}"
        references[with_chromium] = job = SoakJob(folder, site, None, with_chromium=with_chromium)
        # The second run does nothing, but is forked from the second interpreter.
        job.run({})
        job.run({})
    own = {
        one.pid
        for one in psutil.Process().children()
        if one.name().startswith(("python", "postgres"))
    }
    print(f"Undisturbed: {len(job.outputs()[0])} records of {len(job.outcomes())} URLs", flush=True)
    started = time.monotonic()
    for number in itertools.count(1):
        store, with_chromium = ("PostgreSQL", "SQLite")[number % 2], number % _CHROMIUM_EVERY == 3
        its_server = server if store == "PostgreSQL" else None
        parts = {"with_chromium": with_chromium, "with_readers": number % _READERS_EVERY == 1}
        job = SoakJob(root / f"job{number}", site, its_server, **parts)
        site.plan_faults(chance)
        before = phases.total()
        while True:
            plan = plan_kill(chance, is_first=phases.total() == before)
            if not (phase := job.run(plan if phases.total() < kills else {})):
                break
            phases[phase] += 1
            stores[store] += 1
            if phases.total() % 25 == 0:
                print(f"{phases.total()} kills: {_listed(phases, PHASES)}", flush=True)
        found = differences(job, references[with_chromium]) + processes_left(own)
        defects.update(kind for kind, _ in found)
        cpu, wall = sum(os.times()[:4]), time.monotonic() - started
        progress = (
            f"{phases.total()} kills, {defects.total()} defects, {wall:.0f} s, {cpu:.0f} s of CPU"
        )
        print(f"Job {number} on {store}: {progress}", flush=True)
        for kind, description in found:
            print(f"  {kind}: {description}", flush=True)
        if not found:
            shutil.rmtree(job.folder)
        if phases.total() >= kills:
            break
    print(
        f"Seed {seed}: {phases.total()} kills in {number} jobs ({_listed(stores, sorted(stores))})"
    )
    print(f"Phases: {_listed(phases, PHASES)}")
    print(f"Faults: {_listed(site.faults, sorted(site.faults))}")
    print(f"Result: {_listed(defects, DEFECTS)}")
    return defects.total()


def _listed(counts, names):
    return ", ".join(f"{name} {counts[name]}" for name in names)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    root = Path(tempfile.mkdtemp(prefix="soak-"))
    with postgres() as server, closing(FaultySite()) as site:
        defects = soak(options.kills, options.seed, root, site, server)
    if defects:
        sys.exit(f"The jobs with defects are in {root}")
    shutil.rmtree(root)


if __name__ == "__main__":
    main()
