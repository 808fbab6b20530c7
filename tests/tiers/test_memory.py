import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from crawler_project.tiers.memory import TierMemory
from crawler_project.tiers.tier import Tier

DAY = 86400
KEY = ("shop.example", -7)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "home" / "tiers.sqlite"


@pytest.fixture
def job(path, clock):
    return lambda: closing(TierMemory(path, clock))


def promote(memory):
    memory.note(*KEY, Tier.HTTP, ok=False)
    memory.note(*KEY, Tier.LIGHTPANDA, ok=True)


def query(path, sql):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(sql).fetchall()


def test_an_unused_memory_makes_no_file(job, path):
    with job():
        pass
    assert not path.parent.exists()


def test_one_miss_outweighs_earlier_successes_now_and_in_the_next_job(job):
    with job() as memory:
        assert memory.recall(*KEY) is None
        for _ in range(100):
            memory.note(*KEY, Tier.HTTP, ok=True)
        assert memory.recall(*KEY) is Tier.HTTP
        promote(memory)
        assert memory.recall(*KEY) is Tier.LIGHTPANDA
    with job() as memory:
        assert memory.recall(*KEY) is Tier.LIGHTPANDA
        assert memory.recall("other.example", KEY[1]) is None


def test_a_promotion_fades_and_is_pruned(job, clock, path):
    with job() as memory:
        promote(memory)
        clock.now += 15 * DAY
        assert memory.recall(*KEY) is None
    clock.now += 16 * DAY
    with job() as memory:
        memory.recall(*KEY)
    assert query(path, "SELECT * FROM tallies") == []


@pytest.mark.parametrize(("proven", "expected"), [(False, None), (True, Tier.LIGHTPANDA)])
def test_use_alone_does_not_keep_a_promotion(job, clock, proven, expected):
    for _ in range(30):
        with job() as memory:
            memory.note(*KEY, Tier.LIGHTPANDA, ok=True)
            if proven:
                memory.note(*KEY, Tier.HTTP, ok=False)
        clock.now += DAY
    with job() as memory:
        assert memory.recall(*KEY) is expected


def test_a_site_that_became_static_drops_back(job):
    with job() as memory:
        promote(memory)
    with job() as memory:
        memory.forget_above(*KEY, Tier.HTTP)
    with job() as memory:
        assert memory.recall(*KEY) is Tier.HTTP


def test_hostility_is_shared_at_once_and_expires(job, clock):
    with job() as first, job() as second:
        assert not second.is_hostile("shop.example")
        first.mark_hostile("shop.example")
        assert second.is_hostile("shop.example")
        clock.now += DAY
        assert not first.is_hostile("shop.example")


@pytest.mark.parametrize("trouble", ["newer", "foreign", "corrupt", "unwritable"])
def test_a_bad_file_warns_once_and_is_left_alone(job, path, caplog, trouble):
    if trouble == "unwritable":
        path = path.parent
        path.write_text("a file where the folder should be")
    else:
        path.parent.mkdir()
        if trouble == "corrupt":
            path.write_text("no database " * 100)
        else:
            query(path, "PRAGMA user_version = 2" if trouble == "newer" else "CREATE TABLE t (a)")
    before = path.read_bytes()
    with job() as memory:
        promote(memory)
        memory.mark_hostile("shop.example")
        memory.flush()
        assert memory.recall(*KEY) is Tier.LIGHTPANDA
        assert memory.is_hostile("shop.example")
    assert len(caplog.records) == 1
    assert path.read_bytes() == before


WRITER = """
import pathlib, sys
from crawler_project.tiers.memory import Tier, TierMemory

print(flush=True)
for line in sys.stdin:
    memory = TierMemory(pathlib.Path(line.strip()), lambda: 1e9)
    for _ in range(20):
        memory.note("shop.example", 1, Tier.HTTP, True)
        memory.flush()
    memory.close()
    print(flush=True)
"""


def test_processes_that_create_and_write_one_file_at_once_lose_nothing(tmp_path):
    command = [sys.executable, "-c", WRITER]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as one, subprocess.Popen(command, **pipes) as two:
        for writer in (one, two):
            writer.stdout.readline()
        for attempt in range(20):
            path = tmp_path / f"{attempt}.sqlite"
            for writer in (one, two):
                print(path, file=writer.stdin, flush=True)
            for writer in (one, two):
                writer.stdout.readline()
            assert query(path, "SELECT successes FROM tallies") == [(40,)]
            assert query(path, "PRAGMA journal_mode") == [("wal",)]
