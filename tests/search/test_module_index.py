from pathlib import Path
from urllib.parse import urldefrag

from selectolax.lexbor import LexborHTMLParser

from crawler_project.job.location import JobLocation
from crawler_project.operations.snapshots import read_here
from crawler_project.search import related, search
from tests.needs import need
from tests.nginx import nginx


def test_a_modules_name_finds_its_page_in_pythons_documentation(shell):
    indexes = sorted(Path("/usr/share/doc").glob("python3*/html/py-modindex.html"))
    index, folder = need(indexes, "Python's documentation")[0], shell.folder / "job"
    with nginx(index.parent) as origin:
        shell.crawl("site", url=f"{origin}/", concurrency=32, content="text", tier="http")
    links = LexborHTMLParser(index.read_bytes()).css('table.modindextable a[href*="#module-"]')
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
