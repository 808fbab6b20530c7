"""Which page, if any, is blamed when the crawler dies."""

import signal
import sqlite3
import threading
from contextlib import closing

import pytest

from tests.crawling import wait_for
from tests.sites import html

SPIDER = """
import os, pathlib, time, scrapy

class Spider(scrapy.Spider):
    name = "own"
    custom_settings = {{"ADDONS": {{"tiercrawl.Addon": 0}}, "TIERCRAWL_TIER": "http"}}
    start_urls = {urls!r}

    def parse(self, response):
        if response.url.endswith("/fatal"):
            os.kill(os.getpid(), 9)
        if response.url.endswith("/endless"):
            pathlib.Path("busy").touch()
            time.sleep(200)
        yield {{"url": response.url}}
"""


def pages(shell, change=""):
    """By path: state, crashes, strikes and attempts, after an optional change of leased pages."""
    with closing(sqlite3.connect(shell.folder / "job" / "job.sqlite")) as db, db:
        if change:
            db.execute(f"UPDATE pages SET {change} WHERE state = 'leased'")
        rows = db.execute("SELECT url, state, crashes, strikes, attempts FROM pages WHERE url > ''")
        return {url.rpartition("/")[2]: tuple(rest) for url, *rest in rows}


def start_addon(shell, site, *paths):
    (shell.folder / "own.py").write_text(SPIDER.format(urls=[site.url(path) for path in paths]))
    shell.env.pop("SCRAPY_SETTINGS_MODULE", None)
    return shell.start("scrapy", "runspider", "own.py", "-s", "JOBDIR=job", "-O", "out.jsonl")


def test_a_page_that_kills_the_crawler_fails_and_holds_up_no_other(shell, serve):
    site = serve({"*": lambda hit: html(hit.path)})
    for deaths in range(12):  # noqa: B007
        run = shell.finish(start_addon(shell, site, "/fatal", "/a", "/b"))
        if run.status != -signal.SIGKILL:
            break
    assert (run.status, deaths) == (0, 8), run.stderr
    assert run.outcomes("failed") == {"/fatal": "crashed"}
    assert run.by_path.keys() == {"/a", "/b"}


def test_a_kill_while_a_suspect_waits_for_its_server_clears_its_strikes(shell, serve):
    def slow(hit):
        if len(site.paths) > 2:
            return html("At last")
        shell.started[-1].kill()
        return None

    site = serve({"/slow": slow})
    arguments = {"url": site.url("/slow"), "tier": "http"}
    shell.crawl("site", **arguments, status=-signal.SIGKILL)
    pages(shell, "crashes = 100, strikes = 4")
    shell.crawl("site", **arguments, status=-signal.SIGKILL)
    assert pages(shell) == {"slow": ("leased", 101, 0, 0)}
    assert shell.crawl("site", **arguments).by_path.keys() == {"/slow"}
    assert pages(shell) == {"slow": ("done", 0, 0, 1)}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_stop_that_is_cut_short_blames_no_page(shell, serve, number):
    asked_again = threading.Event()

    def endless(hit):
        if len(site.paths) == 1:
            return html("Endless")
        asked_again.set()
        return None

    site = serve({"/endless": endless})
    process = start_addon(shell, site, "/endless")
    wait_for((shell.folder / "busy").exists)
    process.send_signal(number)
    wait_for((shell.folder / "job" / "stopping").exists)
    process.kill()
    process.communicate()
    pages(shell, "strikes = 5")
    start_addon(shell, site, "/endless")
    assert asked_again.wait(100)
    assert pages(shell)["endless"][1:3] == (0, 0)
