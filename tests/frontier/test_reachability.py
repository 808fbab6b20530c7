"""Real failures of connections. What follows from them is tested in ``test_dispatcher``."""

import threading

from tests.crawling import wait_for
from tests.fake_internet import any_page, in_turn, reasons
from tests.ports import free_port
from tests.sites import Reply, html


def test_dead_hosts_fail_with_their_cause_and_a_slow_host_delays_no_other(internet):
    released = threading.Event()
    slow = internet.serve({"*": lambda hit: released.wait(60) and any_page(hit)})
    alive = internet.serve({"*": any_page}, "alive.test")
    unsigned = internet.serve({"*": any_page}, "tls.test", tls=internet.certificate("tls.test"))
    dead = {f"http://gone{number}.test": "dns" for number in range(20)}
    dead[f"http://127.0.0.1:{free_port()}"] = "refused"
    dead[unsigned.origin] = dead[alive.origin.replace("http:", "https:")] = "tls"
    origins = [slow.origin, *dead, alive.origin]
    urls = [f"{origin}/{number}" for origin in origins for number in range(30)]
    process = internet.start_crawl("batch", urls=internet.listing(urls))
    wait_for(lambda: len(alive.paths) == 30)
    assert len(slow.paths) <= 4
    released.set()
    run = internet.finish(process)
    assert len(run.records) == 60
    assert reasons(run) == {f"{origin}/{n}": dead[origin] for origin in dead for n in range(30)}


def test_an_outage_over_the_limit_stops_the_job_with_its_pages_queued(internet):
    def leave(hit):
        site.close()
        return Reply(html("home", links=range(5)), headers={"Connection": "close"})

    site = internet.serve({"/": leave})
    run = internet.crawl("site", url=site.url(), limits__outage=0.5, status=1)
    assert "run the same command again" in run.stderr
    assert len(run.outcomes("queued")) == 5
    internet.serve({"*": any_page}, port=site.server_port)
    assert len(internet.crawl("site", url=site.url()).records) == 6


def test_a_stale_connection_costs_no_attempt(internet):
    def once_for_each_connection(hit):
        if getattr(hit.handler, "used", False):
            return None
        hit.handler.used = True
        return any_page(hit)

    site = internet.serve({"*": once_for_each_connection})
    urls = internet.listing(site.url(f"/{number}") for number in range(20))
    assert len(internet.crawl("batch", urls=urls, http__attempts=1).records) == 20


def test_only_transient_trouble_is_tried_again(internet):
    def cut_short(hit):
        hit.handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 999\r\n\r\n<p>half")

    broken = {"/500": Reply(status=500), "/404": Reply(status=404), "/cut": cut_short}
    site = internet.serve(broken | {"/flaky": in_turn(cut_short, any_page)})
    run = internet.crawl(
        "batch", urls=internet.listing(map(site.url, site.routes)), http__attempts=2
    )
    assert sorted(site.paths) == ["/404", "/500", "/500", "/cut", "/cut", "/flaky", "/flaky"]
    failed = {"/500": "http_status", "/404": "http_status", "/cut": "connection"}
    assert run.outcomes("failed") == failed
