"""Jobs that a release was killed in, and its tier memory, go on to the right records."""

import json
import pickle
import shutil
from contextlib import closing
from functools import partial
from importlib.util import find_spec

import pytest

from tests.crawling import lines_of
from tests.needs import need
from tests.postgres import postgres
from tests.released import dumps
from tests.released.shop import (
    DEPOT,
    FORMER,
    JOB_FILE,
    LAMPS,
    LATTER,
    NEW,
    OLD,
    PARTNER,
    PRICE,
    SHOP,
    YARD,
    Shop,
    start_addon,
    start_check,
)

HOUR, YEAR = 3600, 365 * 86_400

TITLES = {
    f"{SHOP}/": "Shop",
    f"{SHOP}/about": "About",
    f"{SHOP}/members": "Members",
    f"{SHOP}/list?page=1": "List 1",
    f"{SHOP}/list?page=2": "List 2",
    f"{SHOP}/moved": "Arrived",
    f"{SHOP}/flaky": "Flaky",
    f"{SHOP}/a": "A",
    f"{SHOP}/b": "B",
    f"{DEPOT}/": "Depot",
    f"{DEPOT}/stock": "Stock",
    f"{YARD}/office": "Office",
    f"{YARD}/ledger": "Ledger",
    f"{OLD}/": "New",
    f"{FORMER}/": "Latter",
    f"{FORMER}/guessed": "Guessed",
    f"{LATTER}/inner": "Inner",
    f"{LATTER}/innermost": "Innermost",
    **{url: f"Lamp {number}" for number, url in enumerate(LAMPS)},
}
NO_RECORD = {
    "not a URL": ("failed", "invalid_url"),
    f"{SHOP}/gone": ("failed", "http_status"),
    f"{SHOP}/basket": ("skipped", "filtered"),
    f"{PARTNER}/": ("skipped", "out_of_scope"),
    f"{FORMER}/robots.txt": ("skipped", "bad_sitemap"),
    f"{FORMER}/sitemap.xml": ("skipped", "bad_sitemap"),
    f"{SHOP}/copy": ("duplicate", "same_content"),
    f"{SHOP}/list?page=3": ("duplicate", "same_content"),
    f"{SHOP}/arrived": ("duplicate", "redirect"),
    f"{NEW}/": ("duplicate", "redirect"),
    f"{LATTER}/": ("duplicate", "redirect"),
}
SITEMAPS = [f"{SHOP}/{name}.xml" for name in ("sitemap", "a", "b")]
SITEMAPS += [f"{DEPOT}/robots.txt", f"{DEPOT}/stock.xml", f"{FORMER}/sitemap_index.xml"]

ITEMS = [
    {"name": "cookie", "title": "Members"},
    {"name": "early", "price": "9.50"},
    {"name": "errback", "status": 404},
    {"name": "finished", "title": "About"},
    {"name": "form", "title": "POST count=2"},
    {"name": "json", "title": 'POST {"count": 3}'},
    {"name": "late", "price": "8.50"},
    {"name": "redirected", "title": "Arrived"},
    {"name": "rendered", "price": PRICE},
    {"name": "retried", "title": "Flaky"},
    {"name": "start"},
    {
        "name": "values",
        "are_equal": True,
        "flags": ["marked"],
        "priority": 5,
        "depth": 1,
        "state": {"runs": 1},
    },
]


def each_dump(pattern):
    found = sorted(dumps.DUMPS.glob(f"{pattern}-[0-9]*.sql"))
    assert found
    return pytest.mark.parametrize("dump", found, ids=lambda dump: dump.stem)


@pytest.fixture(scope="module")
def server():
    with postgres() as started:
        yield started


@pytest.fixture
def shop(shell):
    need(find_spec("lightpanda"), "Lightpanda")
    # Chromium would only audit Lightpanda's pages, which takes seconds.
    shell.env["TIERCRAWL_CHROMIUM"] = "/nowhere/chromium"
    with closing(Shop()) as shop:
        shop.furnish(shell)
        yield shop


@pytest.fixture
def query(request, shell, dump):
    """Restore the job as if it had been killed a year ago."""
    sql = dumps.load(dump, shell.folder, age=YEAR)
    if "sqlite" in dump.name:
        dumps.restore(shell.folder / "job/job.sqlite", sql)
        yield partial(dumps.query, shell.folder / "job/job.sqlite")
    else:
        server, job = request.getfixturevalue("server"), dump.name.partition("-")[0]
        server.query(sql)
        yield lambda sql: server.query(sql.replace("FROM ", f"FROM tiercrawl_{job}."))
        server.query(f"DROP SCHEMA tiercrawl_{job} CASCADE")


