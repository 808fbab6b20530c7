"""What a release stored must open whole in every later one. The dumps are never edited."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from crawler_project import open_job
from crawler_project.tiers.memory import TierMemory
from crawler_project.tiers.tier import Tier

RELEASED = Path(__file__).parent


def restored(dump, path, sql):
    path.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(path)) as db:
        db.executescript(dump.read_text())
        return db.execute(sql).fetchall()


@pytest.mark.parametrize(
    "dump", sorted(RELEASED.glob("demo-job-*.sql")), ids=lambda dump: dump.stem
)
def test_a_job_of_the_demo_site(shell, dump):
    stored = restored(dump, shell.folder / "job/job.sqlite", "SELECT data FROM records")
    run = shell.tiercrawl("resume", "job", "-o", "out.jsonl")
    assert run.records == [json.loads(data) for (data,) in stored]
    assert json.loads(shell.tiercrawl("failures", "job").stdout)["url"].endswith("/sale")
    assert "Made 11 records" in shell.tiercrawl("extract", "job", "--selector", "a=h2").stderr


def test_an_older_job_is_read_in_a_folder_that_cannot_be_written(tmp_path, monkeypatch):
    path = tmp_path / "job.sqlite"
    stored = restored(RELEASED / "demo-job-1.sql", path, "SELECT data FROM records")
    before = path.read_bytes()
    monkeypatch.setattr("os.access", lambda *_: False)
    assert list(open_job(tmp_path).records()) == [json.loads(data) for (data,) in stored]
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    "dump", sorted(RELEASED.glob("demo-tiers-*.sql")), ids=lambda dump: dump.stem
)
def test_a_tier_memory(tmp_path, dump):
    sql = "SELECT host, template, counted_at FROM tallies WHERE tier = 'chromium'"
    [(host, template, then)] = restored(dump, tmp_path / "tiers.sqlite", sql)
    with closing(TierMemory(tmp_path / "tiers.sqlite", clock=lambda: then)) as memory:
        assert memory.recall(host, template) is Tier.CHROMIUM
