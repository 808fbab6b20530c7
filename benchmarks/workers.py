"""How a shared job scales with its workers, and what a page costs the database.

python -m benchmarks.workers          # 1, 2 and 4 workers against many slow hosts
python -m benchmarks.workers host     # workers with a core each that take turns at one host
python -m benchmarks.workers costs    # bytes, transactions and the most pages a second
"""

import argparse
import asyncio
import json
import os
import random
import tempfile
import time
from functools import partial
from pathlib import Path

from crawler_project.job.location import JobLocation
from crawler_project.store.backends import store_at
from crawler_project.store.cluster import Heartbeat
from crawler_project.store.values import CommitBatch, PageLinks, PageResult, QueueEntry
from crawler_project.tiers.tier import Tier
from crawler_project.web.urls import page_id
from tests.frontier.cluster.workers import Cluster, WideSite
from tests.postgres import postgres
from tests.sites import Reply, Site, html

IN_FLIGHT = 4
LATENCY = 0.5
LINKS = 50
_SECTION = (
    "<h2>Lamp {0}</h2><p>A lamp of <b>brass</b>, with a <i>linen</i> shade and a cord of {0} cm."
    "<ul><li>Arc<li>Desk</ul><table><tr><th>Watts<td>{0}</table>"
)
_ARTICLE = "".join(map(_SECTION.format, range(200)))
_APP = """<div id="root"></div><script>{}
const show = () => root.innerHTML = '<p>A lamp of brass at ' + location + '</p>'.repeat(20); {}
</script>"""
_WORK = "for (var n = 0, sum = 0; n < 2e6; n++) sum = (sum + n * n) % 1009;"
ONE_HOST = {
    "extraction": (_ARTICLE, 800, {"content": "markdown"}),
    "scripts": (_APP.format(_WORK, "show()"), 300, {}),
    "timers": (_APP.format("", "setTimeout(show, 500)"), 400, {}),
    "small": (_APP.format("", "setTimeout(show, 1000)"), 60, {"browsers__lightpanda_pages": 2}),
    "rate": (_ARTICLE, 100, {"content": "markdown", "rate": "10/s"}),
}
"""By what limits one worker: a page's body, the number of pages, and the job's options."""


def crawl(server, name, workers, sites, pages, **arguments):
    """Seconds from the launch to the last exit, and from the first request to the last."""
    with tempfile.TemporaryDirectory() as folder:
        cluster = Cluster(server, name, Path(folder))
        arguments |= {"url": " ".join(site.url("/0") for site in sites), "limits__lease": None}
        try:
            started = time.monotonic()
            running = [cluster.start("site", **arguments) for _ in range(workers)]
            for worker in running:
                worker.wait()
            whole = time.monotonic() - started
            for worker in running:
                assert len(cluster.finish(worker).records) == len(sites) * pages
        finally:
            cluster.close()
            for site in sites:
                site.close()
    times = [hit.at for site in sites for hit in site.hits]
    return whole, max(times) - min(times)


def site_of(pages, delay, links=4):
    def answer(hit):
        number = int(hit.path[1:])
        targets = [f"/{(number * 4 + step) % pages}" for step in range(1, links + 1)]
        return Reply(html(hit.handler.server.url(hit.path), links=targets), delay=delay)

    return Site({"*": answer})


def scaling(server, hosts, pages):
    print(f"{hosts} hosts of {pages} pages, {LATENCY} s a reply, {IN_FLIGHT} in flight a worker")
    print("workers  whole run  speed-up  first to last request  speed-up")
    alone = None
    for workers in (1, 2, 4):
        sites = [site_of(pages, LATENCY) for _ in range(hosts)]
        limits = {"politeness__global_concurrent": IN_FLIGHT, "concurrency": 1}
        whole, fetching = crawl(server, f"scaling{workers}", workers, sites, pages, **limits)
        alone = alone or (whole, fetching)
        print(
            f"{workers:7} {whole:8.1f} s {alone[0] / whole:8.2f}×"
            f" {fetching:20.1f} s {alone[1] / fetching:8.2f}×"
        )


def one_host(server, limit, workers, pages):
    """Seconds from the first request to the last page's commit, the site, and each share."""
    body, usual_pages, options = ONE_HOST[limit]
    web = WideSite(Site, body, size=pages or usual_pages, delay=0.005, width=600)
    cores = sorted(os.sched_getaffinity(0))
    with tempfile.TemporaryDirectory() as folder:
        cluster = Cluster(server, f"{limit}{workers}", Path(folder))
        options = {"url": web.site.url("/0"), "limits__lease": None} | options
        try:
            pins = (
                partial(os.sched_setaffinity, 0, [cores[number % len(cores)]])
                for number in range(workers)
            )
            running = [cluster.start("site", popen={"preexec_fn": pin}, **options) for pin in pins]
            for worker in running:
                assert sorted(one["url"] for one in cluster.finish(worker).records) == web.urls
            [(ended,)] = cluster.query("SELECT max(finished_at) FROM JOB.pages")
            shares = cluster.query("SELECT pages FROM JOB.workers ORDER BY pages DESC")
        finally:
            cluster.close()
            web.site.close()
    began = web.site.hits[0].at + time.time() - time.monotonic()
    return ended - began, web, [share for (share,) in shares]


