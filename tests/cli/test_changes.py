"""``tiercrawl changes``, and the API's ``changes``, on a stored job."""

import asyncio
import json
import time
from datetime import UTC, date, datetime, timedelta

import pytest
from click.testing import CliRunner

from crawler_project import open_job
from crawler_project.cli import tiercrawl
from crawler_project.errors import UsageError
from crawler_project.job.location import JobLocation
from crawler_project.operations.changes import parse_since
from crawler_project.store.notes import REFRESH
from tests.store.sync_store import SyncStore, done, record

LONG = "word " * 100


@pytest.fixture
def job(tmp_path):
    old = record({"price": 129.0, "about": f"{LONG}brass"}, text="A lamp.")
    new = record({"price": 99.0, "about": f"{LONG}steel"}, text="A \x1b[2J\x9b\u202e", title="a\nb")
    with asyncio.Runner() as runner:
        store = SyncStore(runner, JobLocation(tmp_path))
        store.open()
        store.put(results=[done(store.leased(1)[1], records=[old])])
        store.revisit({1: 1}, {REFRESH: {"started_at": 0, "ceiling": None}})
        store.put(results=[done(store.lease()[1], records=[new])])
        store.close()
    return str(tmp_path)


def changes(*words, **keywords):
    return CliRunner().invoke(tiercrawl, ["changes", *words], catch_exceptions=False, **keywords)


def test_a_change_is_readable_and_cannot_drive_the_terminal(job):
    head, title, price, about, *diff = changes(job).stdout.strip().split("\n")
    assert head.startswith("changed  http://a/1  20")
    assert (title, price) == ('  title: "Lamp" → "a\\nb"', "  price: 129.0 → 99.0")
    assert about.endswith('word steel"')
    assert 'brass" → …' in about
    assert diff == ["    -A lamp.", "    +A \ufffd[2J\ufffd\ufffd"]
    coloured = changes(job, color=True, env={"NO_COLOR": None}).stdout
    assert "\x1b[31m    -A lamp." in coloured
    assert "\x1b[2J" not in coloured


def test_programs_get_whole_values_from_the_command_and_the_api(job):
    line = json.loads(changes(job, "--json", "--since", "7d").stdout)
    assert list(line) == ["url", "change", "at", "fields", "diff"]
    assert line["fields"]["about"] == {"old": f"{LONG}brass", "new": f"{LONG}steel"}
    assert list(open_job(job).changes(line["at"])) == [line]
    later = changes(job, "--since", "2999-01-01")
    assert (later.stdout, later.stderr) == ("", "No changes.\n")


def test_since_is_an_age_or_a_date_in_local_time():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        moments = [
            parse_since(one) for one in ("2026-12-25", date(2026, 12, 25), "2026-12-24T15:00Z")
        ]
    time.tzset()
    assert moments == [datetime(2026, 12, 24, 15, tzinfo=UTC).timestamp()] * 3
    assert parse_since(timedelta(days=8)) < parse_since("7d") < parse_since("6 d")
    for bad in ("7", "yesterday", "7y", "2026-13-01", ""):
        with pytest.raises(UsageError, match="such as 7d"):
            parse_since(bad)