def pending(query):
    """The stored request of each page that was not finished."""
    rows = query("SELECT url, request FROM pages WHERE state IN ('queued', 'leased')")
    return {url: json.loads(request or "{}") for url, request in rows}


def method_names(requests):
    return {one[role] for one in requests.values() for role in {"callback", "errback"} & set(one)}


def meta_keys(requests):
    return {key for one in requests.values() for key in one.get("meta", ())}


def finish(shell, process):
    run = shell.finish(process)
    assert run.status == 0, run.stderr
    assert "Traceback" not in run.stderr, run.stderr
    return run


def check_the_site_dump(query):
    """Returns the records that must be kept as they are, and the URLs that were finished."""
    requests = pending(query)
    assert {f"{SHOP}/moved", f"{OLD}/", f"{SHOP}/copy", f"{SHOP}/namesake"} <= set(requests)
    assert method_names(requests) == {"parse_robots", "parse_sitemap", "try_usual_paths"}
    keys = ("columns", "earlier_pages", "guesses", "nesting", "plain", "sitemap", "streak")
    assert meta_keys(requests) == {"download_maxsize", *(f"tiercrawl_{key}" for key in keys)}
    retries = {url for (url,) in query("SELECT url FROM pages WHERE attempts > 0")} & set(requests)
    assert retries == {f"{SHOP}/flaky", f"{DEPOT}/", f"{DEPOT}/robots.txt"}
    kinds = {kind for (kind,) in query("SELECT kind FROM notes")}
    assert kinds >= {"job", "cookies", "drift", "listed_origins", "pauses", "scope", "zones"}

    assert query("SELECT tier FROM templates") == [(None,)]
    stored = [json.loads(data) for (data,) in query("SELECT data FROM records")]
    provisional = [record for record in stored if record["url"] in LAMPS]
    assert [(one["tier"], one["extracted"]["price"]) for one in provisional] == [("http", None)] * 2
    finished = {url for (url,) in query("SELECT url FROM pages")} - {*requests, *LAMPS}
    return [record for record in stored if record not in provisional], finished


def check_the_site_records(records, shop, kept, finished):
    assert sorted((one["url"], one["title"]) for one in records) == sorted(TITLES.items())
    by_url = {record["url"]: record for record in records}
    assert [by_url[record["url"]] for record in kept] == kept
    for url, record in by_url.items():
        tier, price = ("lightpanda", PRICE) if url in LAMPS else ("http", None)
        assert (record["tier"], record["extracted"]) == (
            tier,
            {"name": TITLES[url], "price": price},
        )
    for url, final in {f"{SHOP}/moved": f"{SHOP}/arrived", f"{OLD}/": f"{NEW}/"}.items():
        assert (by_url[url]["final_url"], by_url[url]["metadata"]["redirects"]) == (final, [url])
    assert by_url[f"{SHOP}/a"]["metadata"]["sitemap"] == {"lastmod": "2020-01-02"}
    assert by_url[f"{YARD}/ledger"]["metadata"]["columns"] == {"shelf": "lower"}
    assert by_url[f"{SHOP}/list?page=2"]["metadata"]["depth"] == 1
    assert finished & set(shop.asked) <= {f"{FORMER}/robots.txt"}  # Each run reads the rules.


@each_dump("site-sqlite")
def test_a_site_job_resumes_without_its_job_file(shell, shop, query):
    kept, finished = check_the_site_dump(query)
    check_the_site_records(shell.tiercrawl("resume", "job").records, shop, kept, finished)
    failures = map(json.loads, shell.tiercrawl("failures", "job", "--all").stdout.splitlines())
    by_url = {failure["url"]: failure for failure in failures}
    assert "repeats an earlier page" in by_url[f"{SHOP}/list?page=3"]["detail"]
    assert by_url.pop(f"{SHOP}/namesake")["reason"] == "dropped"
    assert {url: (one["outcome"], one["reason"]) for url, one in by_url.items()} == NO_RECORD


