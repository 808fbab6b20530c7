"""What one process keeps in memory holds across workers."""

import json
import signal
import time
from collections import Counter

from tests.crawling import lines_of, wait_for
from tests.frontier.cluster.workers import EndlessSites, assert_paced
from tests.sites import Reply, html, redirect


def test_cookies_robots_and_backoff_move_with_a_host(cluster, serve):
    asked_to_wait = []

    def page(hit, title, links):
        if throttles and not asked_to_wait:
            asked_to_wait.append(time.monotonic())
            return Reply(status=429, headers={"Retry-After": "2"})
        cookie = {"Set-Cookie": "session=kept"} if hit.path == "/0" else {}
        return Reply(html(title, links=[*links, "/private"]), headers=cookie)

    throttles, robots = False, "User-agent: *\nDisallow: /private\nCrawl-delay: 0.125"
    web = EndlessSites(
        serve, 1, rate=8, page=page, routes={"/robots.txt": Reply(robots, type="text/plain")}
    )
    [site], arguments = web.sites, web.arguments | {"rate": "off", "concurrency": 1}
    workers = {
        worker.pid: worker for worker in (cluster.start("site", **arguments) for _ in range(2))
    }
    joined = "SELECT process FROM JOB.workers WHERE appetite > 0 ORDER BY hosts"
    wait_for(lambda: time.sleep(0.1) or (len(cluster.query(joined)) == 2 and len(site.paths) > 3))
    second, first = (workers[process] for (process,) in cluster.query(joined))
    throttles = True
    wait_for(lambda: asked_to_wait)
    first.send_signal(signal.SIGTERM)
    cluster.finish(first, status=143)
    cluster.wait_until_working(second)
    web.end()
    web.check(cluster.finish(second).records, refetches=1)
    assert len(site.hits) - len(site.paths) == 1
    assert {hit.headers["Cookie"] for hit in site.hits[2:]} == {"session=kept"}
    assert not [hit for hit in site.hits if 0 < hit.at - asked_to_wait[0] < 2]


def test_redirects_wait_for_the_worker_that_has_their_host(cluster, serve):
    web = EndlessSites(serve, hosts=1, rate=10)
    [target] = web.sites
    moved = {"/robots.txt": redirect(target.url("/robots.txt"))}
    moved["*"] = lambda hit: redirect(
        target.url(f"/moved{hit.handler.server.server_port}{hit.path}")
    )
    sources = [serve(moved) for _ in range(5)]
    urls = [source.url(f"/{number}") for source in sources for number in range(4)]
    for url in urls:
        target.routes["/moved" + url.rpartition(":")[2]] = html(url)
    secret = {"http__headers__X-Key": "sesame"}
    arguments = web.arguments | secret | {"url": " ".join([target.url("/0"), *urls])}
    first = cluster.start("site", max_pages=None, **arguments)
    workers = [first, cluster.start("site", **arguments), cluster.start("site", **arguments)]
    wait_for(lambda: sum("moved" in path for path in target.paths) >= len(urls))
    web.end()
    records = [cluster.finish(worker).records for worker in workers][-1]
    assert sorted(record["url"] for record in records) == sorted(web.urls + urls)
    for record in (record for record in records if record["url"] in urls):
        assert (record["title"], record["metadata"]["redirects"]) == (
            record["url"],
            [record["url"]],
        )
    assert max(len(source.paths) for source in sources) <= 6
    assert_paced(target, 10)


def test_redirects_that_wait_for_a_host_stay_with_it_when_it_is_given_up(cluster, serve):
    target = serve({"*": lambda hit: html(hit.path)})
    sources = [serve({"/": redirect(target.url(f"/{number}"))}) for number in range(8)]
    urls = [target.url(), *(source.url() for source in sources)]
    arguments = {"url": " ".join(urls), "rate": "2/s", "output": "a.warc"}
    cluster.finish(cluster.start("batch", max_pages=4, **arguments))
    run = cluster.finish(cluster.start("batch", max_pages=20, **arguments | {"rate": "off"}))
    assert sorted(record["url"] for record in run.records) == sorted(urls)
    assert (run.folder / "a.warc").read_bytes().count(b"HTTP/1.1 302 Found") == 8
    assert [source.paths for source in sources] == [["/"]] * 8


def test_the_scope_follows_a_seed_for_every_worker(cluster, serve):
    web = EndlessSites(serve, hosts=1, rate=10)
    seed = serve({"/": redirect(web.sites[0].url("/0"))})
    arguments = web.arguments | {"url": seed.url()}
    workers = {
        worker.pid: worker for worker in (cluster.start("site", **arguments) for _ in range(2))
    }
    joined = "SELECT process FROM JOB.workers WHERE appetite > 0 ORDER BY hosts"
    wait_for(
        lambda: time.sleep(0.1) or (len(cluster.query(joined)) == 2 and web.sites[0].paths[3:])
    )
    second, first = (workers[process] for (process,) in cluster.query(joined))
    first.terminate()
    cluster.wait_until_working(second)
    web.end()
    assert sorted(record["final_url"] for record in cluster.finish(second).records) == web.urls


def test_max_pages_and_unique_hold_for_a_list_that_each_machine_has(cluster, serve):
    sites = [serve({"*": lambda hit: html(hit.path)}) for _ in range(6)]
    text = "\n".join(site.url(f"/{number}") for number in range(30) for site in sites)
    arguments = {"urls": "list.txt", "max_pages": 100, "rate": "6/s", "extract__name": "h1"}
    arguments["clean"] = "[{unique: [name]}]"
    one, two = cluster.machine(), cluster.machine()
    for shell in (one, two):
        (shell.folder / "list.txt").write_text(text)
    flags = ("-O", "out.jsonl", "-O", "out.json")
    workers = [cluster.start("batch", *flags, on=shell, **arguments) for shell in (one, one, two)]
    for worker in workers:
        cluster.finish(worker)
    assert cluster.query("SELECT count(*) FROM JOB.outcomes WHERE outcome = 'done'") == [(100,)]
    records = [
        record for (record,) in cluster.query("SELECT record FROM JOB.results ORDER BY position")
    ]
    assert set(Counter(record["extracted"]["name"] for record in records).values()) == {1}
    for shell in (one, two):
        assert lines_of(shell.folder / "out.jsonl") == records
        assert json.loads((shell.folder / "out.json").read_text()) == records


def test_a_verdict_and_its_audits_move_with_a_host(cluster, serve):
    words = "A lamp of brass, with a linen shade and a long cord. " * 30
    script = (
        "<script>more.textContent = 'Only a browser ever sees these words. '.repeat(20)</script>"
    )

    def page(hit, title, links):
        return html(title, f"<p>{words}</p><div id=more></div>{script}", links)

    web = EndlessSites(serve, hosts=1, rate=4, page=page)
    arguments = web.arguments | {"content": "text", "router__audit__first": 1}
    workers = {
        worker.pid: worker for worker in (cluster.start("site", **arguments) for _ in range(2))
    }
    joined = "SELECT process FROM JOB.workers WHERE appetite > 0 ORDER BY hosts"
    stored = "SELECT 1 FROM JOB.results"
    wait_for(
        lambda: time.sleep(0.1) or (len(cluster.query(joined)) == 2 and cluster.query(stored)[2:])
    )
    second, first = (workers[process] for (process,) in cluster.query(joined))
    first.terminate()
    cluster.wait_until_working(second)
    web.end()
    records = cluster.finish(second).records
    web.check(records, refetches=6)
    assert all("Only a browser" in record["text"] for record in records)
    assert cluster.query("SELECT value FROM JOB.counts WHERE name = 'misses'") == [(1,)]
