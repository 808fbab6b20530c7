"""Listings, detail pages and files on hosts that different workers hold."""

import threading

from tests.crawling import wait_for
from tests.frontier.cluster.workers import assert_paced
from tests.spiders.test_details import JOB, assert_whole, shop


def test_rows_are_joined_once_through_a_kill_and_up_to_max_pages(cluster, serve, tmp_path):
    killed, routes = threading.Event(), shop(pages=5)
    photos = serve({"*": lambda hit: killed.wait(60) and routes[hit.path]})
    site = serve(shop(pages=5, photos_at=photos.origin))
    arguments = {name: str(JOB[name]).replace("True", "true") for name in JOB}
    arguments |= {"url": site.url("/0"), "files": tmp_path / "files", "max_pages": 4, "rate": "9/s"}
    workers = {one.pid: one for one in (cluster.start("site", **arguments) for _ in range(3))}
    holder = "SELECT process FROM JOB.hosts JOIN JOB.workers ON id = worker WHERE name = '{}'"
    wait_for(lambda: photos.paths and len(cluster.query("SELECT 1 FROM JOB.workers")) == 3)
    [(victim,)] = wait_for(lambda: cluster.query(holder.format(photos.origin.partition("//")[2])))
    workers.pop(victim).kill()
    killed.set()
    names = [f"{page}-{row}" for page in range(4) for row in range(3)]
    for run in [cluster.finish(worker) for worker in workers.values()]:
        assert_whole(run.records, tmp_path / "files", names)
    assert "/4" not in site.paths
    assert_paced(photos, 9)
