"""One crawl of a real site, Python's documentation, which is then searched and refreshed."""

import shutil
import subprocess
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import unquote, urldefrag

import pytest
from selectolax.lexbor import LexborHTMLParser

from crawler_project.job.location import JobLocation
from crawler_project.operations.snapshots import read_here
from crawler_project.search import related, search
from tests.crawling import Shell
from tests.needs import need
from tests.nginx import nginx


@pytest.fixture(scope="module")
def docs(tmp_path_factory):
    indexes = sorted(Path("/usr/share/doc").glob("python3*/html/index.html"))
    root = need(indexes, "Python's documentation")[0].parent
    folder = tmp_path_factory.mktemp("docs")
    log = folder / "access.log"
    with closing(Shell(folder)) as shell, nginx(root, log) as origin:
        records = shell.crawl("site", url=f"{origin}/", concurrency=32, content="text").by_path
        yield SimpleNamespace(root=root, origin=origin, log=log, shell=shell, records=records)


def test_every_page_that_wget_finds_comes_once(docs, tmp_path):
    wget = [need(shutil.which("wget"), "wget"), "-q", "-r", "-l", "inf", "-nH", "--no-proxy"]
    subprocess.run([*wget, "-P", tmp_path, f"{docs.origin}/"], check=False)
    titles = {
        f"/{path.relative_to(tmp_path)}": " ".join(
            LexborHTMLParser(path.read_bytes()).css_first("title").text().split()
        )
        for path in tmp_path.rglob("*.html")
    }
    records = dict(docs.records)
    records["/index.html"] = records.pop("/")

    assert len(titles) > 400
    assert {unquote(path): one["title"] for path, one in records.items() if one["title"]} == titles
    assert sum(one["tier"] == "http" for one in records.values()) >= 0.98 * len(records)


def test_a_modules_name_finds_its_page(docs):
    origin, folder = docs.origin, docs.shell.folder / "job"
    index = (docs.root / "py-modindex.html").read_bytes()
    links = LexborHTMLParser(index).css('table.modindextable a[href*="#module-"]')
    modules = {link.text(): urldefrag(f"{origin}/{link.attrs['href']}").url for link in links}

    async def look(store):
        missed = [
            name
            for name, url in modules.items()
            if url not in [hit.url for hit in await search(store, folder, name, 3)]
        ]
        return missed, await related(store, folder, modules["gzip"], 5)

    missed, suggestions = read_here(JobLocation(folder), look)
    print(f"{len(modules) - len(missed)} of {len(modules)}; missed: {missed}")
    assert len(modules) > 200
    assert len(missed) <= 0.1 * len(modules), missed
    assert {modules["bz2"], modules["zlib"]} <= {one.url for one in suggestions}


def test_a_refresh_transfers_next_to_nothing(docs):
    def transferred():
        return sum(int(line.split()[1]) for line in docs.log.read_text().splitlines())

    files = (docs.root / unquote(path[1:] or "index.html") for path in docs.records)
    whole, before = sum(file.stat().st_size for file in files), transferred()
    run = docs.shell.tiercrawl("refresh", "job", "--all")
    assert list(run.by_path.items()) == list(docs.records.items())
    assert run.changes == {"unchanged": len(docs.records)}
    assert transferred() - before < 0.02 * whole
