import asyncio
import logging
import re
import subprocess

import psutil
import pytest

from crawler_project import (
    Reason,
    ScrapeError,
    StoreError,
    TiercrawlError,
    UsageError,
    crawl,
    open_job,
    scrape,
)
from tests.crawling import lines_of, path_of, wait_for
from tests.proxies import Tinyproxy
from tests.sites import Reply, html
from tests.stalled_site import ANSWERED, STALLED, stalled_site


def paths(records):
    return sorted(path_of(record["url"]) for record in records)


def worker_of(process):
    [worker] = (one for one in process.children() if "crawler_project.api.worker" in one.cmdline())
    return worker


def test_scrape_works_twice_inside_a_running_loop_and_leaves_no_job(shell, serve):
    site = serve({"/": html("home"), "/robots.txt": "User-agent: *\nDisallow: /private"})

    async def notebook():
        assert scrape(site.url(), extract={"name": "h1"}, rate="off")["extracted"]["name"] == "home"
        with pytest.raises(ScrapeError, match="/private: robots") as raised:
            scrape(site.url("/private"))
        assert raised.value.reason is Reason.ROBOTS

    asyncio.run(notebook())
    assert not list(shell.folder.glob("home/*/*"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dept": 2}, 'did you mean "depth"'),
        ({"http": {"timeout": "soon"}}, "http.timeout"),
        ({"spider": "sight"}, "should be one of site"),
        ({"proxies": ["user:secret"]}, "proxy 1: expected"),
        ({"router": {"validity": {"checks": [lambda evidence: None]}}}, "top level of a module"),
        ({"name": object()}, "cannot take a value of type object"),
        ({"url": None}, "nothing to crawl"),
    ],
)
def test_a_mistake_is_raised_before_anything_starts(shell, serve, options, message):
    with pytest.raises(UsageError, match=re.escape(message)):
        crawl(**{"url": serve({}).url()} | options)
    assert not list(shell.folder.iterdir())


def test_records_come_while_it_runs_and_a_stopped_job_resumes(shell, serve, caplog):
    caplog.set_level(logging.INFO, "crawler_project")
    site = stalled_site(serve)
    options = {"rate": "off", "job_dir": "job", "output": shell.folder / "out.jsonl"}
    with crawl(site.url(), **options) as job:
        records = iter(job)
        assert paths(next(records) for _ in ANSWERED) == ANSWERED
        with pytest.raises(TimeoutError):
            job.wait(0)
        with pytest.raises(StoreError, match="already running"):
            crawl(site.url(), **options)
        with pytest.raises(UsageError, match="started elsewhere"):
            open_job("job").pause()
        assert job.stop().items() >= {"state": "interrupted", "queued": 2}.items()
        assert list(records) == []
        with pytest.raises(UsageError, match="resume it before"):
            job.add_seeds(site.url("/more"))
    assert site.url("/free/1") in {getattr(record, "url", None) for record in caplog.records}

    site.release.set()
    with open_job("job") as job:
        job.resume()
        assert paths(job) == paths(job.records()) == ANSWERED + STALLED
    assert paths(lines_of("out.jsonl")) == ANSWERED + STALLED
    assert site.paths.count("/") == 1
    [failure] = job.failures()
    assert (failure["status_code"], failure["referrers"]) == (404, [site.url()])
    assert job.stats()["status_codes"] == {"200": 8, "404": 1}
    with pytest.raises(UsageError, match="started with other options"):
        crawl(site.url(), extract={"name": "h1"}, **options)


def test_a_paused_job_fetches_nothing_and_takes_seeds_and_proxies(serve):
    site, other = (
        stalled_site(serve),
        serve({"/": html("other", links=["/next"]), "/next": html("n")}),
    )
    with Tinyproxy("user", "secret") as proxy, crawl(site.url(), rate="off") as job:
        wait_for(lambda: set(site.paths) >= {*ANSWERED, *STALLED})
        job.pause()
        job.add_proxies(proxy.url)
        job.add_seeds([other.url(), site.url()])
        site.release.set()
        wait_for(lambda: job.status()["done"] == 8)
        assert job.status().items() >= {"state": "paused", "queued": 1}.items()
        assert not other.hits
        with pytest.raises(UsageError, match="only http and https"):
            job.add_seeds("ftp://127.0.0.1/")
        job.resume()
        assert job.wait().items() >= {"state": "finished", "records": 10}.items()
    assert other.paths == ["/", "/next"]
    assert all(map(proxy.carried, other.hits))
    assert not any(b"secret" in path.read_bytes() for path in job.folder.iterdir())


def test_seeds_can_be_added_from_the_loop_though_the_job_has_finished(serve, caplog):
    site, other = serve({"/": html("home")}), serve({"*": lambda hit: html(hit.path, links=["/b"])})
    seen = []
    with crawl(site.url(), rate="off", http={"headers": {"X-Key": "1"}}) as job:
        for record in job:
            seen.append(record["title"])
            if record["title"] == "home":
                job.wait()
                job.add_seeds(other.url("/a"))
    assert seen == ["home", "/a", "/b"]
    assert {hit.headers["X-Key"] for hit in other.hits if hit.path != "/robots.txt"} == {"1"}
    assert not caplog.records


def test_added_seeds_and_their_scope_outlive_a_crawler_that_is_killed(serve):
    site, other = serve({"/": html("home")}), serve({"*": lambda hit: html(hit.path, links=["/b"])})
    with crawl(site.url(), rate="off", paused=True) as job:
        job.add_seeds(other.url("/a"))
        worker_of(psutil.Process()).kill()
        with pytest.raises(TiercrawlError, match="killed by signal 9"):
            list(job)
        job.resume()
        assert paths(job) == ["/", "/a", "/b"]


def test_a_job_without_a_page_raises_and_its_failures_can_be_retried(serve):
    site = serve({"/": Reply(status=404)})
    with crawl(site.url(), rate="off") as job:
        with pytest.raises(TiercrawlError, match=r"no page could be fetched: .*HTTP 404"):
            job.wait()
        site.routes["/"] = html("home")
        job.resume(retry_failed=True)
        assert paths(job) == ["/"]


@pytest.mark.parametrize("is_killed", [True, False])
def test_the_crawl_ends_with_its_caller(shell, serve, is_killed):
    call = f"crawl({serve({}).url()!r}, job_dir='job', paused=True, output='out.json')"
    (shell.folder / "caller.py").write_text(
        f"from crawler_project import crawl\n{call}\nprint(flush=True)\ninput()"
    )
    caller = shell.start("caller", stdin=subprocess.PIPE)
    caller.stdout.readline()
    worker = worker_of(psutil.Process(caller.pid))
    if is_killed:
        caller.kill()
    else:
        assert shell.finish(caller, "\n").stderr == ""
        assert (shell.folder / "out.json").exists()
    wait_for(lambda: has_ended(worker))
    assert open_job("job").status()["state"] == "interrupted"


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