@each_dump("site-postgres")
def test_a_shared_site_job_resumes_by_the_same_command(shell, shop, server, query):
    kept, finished = check_the_site_dump(query)
    assert query("SELECT url FROM pages WHERE onward IS NOT NULL") == [(f"{OLD}/",)]
    topics = {topic for (topic,) in query("SELECT topic FROM knowledge")}
    assert topics == {"backoff", "health", "robots", "tiers"}
    assert query("SELECT state FROM workers") == [("running",)]

    (shell.folder / "job.yaml").write_text(JOB_FILE)
    place = ("--store", server.url, "--job", "site")
    records = shell.tiercrawl("run", "job.yaml", *place, "-o", "out.jsonl").records
    check_the_site_records(records, shop, kept, finished | {f"{OLD}/"})

    rows = query("SELECT url, ordinal, record FROM results ORDER BY position")
    assert rows == [(record["url"], 0, record) for record in records]
    rows = query("SELECT url, outcome, reason FROM outcomes")
    outcomes = dict.fromkeys(TITLES, ("done", None)) | dict.fromkeys(SITEMAPS, ("read", None))
    outcomes |= NO_RECORD | {f"{SHOP}/namesake": ("done", "dropped")}
    assert sorted(rows) == sorted((url, *outcome) for url, outcome in outcomes.items())
    columns = "detail, status_code, tier, depth, referrer"
    rows = query(f"SELECT {columns} FROM outcomes WHERE reason = 'http_status'")
    assert rows == [("HTTP 404", 404, "http", 1, f"{SHOP}/")]


@each_dump("check-sqlite")
def test_a_link_check_resumes_and_appends_nothing_twice(shell, shop, dump, query):
    requests = pending(query)
    assert method_names(requests) == {"link_works", "link_fails"}
    kinds = {url: request["meta"]["tiercrawl_check"] for url, request in requests.items()}
    assert kinds == {f"{SHOP}/logo.png": "own asset", f"{PARTNER}/gone": True}
    written = lines_of(shutil.copy(dump.with_suffix(".jsonl"), shell.folder / "out.jsonl"))
    assert [record["title"] for record in written] == ["Of another job", "Links"]

    run = finish(shell, start_check(shell))
    assert run.records == written
    assert run.outcomes("checked") == {"/logo.png": None}
    assert run.outcomes("failed") == {"/gone": "http_status"}
    assert sorted(url for url in shop.asked if "robots" not in url) == sorted(requests)


@each_dump("addon-*")
def test_a_job_of_another_project_resumes(request, shell, shop, dump, query):
    requests = pending(query)
    names = {"parse_lamp", "parse_offer", "parse_values", "parse_price", "failed"}
    assert method_names(requests) == names
    assert {f"{SHOP}/moved", f"{SHOP}/flaky"} <= set(requests)
    assert requests[f"{SHOP}/moved"]["cb_kwargs"]["lamp"]["class"] == "lamp_project:Lamp"
    assert requests[f"{SHOP}/a"]["meta"]["offer"]["class"] == "lamp_project:Offer"
    assert len(query("SELECT 1 FROM records")) == 3
    # Scrapy keeps spider.state in a file of its own, which only a clean stop writes.
    (shell.folder / "job").mkdir(exist_ok=True)
    (shell.folder / "job/spider.state").write_bytes(pickle.dumps({"runs": 1}))

    settings = []
    if is_shared := "postgres" in dump.name:
        url = request.getfixturevalue("server").url
        settings = [f"TIERCRAWL_STORE={url}", "TIERCRAWL_JOB=addon"]
    items = finish(shell, start_addon(shell, *settings)).records
    assert sorted(items, key=lambda item: item["name"]) == ITEMS
    assert [item["name"] for item in lines_of(shell.folder / "offers.jsonl")] == ["early", "late"]
    assert not {f"{SHOP}/", f"{SHOP}/about"} & set(shop.asked)
    if is_shared:
        names = query("SELECT record->>'name' FROM results ORDER BY position")
        assert names == [(item["name"],) for item in items]
        rows = query("SELECT url, outcome FROM outcomes WHERE outcome != 'done'")
        assert rows == [(f"{SHOP}/arrived", "duplicate")]


@each_dump("tiers")
def test_a_tier_memory_sends_a_new_job_to_a_browser(shell, shop, dump):
    def crawled():
        arguments = {"router__audit": "off", "if_finished": "restart", "content": "text"}
        run = shell.crawl("batch", url=LAMPS[1], proxy__list="proxies.txt", **arguments)
        [record] = run.records
        return record["tier"], record["metadata"]["escalations"], PRICE in record["text"]

    assert crawled() == ("http", [], False)
    shutil.rmtree(shell.folder / "home")
    dumps.restore(shell.folder / "home/tiers.sqlite", dumps.load(dump, shell.folder, age=HOUR))
    assert crawled() == ("lightpanda", [{"from": "http", "reason": "memory"}], True)
