import asyncio
import sqlite3
from contextlib import closing

import pytest

from crawler_project.errors import UsageError
from crawler_project.search import ranking, search, updating
from crawler_project.store import notes
from crawler_project.store.values import CommitBatch
from tests.exporters.stores import SITE, record
from tests.search.jobs import page, paths


def lamps(count):
    return [page(f"/{number}", f"lamp number{number}") for number in range(count)]


def test_text_title_and_links_each_raise_a_page(job):
    job.put(
        page("/plain", "lamp with a shade"),
        page("/often", "lamp lamp lamp shade"),
        page("/titled", "lamp with a shade", title="Arc lamp"),
        page("/with-links", "lamp with a shade"),
        *(page(f"/other{number}", "chair", links=["/with-links"]) for number in range(6)),
    )
    hits = job.search("lamp")
    assert (paths(hits)[0], paths(hits)[-1], len(hits)) == ("/titled", "/plain", 4)
    assert 1 == hits[0].score > hits[1].score > hits[2].score > hits[3].score > 0
    assert job.search("lamp", 2) == hits[:2]


def test_a_list_of_links_comes_after_the_page_that_it_names(job):
    others = [page(f"/{number}", "chair") for number in range(9)]
    listing = page("/index", "lamp " + "entry " * 50, links=[path for path, _, _ in others])
    job.put(listing, page("/text", "lamp " + "prose " * 60), *others)
    assert job.find("lamp") == ["/text", "/index"]


def test_only_what_changed_is_indexed_again(job):
    job.put(*lamps(9))
    assert job.find("number3") == ["/3"]
    before = (job.folder / "search.sqlite").read_bytes()
    assert job.find("number4") == ["/4"]
    assert (job.folder / "search.sqlite").read_bytes() == before

    job.put(page("/3", "chair"), page("/new", "table"))
    assert [job.find(word) for word in ("number3", "chair", "table")] == [[], ["/3"], ["/new"]]
    job.put(("/4", [], ()))
    assert job.find("number4") == []
    assert job.indexed == [9, 2]


def test_links_that_changed_without_a_record_count_when_the_run_ends(job):
    job.put(*lamps(2), ("/hub", [], ["/0"]))
    assert job.find("lamp") == ["/0", "/1"]
    job.put(("/hub", [], ["/1"]))
    job.commit(CommitBatch(notes={notes.FINISHED_AT: 2}))
    assert job.find("lamp") == ["/1", "/0"]


def test_a_running_job_is_ranked_now_and_then_and_once_it_stops(job):
    async def run(store):
        await job.put_in(store, lamps(30))
        await asyncio.to_thread(job.find, "lamp")
        await job.put_in(store, [page("/new", "lamp and chair", links=["/7"])])
        return await asyncio.to_thread(lambda: (job.find("chair"), job.find("lamp", 1)))

    assert job.writing(run) == (["/new"], ["/0"])
    assert job.find("lamp", 1) == ["/7"]


def test_a_restart_reuses_positions(job):
    job.put(page("/", "lamp"))
    assert job.find("lamp")
    job.writing(lambda store: store.clear())
    job.commit(CommitBatch(notes={notes.STARTED_AT: 2}))
    job.put(page("/", "chair"))
    assert (job.find("lamp"), job.find("chair")) == ([], ["/"])


def test_an_interrupted_build_carries_on(job):
    job.put(*lamps(450))

    async def interrupted(store):
        def cancel(_):
            asyncio.current_task().cancel()

        await search(store, job.folder, "lamp", announce=cancel)

    with pytest.raises(asyncio.CancelledError):
        job.reading(interrupted)
    assert len(job.find("lamp", 1000)) == 450
    assert job.indexed == [250]


def test_searches_in_one_loop_build_the_index_once(job):
    job.put(*lamps(450))

    async def several(store):
        return await asyncio.gather(
            *(search(store, job.folder, f"number{n}", announce=job.indexed.append) for n in (1, 2))
        )

    assert list(map(paths, job.reading(several))) == [["/1"], ["/2"]]
    assert job.indexed == [450]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"not a database" * 100,
        lambda data: data[: len(data) // 2],
        lambda data: data[:8192] + b"\xff" * (len(data) - 8192),
        """UPDATE notes SET value = '"0"' WHERE key = 'format'""",
        "UPDATE texts SET packed = x'00'",
        "DROP TABLE weights",
    ],
)
def test_a_damaged_or_older_index_is_rebuilt(job, damage):
    job.put(*lamps(3))
    expected, path = job.search("lamp"), job.folder / "search.sqlite"
    if callable(damage):
        path.write_bytes(damage(path.read_bytes()))
    else:
        with closing(sqlite3.connect(path, isolation_level=None)) as db:
            db.execute(damage)
    assert job.search("lamp") == expected
    assert job.indexed == [3, 3]


def test_a_word_on_most_pages_is_looked_up_in_the_best_linked_and_in_titles(job, monkeypatch):
    monkeypatch.setattr(updating, "LEADERS", 25)
    monkeypatch.setattr(ranking, "MOST_SCORED", 50)
    linked = [f"/{number}" for number in range(40, 65)]
    job.put(*lamps(80), page("/titled", title="Lamp"), ("/hub", [], linked))
    assert job.find("lamp")[0] == "/titled"
    assert set(job.find("lamp")[1:]) < set(linked)
    assert job.find("lamp number3") == ["/3"]
    assert len(job.find("lamp", 100)) == 81

    job.put(page("/40", "chair"), ("/hub", [], [f"/{number}" for number in range(25)]))
    assert all(int(path[1:]) < 25 for path in job.find("lamp")[1:])


def test_a_page_with_several_records_is_one_result(job):
    rows = [record("/", "Lamps", name=name, specs={"watts": [60]}) for name in ("Arc", "Banker")]
    job.put(("/", rows, ()))
    assert job.find("arc banker 60") == ["/"]
    assert job.search("banker")[0].snippet == "Banker"
    assert job.find("watts") == []


def test_another_projects_items(job):
    items = [{"quote": "To be \ud800", "url": 7}, {"name": "Arc lamp", "url": f"{SITE}/arc"}]
    job.put(("/list", items, ()))
    job.commit(CommitBatch(pageless_records=['{"greeting": "hello"}']))
    assert job.find("to be") == ["/list"]
    assert [(hit.url, hit.title) for hit in job.search("arc")] == [(f"{SITE}/arc", "Arc lamp")]
    assert job.search("hello")[0].snippet == "hello"


def test_an_empty_job_and_an_empty_query(job):
    assert job.find("lamp") == job.find('"') == []
    with pytest.raises(UsageError, match="limit"):
        job.find("lamp", 0)
