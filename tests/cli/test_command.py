import json
import os
import pty
import re
import signal
import subprocess
import sys
import threading
from contextlib import closing
from http.client import HTTPConnection

import jsonschema
import pytest
import yaml

from crawler_project import __version__
from crawler_project.browsers.chromium.discovery import find_chromium
from tests.crawling import lines_of, wait_for
from tests.needs import ROOT, need
from tests.ports import free_port
from tests.shop import shop
from tests.sites import Reply, html

FAST = ("--rate", "off")


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


def test_scrape_writes_to_a_file_and_warns_of_an_each_without_matches(shell, serve):
    url = serve({"/": html("Arc lamp")}).url()
    run = shell.tiercrawl("scrape", url, "-a", "each=h1", "-o", "out.jsonl")
    assert (run.stdout, [record["title"] for record in run.records]) == ("", ["Arc lamp"])
    assert "matched nothing" not in run.stderr
    run = shell.tiercrawl("scrape", url, "-a", "each=li")
    assert "each (li) matched nothing on any page" in run.stderr


def test_scrape_prints_the_record_and_leaves_no_job(shell, serve):
    site = serve({"/7?utm_source=x": html("Arc lamp", "<b class=price>129</b>", ["/8"])})
    url = site.url("/7?utm_source=x")
    run = shell.tiercrawl(
        "scrape", f"{url}#top", "--selector", "price=.price", "--content", "links"
    )
    record = json.loads(run.stdout)
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", record.pop("fetched_at"))
    assert re.fullmatch("sha256:[0-9a-f]{64}", record.pop("content_hash"))
    assert record.pop("duration_ms") >= 0
    assert record == {
        "url": url,
        "final_url": url,
        "canonical_url": site.url("/7"),
        "tier": "http",
        "status_code": 200,
        "title": "Arc lamp",
        "extracted": {"price": "129"},
        "links": [site.url("/8")],
        "metadata": {
            "content_type": "text/html",
            "body_bytes": len(site.routes["/7?utm_source=x"]),
            "redirects": [],
            "depth": 0,
            "referrer": None,
            "escalations": [],
        },
    }
    assert run.stderr == ""
    assert json.loads(shell.tiercrawl("status", "--json").stdout) == []

    failed = shell.tiercrawl("scrape", site.url("/gone"), *FAST, status=1)
    assert (failed.stdout, "HTTP 404" in failed.stderr) == ("", True)


def test_help_has_examples_and_imports_no_crawler(shell):
    assert shell.tiercrawl("--version").stdout == f"tiercrawl {__version__}\n"
    shell.env["PYTHONPROFILEIMPORTTIME"] = "1"
    run = shell.tiercrawl("--help")
    assert not re.search("scrapy|pydantic|rich", run.stderr)
    for name in re.findall(r"^  (\w+)  ", run.stdout.partition("Commands:")[2], re.MULTILINE):
        assert (
            f"tiercrawl {name}" in shell.tiercrawl(name, "--help").stdout.partition("Examples")[2]
        )


def test_completion(shell):
    assert "complete" in shell.tiercrawl("completion", "bash").stdout
    shell.env |= {"_TIERCRAWL_COMPLETE": "bash_complete", "COMP_WORDS": "tiercrawl crawl --dep"}
    shell.env["COMP_CWORD"] = "2"
    assert shell.tiercrawl().stdout == "plain,--depth\n"


def test_demo_doctor_and_install(shell):
    need(find_chromium(), "Chromium")
    rows = {row.split()[0]: row.split()[1] for row in shell.tiercrawl("demo").stdout.splitlines()}
    expected = {"/": "http", "/offers": "lightpanda", "/reviews": "lightpanda", "/sale": "failed"}
    assert rows.items() >= (expected | {"/colours": "chromium"}).items()
    assert "Pages that need JavaScript" in (shell.folder / "demo-report.html").read_text()
    assert "works" in shell.tiercrawl("install", "chromium").stderr
    shell.env["TIERCRAWL_CHROMIUM"] = "/nowhere/chromium"
    report = shell.tiercrawl("doctor").stdout
    assert "lightpanda: works" in report
    assert re.search("chromium: .*tiercrawl install chromium", report)


def test_the_demo_site_is_served_until_ctrl_c(shell):
    port = free_port()
    server = shell.start("crawler_project.cli", "demo", "--serve", "--port", port)
    url = server.stdout.readline().strip()
    assert url == f"http://127.0.0.1:{port}/"
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("GET", "/lamps/1")
        assert b"Arc lamp" in connection.getresponse().read()

    second = shell.tiercrawl("demo", "--serve", port, status=1)
    assert re.search(f"port {port}: .*in use; choose another with --port", second.stderr)

    server.send_signal(signal.SIGINT)
    run = shell.finish(server)
    assert (run.status, run.stderr) == (0, "")


def test_a_mistake_in_a_job_file_names_its_line(shell, serve):
    site = serve({})
    (shell.folder / "job.yaml").write_text(f"seeds: [{site.url()}]\npolitness: {{rate: 1}}\n")
    run = shell.tiercrawl("run", "job.yaml", status=2)
    assert 'job.yaml:2: unknown key "politness"; did you mean "politeness"?' in run.stderr
    assert not site.hits


def test_the_schema_takes_the_examples_and_refuses_a_misspelt_key(shell):
    validator = jsonschema.Draft202012Validator(json.loads(shell.tiercrawl("schema").stdout))
    examples = list(ROOT.glob("examples/*.yaml"))
    assert examples
    for example in examples:
        validator.validate(yaml.safe_load(example.read_text()))
    assert not validator.is_valid({"crawl": {"dept": 2}})


