import json
import re
import shutil
import socket
import subprocess
import threading

import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.crawling import wait_for
from tests.needs import ROOT, need
from tests.ports import free_port, is_listening
from tests.scrapyds import fetch
from tests.sites import html
from tests.stalled_site import ANSWERED, listed, stalled_site

_APP = "<title>app</title><div id=root></div><script>root.innerHTML='<p>%s</p>'</script>"


def value(text, name, **labels):
    samples = (one for family in text_string_to_metric_families(text) for one in family.samples)
    wanted = {"spider": "site"} | labels
    return next((one.value for one in samples if (one.name, one.labels) == (name, wanted)), None)


def test_metrics_progress_and_a_sitemap_are_served_during_a_crawl(shell, serve):
    promtool = need(shutil.which("promtool"), "promtool")
    site, port = stalled_site(serve), free_port()
    origin = f"http://127.0.0.1:{port}"
    crawl = shell.start(
        *("crawler_project.cli", "crawl", site.url(), "--rate", "off", "--metrics-port", port)
    )
    wait_for(lambda: is_listening(port))
    wait_for(lambda: listed(fetch(f"{origin}/sitemap.xml")) == ANSWERED)
    wait_for(lambda: value(fetch(f"{origin}/metrics"), "tiercrawl_queue_depth") == 2)
    text = fetch(f"{origin}/metrics")
    progress = json.loads(fetch(f"{origin}/progress.json"))
    assert fetch(f"{origin}/sitemap-1.xml") is fetch(f"{origin}/other") is None
    sockets = psutil.Process(crawl.pid).net_connections()
    assert [one.laddr for one in sockets if one.status == "LISTEN"] == [("127.0.0.1", port)]
    site.release.set()
    assert shell.finish(crawl).status == 0

    check = subprocess.run([promtool, "check", "metrics"], input=text.encode(), capture_output=True)
    assert (check.returncode, check.stderr) == (0, b"")
    assert value(text, "spr_items_scraped") == 6
    assert value(text, "spr_items_dropped") == 0
    assert value(text, "spr_downloader_response_status", code="404") >= 1
    assert value(text, "spr_downloader_request_total") >= 7
    assert value(text, "spr_scheduler_enqueued") == 9
    assert value(text, "spr_request_depth_max") == 1
    assert value(text, "tiercrawl_pages", tier="http") == 6
    assert value(text, "tiercrawl_failed_pages") == 1
    assert value(text, "tiercrawl_page_duration_seconds_count", tier="http") == 6
    assert "127.0.0.1" not in text
    documented = re.findall(r"`((?:spr|tiercrawl)_\w+)`", (ROOT / "docs/deployment.md").read_text())
    assert set(documented) == set(re.findall(r"# TYPE (\w+)", text))
    assert (progress["done"], progress["failed"], progress["queued"]) == (6, 1, 2)


def test_a_lost_browser_is_counted_on_the_first_free_port_of_a_range(shell, serve):
    go_on, end = threading.Event(), threading.Event()
    site = serve(
        {
            "/": html("home", links=["/app/1", "/app/2", "/last"]),
            "/app/1": _APP % ("one " * 50),
            "/app/2": lambda hit: go_on.wait(120) and _APP % ("two " * 50),
            "/last": lambda hit: end.wait(120) and html("last"),
        }
    )
    with socket.create_server(("127.0.0.1", 0)) as taken:
        first = taken.getsockname()[1]
        crawl = shell.start_crawl(
            *("site", "-s", "PROMETHEUS_ENABLED=1", "-s", "PROMETHEUS_PATH=/stats"),
            *("-s", f"PROMETHEUS_PORT={first},{first + 20}"),
            url=site.url(),
            router__audit="off",
        )
        port = int(re.search(r"port (\d+)", crawl.stderr.readline())[1])
    assert port > first

    def metric(name, **labels):
        return value(fetch(f"http://127.0.0.1:{port}/stats"), name, **labels)

    wait_for(lambda: metric("tiercrawl_pages", tier="lightpanda"))
    assert metric("tiercrawl_escalations_total", reason="spa_shell") == 1
    [browser] = (one for one in psutil.Process(crawl.pid).children() if "lightpanda" in one.name())
    browser.kill()
    go_on.set()
    wait_for(lambda: metric("tiercrawl_browser_restarts_total", tier="lightpanda") == 1)
    end.set()
    assert shell.finish(crawl).status == 0


def test_a_taken_port_is_an_error_before_any_request(shell, serve):
    site = serve({"/": html("home")})
    run = shell.tiercrawl("crawl", site.url(), "--metrics-port", site.server_port, status=1)
    assert f"port {site.server_port}: Address already in use; choose another" in run.stderr
    assert not site.hits


@pytest.mark.parametrize("port", ["http", "9420,9410"])
def test_a_bad_port_is_bad_usage(shell, serve, port):
    flags = ("-s", "PROMETHEUS_ENABLED=1", "-s", f"PROMETHEUS_PORT={port}")
    run = shell.crawl("site", *flags, url=serve({}).url(), status=2)
    assert "PROMETHEUS_PORT: should be a port" in run.stderr


def test_nothing_is_imported_for_metrics_that_are_off(shell, serve):
    shell.env["PYTHONPROFILEIMPORTTIME"] = "1"
    run = shell.crawl("site", url=serve({"/": html("home")}).url())
    assert "crawler_project.extensions.meter" in run.stderr
    assert "prometheus" not in run.stderr
    assert "partial_sitemap" not in run.stderr
