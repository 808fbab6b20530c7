import asyncio
import compileall
import json
import shutil
import signal
from pathlib import Path

import pytest

from crawler_project.middlewares.start import new_output
from tests.crawling import lines_of
from tests.sites import html

ADDON = ("-s", 'ADDONS={"crawler_project.Addon": 0}', "-s", "JOBDIR=job")
STOCK = {"scrapy.extensions.feedexport.FeedExporter": None, "ordinary.zoo.IndependentFeeds": 0}


@pytest.fixture
def crawl(shell):
    shutil.copytree(Path(__file__).with_name("ordinary"), shell.folder / "ordinary")
    # Which constants are shared, and so what pickle writes, differs once a module is cached.
    compileall.compile_dir(shell.folder / "ordinary", quiet=1)
    shell.env["SCRAPY_SETTINGS_MODULE"] = "ordinary.settings"
    words = ("scrapy", "crawl", "-s", "SPIDER_MODULES=ordinary.zoo", "-s", "ITEM_PIPELINES={}")
    return lambda *flags: shell.finish(shell.start(*words, *flags))


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_feeds_are_scrapys_byte_for_byte_through_a_kill(shell, serve, crawl):
    site = serve({"*": html("Lamps")})
    for folder in ("stock", "whole", "killed"):
        (shell.folder / folder).mkdir()
        for name in ("old.csv", "old.json", "old.jsonl"):
            (shell.folder / folder / name).write_text("earlier")

    def zoo(folder, *flags):
        return crawl("zoo", "-a", f"origin={site.origin}", "-a", f"folder={folder}", *flags)

    zoo("stock", "-s", f"EXTENSIONS={json.dumps(STOCK)}")
    stock = files_in(shell.folder / "stock")
    assert b"cb_kwargs" in stock["all.csv"]

    run = zoo("whole", *ADDON, "-s", "JOBDIR=whole_job")
    assert files_in(shell.folder / "whole") == stock
    assert "An item is left out of" in run.stderr
    assert "stand-in" not in run.stderr

    assert zoo("killed", *ADDON, "-a", "dies=1").status == -signal.SIGKILL
    run = zoo("killed", *ADDON)
    assert files_in(shell.folder / "killed") == stock
    assert "Local has changed or is not loaded" in run.stderr

    shutil.rmtree(shell.folder / "ordinary")
    del shell.env["SCRAPY_SETTINGS_MODULE"]
    shell.tiercrawl("export", "job", "-o", "out.jsonl", "-o", "out.sqlite")
    items = lines_of(shell.folder / "out.jsonl")
    assert len(items) == stock["all.headings"].count(b"\n")
    assert items[0] == {"price": "$2", "name": "start"}
    values = {item["name"]: item.get("value") for item in items}
    assert [values[name] for name in ("bytes", "enum", "span", "binary")] == [
        *("text", "r", "1 day, 0:00:02.000003"),
        ["/w==", "a"],
    ]


def test_items_of_a_start_that_raises_are_kept_once(crawl):
    for count in (2, 3):
        run = crawl("failing_start", *ADDON, "-a", f"count={count}", "-O", "out.jsonl")
        assert run.records == [{"number": number} for number in range(count)]


@pytest.mark.parametrize(
    ("first", "second", "new"),
    [("aab", "aaabc", "ac"), ("ab", "cbda", "dc"), ("ab", "ABc", "c")],
    ids=["same order", "other order", "changed"],
)
def test_a_resumed_start_gives_only_its_new_items(first, second, new):
    async def run(names, earlier):
        async def start():
            for name in names:
                yield {"name": name}

        return {key: item["name"] async for key, item in new_output(start(), earlier)}

    assert "".join(asyncio.run(run(second, set(asyncio.run(run(first, set()))))).values()) == new