def test_a_job_is_watched_killed_resumed_from_elsewhere_and_removed(shell, serve, tmp_path_factory):
    killed, pages = threading.Event(), shop(60)
    routes = pages | {"/p/7": Reply(status=404)}
    routes["/p/59"] = lambda hit: killed.wait(120) and pages["*"](hit)
    site = serve(routes)
    (shell.folder / "job.yaml").write_text(
        f"seeds: [{site.url()}]\noutput: out.jsonl\nhttp: {{headers: {{X-Key: '${{KEY}}'}}}}\n"
    )
    shell.env["KEY"] = "s3cret"
    process = shell.start(
        "crawler_project.cli", "run", "job.yaml", "--job-dir", "job", "--rate", "3"
    )
    wait_for(lambda: len(site.paths) > 2)

    def status():
        [job] = json.loads(shell.tiercrawl("status", "--json").stdout)
        return job["state"]

    assert status() == "running"
    assert "already running" in shell.tiercrawl("remove", "job", status=1).stderr
    assert lines(shell.tiercrawl("export", "job").stdout)
    process.kill()
    shell.finish(process)
    killed.set()
    assert status() == "interrupted"

    (shell.folder / "job.yaml").unlink()
    elsewhere = {"cwd": tmp_path_factory.mktemp("elsewhere")}
    logs = lines(shell.tiercrawl("resume", "job", *FAST, "-v", **elsewhere).stderr)
    assert status() == "finished"
    assert {line["job_id"] for line in logs} == {"job"}
    assert any(line["url"] == site.url("/p/59") and line["tier"] == "http" for line in logs)
    assert all(hit.headers["X-Key"] == "s3cret" for hit in site.hits)
    assert not any(b"s3cret" in path.read_bytes() for path in (shell.folder / "job").iterdir())

    stats = json.loads(shell.tiercrawl("stats", "job", "--json").stdout)
    assert stats["status_codes"] == {"200": stats["records"], "404": 1}
    assert stats["hosts"][site.origin[7:]]["failed"] == 1
    assert stats["latency_ms"]["http"]["p50"] <= stats["latency_ms"]["http"]["max"]
    assert "status_codes:" in shell.tiercrawl("stats", "job").stdout

    del routes["/p/7"]
    shell.tiercrawl("resume", "job", "--retry-failed", **elsewhere)
    assert len(lines_of(shell.folder / "out.jsonl")) == 60
    assert shell.tiercrawl("failures", "job").stdout == ""

    (shell.folder / "job" / "notes.txt").write_text("mine")
    shell.tiercrawl("remove", "job")
    assert [path.name for path in (shell.folder / "job").iterdir()] == ["notes.txt"]
    assert "no job" in shell.tiercrawl("stats", "job", status=2).stderr


def test_batch_reads_standard_input_and_prints_records(shell, serve):
    site = serve(shop(3))
    process = shell.start("crawler_project.cli", "batch", "-", *FAST, stdin=subprocess.PIPE)
    run = shell.finish(process, f"{site.url('/p/1')}\n{site.url('/p/2')}\n")
    assert sorted(record["title"] for record in lines(run.stdout)) == ["Page 1", "Page 2"]


def test_the_link_check_fails_a_build(shell, serve):
    other = serve(
        {"/fine": html("Fine", links=["/deeper"]), "/shy": Reply(status=403)}, host="localhost"
    )
    outside = [other.url(path) for path in ("/fine", "/shy", "/gone")]
    dead = f"http://127.0.0.1:{free_port()}/"
    pictures = '<img src="/a.png" srcset="/a.png 1x, /b.png 2x">'
    site = serve(
        {
            "/": html("Home", pictures, ["/about", "/old", dead, *outside]),
            "/about": html("About", links=["/old"]),
            "/a.png": Reply(b"\x89PNG", type="image/png"),
        }
    )
    check = ("--check", "external,assets", "--fail-on", "broken", "--job-dir", "job")
    run = shell.tiercrawl("crawl", site.url(), *FAST, *check, status=3)
    failures = {one["url"]: one for one in lines(shell.tiercrawl("failures", "job").stdout)}

    assert len(lines(run.stdout)) == 2
    assert failures.keys() == {site.url("/old"), site.url("/b.png"), other.url("/gone"), dead}
    assert failures[site.url("/old")]["referrers"] == [site.url(), site.url("/about")]
    assert failures[site.url("/b.png")]["status_code"] == 404
    assert run.outcomes("skipped") == {"/shy": "unverified"}
    assert sorted(other.paths) == ["/fine", "/gone", "/shy"]
    assert other.hits[-1].at - other.hits[0].at > 2


@pytest.mark.parametrize("columns", [40, 120])
def test_progress_on_a_terminal_and_ctrl_c(shell, serve, columns):
    site = serve(shop(500))
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "scrapy", "crawl", "site", "-a", f"url={site.url()}"]
    env = shell.env | {"TERM": "xterm", "COLUMNS": str(columns)}
    with subprocess.Popen(command, cwd=shell.folder, env=env, stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        while not re.search(rb"done 2", shown):
            shown += os.read(screen, 65536)
        process.send_signal(signal.SIGINT)
        while b"To resume" not in shown or not shown.endswith(b"\n"):
            shown += os.read(screen, 65536)
    os.close(screen)
    text = re.sub(r"\x1b\[[\d;?]*\w", "", shown.decode())

    assert process.returncode == 130
    for words in ("found", "failed 0", "pages/s", " left", "http 100%", "waiting for 127.0.0.1"):
        assert words in text
    job = re.search(r"tiercrawl resume (\S+)", text)[1]
    shell.tiercrawl("resume", job, *FAST, "--max-pages", "9", "-o", "out.jsonl")
    assert len(lines_of(shell.folder / "out.jsonl")) == 9
