import json
import shutil
import signal
from pathlib import Path

import pytest

from tests.crawling import lines_of, wait_for
from tests.ports import free_port
from tests.shop import shop
from tests.sites import Reply, html, redirect

ADDON = ("-s", 'ADDONS={"crawler_project.Addon": 0}')


@pytest.fixture
def project(shell):
    shutil.copytree(Path(__file__).with_name("ordinary"), shell.folder / "ordinary")
    shell.env["SCRAPY_SETTINGS_MODULE"] = "ordinary.settings"

    def start(spider, site, *flags):
        return shell.start_crawl(spider, *flags, origin=site.origin, rate=None)

    return start


def test_an_unchanged_crawl_spider_gets_tiers_and_resumes(shell, serve, project):
    site = serve(shop(400, scripted_every=50))
    for _ in range(2):
        process = project("catalogue", site, *ADDON, "-o", "out.jsonl")
        target = len(site.hits) + 120
        wait_for(lambda target=target: len(site.hits) > target)
        process.send_signal(signal.SIGKILL)
        shell.finish(process)
    run = shell.finish(project("catalogue", site, *ADDON, "-o", "out.jsonl"))

    assert run.status == 0, run.stderr
    assert sorted(run.records, key=lambda item: item["price"]) == [
        {"title": f"PAGE {number}", "price": number * 3, "checked": True}
        for number in range(1, 400)
    ]
    assert len(site.paths) < 700


def test_a_spider_gives_the_same_items_as_without_the_addon(shell, serve, project):
    routes = {
        "/form": lambda hit: html(f"{hit.method} {hit.body.decode()}"),
        "/teapot": Reply(html("Teapot"), 418),
        "/moved": redirect("/target"),
        "/missing": Reply(status=404),
        "/broken": Reply(status=500),
        "*": lambda hit: html(hit.path),
    }
    site = serve(routes)
    dead = ("-a", f"dead=http://127.0.0.1:{free_port()}/", "-s", "ROBOTSTXT_OBEY=0")
    shell.finish(project("features", site, *dead, "-s", "JOBDIR=", "-O", "stock.jsonl"))
    stock_paths = sorted(site.paths)
    site.hits.clear()
    run = shell.finish(project("features", site, *dead, *ADDON))

    stock = lines_of(shell.folder / "stock.jsonl")
    assert len(stock) == 12
    assert sorted(run.records, key=str) == sorted(stock, key=str)
    assert sorted(site.paths) == stock_paths
    assert "will not resume" in run.stderr

    rerun = shell.finish(project("features", site, *dead, *ADDON))
    assert len(rerun.records) == 12
    assert sorted(site.paths) == stock_paths


@pytest.mark.parametrize(
    ("setting", "gap"), [("DOWNLOAD_DELAY=0.3", 0.3), ("TIERCRAWL_RATE=2/s", 0.5)]
)
def test_the_projects_delay_holds_unless_a_setting_says_otherwise(
    shell, serve, project, setting, gap
):
    site = serve(shop(7))
    shell.finish(project("catalogue", site, *ADDON, "-s", setting))
    # The first request may be seen late, but always before the second is sent.
    assert site.hits[-1].at - site.hits[0].at > (len(site.hits) - 2) * gap - 0.01


def test_another_scheduler_is_refused(shell, serve, project):
    site = serve(shop(4))
    run = shell.finish(project("catalogue", site, *ADDON, "-s", "SCHEDULER=ordinary.Queue"))
    assert run.status == 1
    assert "unset SCHEDULER" in run.stderr
    assert not site.hits


def test_feeds_choose_by_item_class_and_a_failed_one_is_an_error(shell, serve, project):
    site = serve(shop(3))
    classes = {"products.jsonl": "ordinary.spiders.Product", "notes.jsonl": "ordinary.spiders.Note"}
    feeds = {path: {"format": "jsonl", "item_classes": [name]} for path, name in classes.items()}
    run = shell.finish(project("catalogue", site, *ADDON, "-s", f"FEEDS={json.dumps(feeds)}"))
    assert [list(item) for item in run.records] == [["title", "price", "checked"]] * 2
    assert lines_of(shell.folder / "products.jsonl") == run.records
    assert lines_of(shell.folder / "notes.jsonl") == []
    assert shell.finish(project("catalogue", site, *ADDON, "-O", "out.jsonl/x.jsonl")).status == 1
