"""Extraction, cleaning and rebuilding, as a user meets them."""

import asyncio
import json
import subprocess
import sys

import pytest

from crawler_project.errors import TiercrawlError, UsageError
from crawler_project.job.readers.merge import read_options
from crawler_project.operations.reextract import reextract
from crawler_project.store.sqlite.store import SqliteStore
from tests.extract.pages import pdf
from tests.sites import Reply, html

JOB = r"""
name: lamps
seeds: [ORIGIN/lamps]
crawl: {depth: 4, same_domain: true, follow: ["a.item", "a[rel=next]"]}
filters: {include: ["/lamps"], exclude: ["/basket"], record: ['re:/lamps/\d+']}
extract:
  name: h1
  price: .price
  code: {selector: "[data-code]", attr: data-code}
  blurb: {selector: .blurb, text: true}
  photos: {selector: img.photo, attr: src, multiple: true}
  maker: {xpath: "//dt[.='Maker']/following-sibling::dd[1]"}
  watts: {regex: '(\d+) ?W\b'}
  stock: {jsonpath: "$.offers.availability"}
clean: [trim, {price: [price]}, {types: {watts: int}}, {required: [name]}]
output: {format: jsonl, path: lamps.jsonl}
politeness: {rate_per_domain: 2/s, concurrent_per_domain: 4, global_concurrent: 100}
router:
  tier_preference: auto
  validity: {min_body_bytes: 1024, require_selectors: [h1, .price]}
proxy: {enabled: false, list: proxies.txt, rotation: per_request}
"""
LAMP = """<p class=price data-code=A7>1.299,50 €<p class=blurb>Tall,\n and 75 W.
<img class=photo src=7.jpg><dl><dt>Maker<dd>Flos</dl>
<script type=application/ld+json>{"offers": {"availability": "InStock"}}</script>"""
ROWS = {"each": "li", "extract.name": "b", "clean": "[{required: name}, {unique: name}]"}


def listing(names, links=()):
    return html("Lamps", "".join(f"<li><b>{name}</b><i>{name}!</i>" for name in names), links)


def names(records):
    return sorted(record["extracted"]["name"] for record in records)


def in_store(shell, work):
    async def run():
        store = SqliteStore(shell.folder / "job")
        await store.open()
        try:
            return await work(store)
        finally:
            await store.close()

    return asyncio.run(run())


def totals(shell):
    return in_store(shell, lambda store: store.totals())


def rebuilt(shell, arguments):
    in_store(shell, lambda store: reextract(store, read_options(arguments)))
    return [json.loads(data) for _, data in in_store(shell, lambda store: store.records(0, 99))]


def test_a_shop(shell, serve):
    items = "<a class=item href=/lamps/7>7</a><a class=item href=/lamps/8>8</a>"
    pages = {"/lamps/7": html("Arc", LAMP), "/lamps/8": html("", "<p class=price>Ask")}
    site = serve({"/lamps": html("Lamps", items), **pages})
    (shell.folder / "job.yaml").write_text(JOB.replace("ORIGIN", site.origin))
    run = shell.crawl("site", config="job.yaml", tier="http")
    [record] = run.records
    assert record["extracted"] == {
        "name": "Arc",
        "price": 1299.5,
        "price_currency": "EUR",
        "code": "A7",
        "blurb": "Tall, and 75 W.",
        "photos": [site.url("/lamps/7.jpg")],
        "maker": "Flos",
        "watts": 75,
        "stock": "InStock",
    }
    dropped = run.query("SELECT url, detail FROM pages WHERE reason = 'dropped'")
    assert dropped == [(site.url("/lamps/8"), "required: name")]
    fills = totals(shell).fills
    assert (fills.rows, fills.empty["name"], fills.empty.get("price", 0)) == (2, 1, 0)
    assert rebuilt(shell, {"config": str(shell.folder / "job.yaml")}) == [record]


def test_unique_holds_across_a_resume_and_a_rebuild(shell, serve):
    site = serve(
        {
            "/": listing(["a", "", "b"], ["/2"]),
            "/2": listing(["b", "c"], ["/3"]),
            "/3": listing(["c", "d"]),
        }
    )
    job = {"url": site.url(), "tier": "http"}
    assert names(shell.crawl("site", **job, **ROWS, max_pages=1).records) == ["a", "b"]
    assert names(shell.crawl("site", **job, **ROWS, max_pages=2).records) == ["a", "b", "c"]
    assert sorted(totals(shell).dropped.values()) == [1, 1]

    mended = ROWS | {"extract.name": "i", "content": "text"}
    asked = len(site.hits)
    assert names(rebuilt(shell, mended)) == ["!", "a!", "b!", "c!"]
    assert len(site.hits) == asked
    records = shell.crawl("site", **job, **mended).records
    assert names(records) == ["!", "a!", "b!", "c!", "d!"]
    assert all(record["text"] for record in records)

    with pytest.raises(TiercrawlError, match="no record was changed"):
        rebuilt(shell, ROWS | {"clean": "[math.sqrt]"})
    assert totals(shell).records == 5


def test_rebuilding_needs_every_page(shell, serve):
    site = serve({"/": listing(["a"], ["/2"]), "/2": listing(["b"])})
    shell.crawl("site", url=site.url(), tier="http", max_pages=1)
    with pytest.raises(UsageError, match="kept no pages"):
        rebuilt(shell, ROWS)
    shell.crawl("site", url=site.url(), tier="http", keep_pages="true")
    with pytest.raises(UsageError, match="only 1 of its 2 pages"):
        rebuilt(shell, ROWS)
    assert totals(shell).records == 2


def test_a_users_pipeline_gets_cleaned_records_and_may_drop_them(shell, serve):
    (shell.folder / "own.py").write_text(
        "import asyncio\n"
        "from scrapy.exceptions import DropItem\n"
        "class Cheap:\n"
        "    async def process_item(self, item):\n"
        "        await asyncio.sleep(0.01 * item['extracted']['name'])\n"
        "        if item['extracted']['name'] > 5:\n"
        "            raise DropItem('too costly')\n"
        "        return dict(item)\n"
    )
    site = serve({"/": listing([3, 9, 1, 3, 2]), "/none": listing([])})
    flags = ("-s", 'ITEM_PIPELINES={"own.Cheap": 300}', "-s", "CONCURRENT_ITEMS=10")
    options = ROWS | {"clean": "[{types: {name: int}}, unique]", "tier": "http"}
    run = shell.crawl("batch", *flags, url=f"{site.url()} {site.url('/none')}", **options)
    assert names(run.records) == [1, 2, 3]
    assert totals(shell).dropped["too costly"] == 1
    assert run.outcomes("done") == {"/": None, "/none": "dropped"}


def test_a_linked_pdf_is_read(shell, serve):
    pytest.importorskip("pypdf")
    manual = Reply(pdf("Fuses"), type="application/pdf")
    site = serve({"/": html("Help", links=["/a.pdf"]), "/a.pdf": manual})
    run = shell.crawl("site", url=site.url(), tier="http", content="markdown")
    assert run.by_path["/a.pdf"]["markdown"] == "Fuses"


def test_nothing_heavy_is_imported_unasked():
    script = "import sys, crawler_project.operations.reextract; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    heavy = {"dateparser", "price_parser", "extruct", "html_to_markdown", "pypdf", "jsonpath"}
    heavy |= {"trafilatura", "crawler_project.extract.main_content.model"}
    assert not heavy.intersection(loaded)
