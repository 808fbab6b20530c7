"""Jobs made without crawling, and readers that share no code with the writers."""

import asyncio
import csv
import json
import sqlite3
from contextlib import closing

import duckdb
from lxml import etree

from crawler_project.operations.export import export, parse_output
from crawler_project.store.sqlite.store import SqliteStore
from crawler_project.store.values import CommitBatch, PageLinks, PageResult, QueueEntry
from crawler_project.web.urls import page_id
from tests.needs import suite

SITE = "https://shop.example"

_XHTML = """<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema"
    targetNamespace="http://www.w3.org/1999/xhtml"><xs:element name="link"><xs:complexType>
    <xs:attribute name="rel" use="required" fixed="alternate"/>
    <xs:attribute name="hreflang" use="required" type="xs:language"/>
    <xs:attribute name="href" use="required" type="xs:anyURI"/>
    </xs:complexType></xs:element></xs:schema>"""


def record(path, title="A page", metadata=None, **extracted):
    url = SITE + path
    return {
        "url": url,
        "final_url": url,
        "canonical_url": url,
        "fetched_at": "2026-12-25T09:30:00Z",
        "tier": "http",
        "status_code": 200,
        "duration_ms": 1,
        "content_hash": "sha256:0",
        "title": title,
        "extracted": extracted,
        "metadata": metadata or {},
    }


def fill(folder, *pages, links=None):
    """A page is a record or a list of them, and the first is the seed. ``links`` has paths."""
    pages = [page if isinstance(page, list) else [page] for page in pages]
    by_url = {page[0]["url"]: page for page in pages}

    async def run():
        store = SqliteStore(folder / "job")
        await store.open()
        ids = list(map(page_id, by_url))
        entries = [
            QueueEntry(
                one, url, "shop.example", *((0, 0, None) if one == ids[0] else (1, 0, ids[0]))
            )
            for one, url in zip(ids, by_url, strict=True)
        ]
        await store.commit(CommitBatch(entries=entries))
        claim = (await store.claim({"shop.example": len(ids)}))["shop.example"]
        results = []
        for lease in claim.leases:
            targets = (links or {}).get(lease.url.removeprefix(SITE), ())
            edges = (
                PageLinks(followed=[page_id(SITE + path) for path in targets]) if links else None
            )
            texts = list(map(json.dumps, by_url[lease.url]))
            results.append(PageResult(lease, records=texts, edges=edges, status_code=200))
        await store.commit(CommitBatch(results=results))
        await store.close()

    asyncio.run(run())


def write(folder, *outputs, all_rows=False, **options):
    """Export the job in ``folder``. The options are every output's."""

    async def run():
        store = SqliteStore(folder / "job")
        await store.open_to_read()
        try:
            parsed = [parse_output(str(folder / output)) for output in outputs]
            chosen = [type(one)(**one.model_dump(exclude_none=True) | options) for one in parsed]
            await export(store, chosen, all_rows=all_rows)
        finally:
            await store.close()

    asyncio.run(run())


def csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def sqlite_rows(path, sql="SELECT * FROM pages"):
    with closing(sqlite3.connect(path)) as db:
        db.row_factory = sqlite3.Row
        return [dict(row) for row in db.execute(sql)]


def duck(sql):
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as db:
        return db.sql(sql).to_arrow_table().to_pylist()


def valid_sitemap(path, schema="sitemap.xsd"):
    """The root, once the schema has accepted it. That needs ``xhtml:link`` declared."""
    (path.parent / "xhtml.xsd").write_text(_XHTML)
    both = f"""<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema">
        <xs:import namespace="http://www.sitemaps.org/schemas/sitemap/0.9"
            schemaLocation="{(suite("xsd") / schema).as_uri()}"/>
        <xs:import namespace="http://www.w3.org/1999/xhtml"
            schemaLocation="{(path.parent / "xhtml.xsd").as_uri()}"/></xs:schema>"""
    root = etree.fromstring(path.read_bytes())
    etree.XMLSchema(etree.XML(both)).assertValid(root)
    return root


def locs(root):
    return [loc.text for loc in root.iter("{*}loc")]
