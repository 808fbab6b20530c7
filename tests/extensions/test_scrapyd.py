import json
import os
import signal
import subprocess
import sys

import pytest

from crawler_project.demo.site import serving
from tests.crawling import path_of, wait_for
from tests.needs import ROOT
from tests.scrapyds import checkout, fetch, python_without_tiercrawl, scrapyd
from tests.stalled_site import ANSWERED, STALLED, listed, stalled_site

_ONLY_IN_THE_EGG = """
from crawler_project.spiders import batch

class Deployed(batch.BatchSpider):
    name = "deployed"
"""


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = checkout(tmp_path_factory.mktemp("checkout"))
    (folder / "crawler_project/spiders/deployed.py").write_text(_ONLY_IN_THE_EGG)
    return folder


@pytest.fixture(scope="module")
def node(tmp_path_factory, source):
    """It has only tiercrawl's dependencies."""
    python = python_without_tiercrawl(tmp_path_factory.mktemp("python"))
    folder = tmp_path_factory.mktemp("node")
    probe = subprocess.run([python, "-Ic", "import crawler_project"], capture_output=True)
    assert b"ModuleNotFoundError" in probe.stderr
    with scrapyd(folder, python=python, jobs_to_keep=1) as node:
        assert node.deploy(source)["spiders"] >= 5
        yield node


def paths(items):
    return sorted(path_of(item["url"]) for item in items)


def test_a_job_is_watched_doubled_cancelled_killed_and_resumed(node, serve):
    site = stalled_site(serve)
    arguments = {"url": site.url(), "extract__name": "h1", "depth": 2}
    node.schedule("shop", **arguments, setting=["PROMETHEUS_ENABLED=1", "PROMETHEUS_PORT=0"])
    wait_for(lambda: paths(node.items("shop")) == ANSWERED)
    wait_for(lambda: listed(node.live("shop", "sitemap.xml")) == ANSWERED)
    wait_for(lambda: node.progress("shop")["failed"] == 1)
    progress = node.progress("shop")
    assert (progress["state"], progress["done"], progress["queued"]) == ("running", 6, 2)
    metrics = fetch(f"http://127.0.0.1:{progress['metrics_port']}/metrics")
    assert 'spr_items_scraped{spider="site"} 6.0' in metrics

    node.schedule("shop", **arguments)
    node.wait_until_finished("shop")
    assert "already running" in node.log("shop")
    assert node.progress("shop")["state"] == "running"
    assert paths(node.items("shop")) == ANSWERED

    node.call("cancel", job="shop")
    node.wait_until_finished("shop", runs=2)
    assert node.progress("shop")["state"] == "interrupted"

    site.hits.clear()
    node.schedule("shop", **arguments)
    wait_for(lambda: sorted(site.paths) == STALLED)
    [running] = node.jobs("running", "shop")
    os.kill(running["pid"], signal.SIGKILL)
    node.wait_until_finished("shop", runs=3)

    site.release.set()
    node.schedule("shop", **arguments)
    node.wait_until_finished("shop", runs=4)
    items = node.items("shop")
    assert paths(items) == ANSWERED + STALLED
    assert all(item["extracted"]["name"] for item in items)
    assert set(site.paths) == set(STALLED)
    assert listed(node.live("shop", "sitemap.xml")) == ANSWERED + STALLED
    assert node.progress("shop").items() >= {"state": "finished", "done": 8, "queued": 0}.items()
    assert (node.folder / "jobs/tiercrawl/site/shop/job.sqlite").exists()


def test_the_egg_renders_and_its_reports_go_with_their_log(node):
    with serving() as origin:
        node.schedule("offers", "batch", url=f"{origin}/offers", content="text")
        node.wait_until_finished("offers")
        [item] = node.items("offers", "batch")
        assert item["tier"] != "http"
        assert "Two paper lanterns" in item["text"]
        assert node.progress("offers", "batch")["state"] == "finished"

        node.schedule("typo", "batch", url=origin, dept=1)
        node.wait_until_finished("typo")
        assert 'did you mean "depth"' in json.loads(node.log("typo", "batch"))["message"]

        node.schedule("guide", "batch", url=f"{origin}/guide")
        node.wait_until_finished("guide")
    assert node.log("offers", "batch") is None
    assert node.progress("offers", "batch") == {}


def test_the_egg_beats_an_installed_copy_and_resumes_without_jobs_dir(tmp_path, source, serve):
    site = stalled_site(serve)
    # scrapyd's own folder is ahead of the egg on the path, as site-packages is.
    (tmp_path / "crawler_project").symlink_to(ROOT / "crawler_project")
    with scrapyd(tmp_path, python=sys.executable, jobs_dir="") as node:
        node.deploy(source)
        for run in (1, 2):
            node.schedule("once", "deployed", url=site.url())
            node.wait_until_finished("once", run)
            assert paths(node.items("once", "deployed")) == ["/"]
            (tmp_path / "items/tiercrawl/deployed/once.jl").unlink()
    assert site.paths == ["/"]
