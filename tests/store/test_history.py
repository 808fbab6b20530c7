"""The history of changes, on both stores."""

import json
import sqlite3
import time
from contextlib import closing

import pytest

from crawler_project.reasons import Reason
from crawler_project.store.history_gaps import history_gaps
from crawler_project.store.kept_pages import keep
from crawler_project.store.notes import REFRESH
from crawler_project.store.postgres import schema as postgres_schema
from crawler_project.store.postgres.connection import PostgresConnection
from crawler_project.store.sqlite.schema import MIGRATIONS
from crawler_project.store.values import PageRecords, PageResult, PageState
from crawler_project.tiers.tier import Tier
from crawler_project.web.page import Page
from tests.store.sync_store import record
from tests.store.test_joins import joins, listing, part


def priced(lease, price, tier=Tier.HTTP, words="Lamp"):
    page = Page(lease.url, 200, {"content-type": "text/html"}, f"<p>{words}".encode())
    kept = keep(page, {"final_url": lease.url, "status_code": 200, "metadata": {}})
    records = [record({"price": price}, tier=tier)]
    return PageResult(lease, records=records, tier=tier, template=7, kept=kept)


def refresh(store, *pages, forget_before=0):
    notes = {REFRESH: {"started_at": time.time(), "ceiling": None}}
    store.revisit(dict.fromkeys(pages, 1), notes, forget_before)
    return store.lease()


def prices(store, **keywords):
    return [
        (one.url[-1], one.change, *one.fields["price"].values())
        for one in store.history(**keywords)
    ]


def test_changes_add_up_over_refreshes_until_they_are_forgotten(store):
    store.put(results=[priced(lease, 10) for lease in store.leased(1, 2, 3).values()])
    leases = refresh(store, 1, 2, 3)
    store.put(
        results=[
            priced(leases[1], 9, words="Sale"),
            PageResult(
                leases[2], PageState.FAILED, Reason.HTTP_STATUS, "HTTP 404", status_code=404
            ),
            PageResult(leases[3], PageState.FAILED, Reason.TIMEOUT),
        ]
    )
    store.finish_refresh([2])
    changed, removed = store.history()
    assert (changed.diff, removed.why) == ("-Lamp\n+Sale", "http_status: HTTP 404")

    leases = refresh(store, 1, 3) | store.leased(2)
    store.put(results=[priced(leases[page], 10) for page in (1, 2, 3)])
    latest = [("1", "changed", 9, 10), ("2", "added", None, 10)]
    assert prices(store) == [("1", "changed", 10, 9), ("2", "removed", 10, None), *latest]
    assert prices(store, latest_only=True, newest_first=True) == latest[::-1]
    assert [json.loads(row)["new"] for _, row in store.changes(0, 9)] == [10, None]

    since = store.history()[2].at
    assert store.count_history(since) == {"changed": 1, "added": 1}
    assert store.run(history_gaps(store.store)) == []
    refresh(store, forget_before=since)
    assert (prices(store), store.changes(0, 9)) == (latest, [])
    assert "refresh.history" in store.run(history_gaps(store.store))[0]
    assert store.run(history_gaps(store.store, since)) == []


def test_a_repair_is_no_change_and_hides_none(store):
    # The price at first, over HTTP in the refresh, and in a browser. Page 5 is not due.
    pages = {
        1: (10, None, 10),
        2: (10, None, 12),
        3: ("…", "…", 5),
        4: (10, 11, 11),
        5: (None, 0, 5),
    }
    store.put(results=[priced(one, pages[n][0]) for n, one in store.leased(*pages).items()])
    store.put(results=[priced(one, pages[n][1]) for n, one in refresh(store, 1, 2, 3, 4).items()])
    store.put(verdicts={7: Tier.CHROMIUM})
    store.put(results=[priced(one, pages[n][2], Tier.CHROMIUM) for n, one in store.lease().items()])
    assert sorted(prices(store)) == [("2", "changed", 10, 12), ("4", "changed", 10, 11)]
    assert store.totals().changes == {"changed": 2, "unchanged": 3}


def test_a_join_changes_its_listing_unless_the_records_were_extracted_again(store):
    def join(price):
        [lease] = joins(store)
        store.put(results=[PageResult(lease, PageState.JOINED, records=[record({"price": price})])])
        store.finish_refresh([])

    async def extracted_again():
        yield 1, PageRecords(unjoined=['{"page": 1}'], needs={-2: None})

    refresh(store)
    store.put(results=[listing(store.leased(1)[1], 2)])
    store.put(results=[part(store.lease("b")[2])])
    join(10)
    refresh(store, 2)
    store.put(results=[part(store.lease("b")[2], '{"price": 9}')])
    join(9)
    store.replace_records(extracted_again(), {})
    store.requeue_deferred()
    join("9 euros")
    assert prices(store) == [("1", "added", None, 10), ("1", "changed", 10, 9)]


_RELEASED = """
    INSERT INTO pages (id, url, host, depth, priority, state, change, finished_at) VALUES
        (1, 'http://a/1', 'a', 0, 0, 'done', 'changed', 2000),
        (2, 'http://a/2', 'a', 0, 0, 'skipped', 'removed', NULL);
    INSERT INTO changes (page, field, old, new) VALUES
        (1, 'price', '10', '9'), (1, 'text', '"Lamp"', '"Sale"'), (2, NULL, NULL, NULL);
    INSERT INTO notes VALUES ('job', 'refresh', '{"started_at": 1000, "ceiling": null}');
"""


def test_a_job_of_store_version_1_keeps_its_last_refresh(drive, place):
    if place.store:
        connection = PostgresConnection(place.store, primary=True)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(
                postgres_schema, "MIGRATIONS", [postgres_schema.MIGRATIONS[0] + ";" + _RELEASED]
            )
            patch.setattr(postgres_schema, "VERSION", 1)
            connection.run(
                lambda db: db.write(f"SET search_path = {postgres_schema.schema_of(place.name)}")
            )
            connection.run(lambda db: postgres_schema.migrate(db, place.name))
        connection.disconnect()
    else:
        with closing(sqlite3.connect(place.folder / "job.sqlite")) as db:
            db.executescript(f"{MIGRATIONS[0]}{_RELEASED} PRAGMA user_version = 1")
    store = drive(place)
    store.open()
    assert [tuple(json.loads(row).values()) for _, row in store.changes(0, 9)] == [
        ("http://a/1", "changed", "price", 10, 9),
        ("http://a/1", "changed", "text", "Lamp", "Sale"),
        ("http://a/2", "removed", None, None, None),
    ]
    refresh(store)
    assert store.history() == [
        ("http://a/1", "changed", 2000, {"price": {"old": 10, "new": 9}}, "-Lamp\n+Sale", None),
        ("http://a/2", "removed", 2000, {}, None, None),
    ]
    assert "are unknown" in store.run(history_gaps(store.store))[0]