def turns(server, limits, pages, most):
    print(f"One host, 4 requests at once, each worker on one of {os.cpu_count()} cores")
    print("limit       workers     time  speed-up  requests  at once  pages of each worker")
    for limit in limits:
        alone = None
        for workers in (count for count in (1, 2, 4, 8) if count <= most):
            seconds, web, shares = one_host(server, limit, workers, pages)
            alone = alone or seconds
            print(
                f"{limit:11} {workers:7} {seconds:6.1f} s {alone / seconds:8.2f}×"
                f" {len(web.site.paths):9} {web.most_at_once:8}  {' + '.join(map(str, shares))}"
            )


def costs(server, hosts, pages):
    total = hosts * pages
    sites = [site_of(pages, 0, LINKS) for _ in range(hosts)]
    [(log_before,)] = server.query("SELECT pg_current_wal_lsn()")
    _, seconds = crawl(server, "costs", 2, sites, pages, rate="1/s")
    [(log, transactions, record)] = server.query(
        "SELECT pg_current_wal_lsn() - %s::pg_lsn, sum(serial),"
        " (SELECT avg(length(data)) FROM tiercrawl_costs.records) FROM tiercrawl_costs.workers",
        log_before,
    )
    print(f"A crawl of {total:,} pages with {LINKS} links each, by 2 workers, in {seconds:.0f} s")
    print(f"  {transactions / total:.2f} transactions and {log / total:,.0f} bytes of WAL a page")
    print(f"  {float(transactions) / seconds / 2:.0f} transactions a second for a worker")
    print(f"  {record:,.0f} bytes of JSON a record")
    asyncio.run(ceiling(server, 50_000, int(record)))


async def ceiling(server, total, record_size):
    """Two workers that fetch nothing. Each claims one page of a host at a time, as at 1/s."""
    place, hosts = JobLocation.shared(server.url, "ceiling", Path()), 200
    urls = [f"https://shop-{n % hosts}.example/catalogue/lamps/arc-lamp-{n}" for n in range(total)]
    ids = list(map(page_id, urls))
    record = json.dumps({"text": random.randbytes(record_size // 2 - 6).hex()})

    def entry(number):
        return QueueEntry(ids[number], urls[number], urls[number].split("/")[2])

    async def work(store):
        held = (await store.coordinator.heartbeat(Heartbeat(wanted_hosts=hosts // 2))).granted
        while leases := [
            lease
            for claim in (await store.claim(dict.fromkeys(held, 1))).values()
            for lease in claim.leases
        ]:
            batch = CommitBatch()
            for lease in leases:
                following = int(lease.url.rpartition("-")[2]) + hosts
                batch.entries += [entry(following)] if following < total else []
                facts = {"status_code": 200, "tier": Tier.HTTP, "fingerprint": lease.id}
                edges = PageLinks(followed=random.sample(ids, LINKS))
                batch.results.append(PageResult(lease, records=[record], edges=edges, **facts))
            await store.commit(batch)
            await store.coordinator.heartbeat(Heartbeat())

    stores = [store_at(place), store_at(place)]
    for store in stores:
        await store.open()
    await stores[0].commit(CommitBatch(entries=list(map(entry, range(hosts)))))
    started = time.monotonic()
    await asyncio.gather(*map(work, stores))
    print(f"The store alone, {total:,} pages: {total / (time.monotonic() - started):,.0f} a second")
    assert (await stores[0].totals()).records == total
    for store in stores:
        await store.close()
    for table in ("pages", "records", "links"):
        [(size,)] = server.query(f"SELECT pg_total_relation_size('tiercrawl_ceiling.{table}')")
        print(f"  {table}: {size / total:,.0f} bytes a page, with indexes")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", nargs="?", choices=["scaling", "host", "costs"], default="scaling")
    parser.add_argument("--hosts", type=int)
    parser.add_argument("--pages", type=int, help="on each host")
    parser.add_argument("--limit", choices=ONE_HOST, action="append", help="for one host")
    parser.add_argument("--workers", type=int, default=2, help="the most, for one host")
    chosen = parser.parse_args()
    with postgres(durable=True) as server:
        if chosen.what == "scaling":
            scaling(server, chosen.hosts or 64, chosen.pages or 24)
        elif chosen.what == "host":
            turns(server, chosen.limit or ONE_HOST, chosen.pages, chosen.workers)
        else:
            costs(server, chosen.hosts or 100, chosen.pages or 24)


if __name__ == "__main__":
    main()
