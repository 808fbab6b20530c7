"""Real failures of connections. What follows from them is tested in ``test_dispatcher``."""

import threading

from tests.crawling import wait_for
from tests.ports import free_port
from tests.sites import Reply, html
from tests.world import any_page, in_turn, reasons


def test_dead_hosts_fail_with_their_cause_and_a_slow_host_delays_no_other(world):
    released = threading.Event()
    slow = world.serve({"*": lambda hit: released.wait(60) and any_page(hit)})
    alive = world.serve({"*": any_page}, "alive.test")
    unsigned = world.serve({"*": any_page}, "tls.test", tls=world.certificate("tls.test"))
    dead = {f"http://gone{number}.test": "dns" for number in range(20)}
    dead[f"http://127.0.0.1:{free_port()}"] = "refused"
    dead[unsigned.origin] = dead[alive.origin.replace("http:", "https:")] = "tls"
    origins = [slow.origin, *dead, alive.origin]
    urls = [f"{origin}/{number}" for origin in origins for number in range(30)]
    process = world.start_crawl("batch", urls=world.listing(urls))
    wait_for(lambda: len(alive.paths) == 30)
    assert len(slow.paths) <= 4
    released.set()
    run = world.finish(process)
    assert len(run.records) == 60
    assert reasons(run) == {f"{origin}/{n}": dead[origin] for origin in dead for n in range(30)}


def test_an_outage_over_the_limit_stops_the_job_with_its_pages_queued(world):
    def leave(hit):
        site.close()
        return Reply(html("home", links=range(5)), headers={"Connection": "close"})

    site = world.serve({"/": leave})
    run = world.crawl("site", url=site.url(), limits__outage=0.5, status=1)
    assert "run the same command again" in run.stderr
    assert len(run.outcomes("queued")) == 5
    world.serve({"*": any_page}, port=site.server_port)
    assert len(world.crawl("site", url=site.url()).records) == 6


def test_a_stale_connection_costs_no_attempt(world):
    def once_for_each_connection(hit):
        if getattr(hit.handler, "used", False):
            return None
        hit.handler.used = True
        return any_page(hit)

    site = world.serve({"*": once_for_each_connection})
    urls = world.listing(site.url(f"/{number}") for number in range(20))
    assert len(world.crawl("batch", urls=urls, http__attempts=1).records) == 20


def test_only_transient_trouble_is_tried_again(world):
    def cut_short(hit):
        hit.handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 999\r\n\r\n<p>half")

    broken = {"/500": Reply(status=500), "/404": Reply(status=404), "/cut": cut_short}
    site = world.serve(broken | {"/flaky": in_turn(cut_short, any_page)})
    run = world.crawl("batch", urls=world.listing(map(site.url, site.routes)), http__attempts=2)
    assert sorted(site.paths) == ["/404", "/500", "/500", "/cut", "/cut", "/flaky", "/flaky"]
    failed = {"/500": "http_status", "/404": "http_status", "/cut": "connection"}
    assert run.outcomes("failed") == failed
