"""Another project's spider, shared through the add-on."""

import shutil

from tests.addon.test_scheduling import ADDON, ROUTES, report_of, start
from tests.needs import ROOT
from tests.shop import shop


def test_an_unchanged_crawl_spider_is_shared(cluster, serve):
    site, workers = serve(shop(60, scripted_every=1000)), []
    settings = ['ADDONS={"crawler_project.Addon": 0}', "TIERCRAWL_TIER=http"]
    settings += [f"TIERCRAWL_STORE={cluster.url}", f"TIERCRAWL_JOB={cluster.name}"]
    flags = [word for setting in settings for word in ("-s", setting)]
    for shell in (cluster.machine(), cluster.machine()):
        shutil.copytree(ROOT / "tests/addon/ordinary", shell.folder / "ordinary")
        shell.env["SCRAPY_SETTINGS_MODULE"] = "ordinary.settings"
        workers.append(shell.start_crawl("catalogue", *flags, origin=site.origin, rate=None))
        workers[-1].shell = shell
    for worker in workers:
        prices = sorted(item["price"] for item in cluster.finish(worker).records)
        assert prices == [number * 3 for number in range(1, 60)]


def test_a_worker_keeps_its_host_while_a_retry_waits(cluster, serve):
    shell, site = cluster.machine(), serve(ROUTES)
    settings = ADDON | {"TIERCRAWL_STORE": cluster.url, "TIERCRAWL_JOB": cluster.name}
    report = report_of(shell, start(shell, site, settings, "RetryInCallback"))
    assert len(report["RetryInCallback"]["items"]) == 1
    assert len(site.paths) == 2
