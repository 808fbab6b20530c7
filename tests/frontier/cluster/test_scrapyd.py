"""Workers that scrapyd runs."""

import time

from tests.crawling import wait_for
from tests.frontier.cluster.workers import EndlessSites
from tests.postgres import PASSWORD
from tests.scrapyds import checkout, scrapyd


def test_two_nodes_finish_one_job(cluster, serve, tmp_path):
    web, source = EndlessSites(serve, hosts=4, rate=8), checkout(tmp_path / "source")
    with scrapyd(tmp_path / "one") as one, scrapyd(tmp_path / "two") as two:
        for node in (one, two):
            node.deploy(source)
        for node in (one, two):
            node.schedule("lamps", store=cluster.url, job=cluster.name, **web.arguments)
        working = "SELECT 1 FROM JOB.workers WHERE pages > 5"
        wait_for(lambda: time.sleep(0.1) or len(cluster.query(working)) == 2)
        web.end()
        for node in (one, two):
            node.wait_until_finished("lamps")
            web.check(node.items("lamps"), refetches=0)
            assert PASSWORD not in node.log("lamps")
