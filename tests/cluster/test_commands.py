"""Every command, on a job that is in PostgreSQL."""

import json

import pytest

from crawler_project import crawl, open_job
from crawler_project.errors import UsageError
from tests.crawling import lines_of, path_of
from tests.ports import free_port
from tests.postgres import PASSWORD
from tests.sites import Reply, html


def test_a_job_from_its_start_to_its_removal(crew, serve):
    home = html("Lamps", "<p>Brass \0 and glass</p>", ["/a", "/b", "/flaky"])
    site = serve({"/": home, "/a": html("Arc lamp", "<p>Marble</p>"), "/b": html("Bulb")})
    starter, other = crew.machine(), crew.machine()

    def tiercrawl(command, *arguments, status=0):
        run = other.tiercrawl(command, *arguments, "--store", crew.url, status=status)
        assert PASSWORD not in run.stdout + run.stderr
        return run.stdout

    def exported(*flags):
        return [json.loads(line) for line in tiercrawl("export", crew.name, *flags).splitlines()]

    job_file = f"seeds: [{site.url()}]\nstore: '{crew.url}'\nextract: {{name: h1}}\ncontent: text"
    (starter.folder / "job.yaml").write_text(job_file)
    run = starter.tiercrawl("run", "job.yaml", "--job", crew.name, "--rate", "off", "-o", "a.csv")
    assert f"tiercrawl failures {crew.name} --store postgresql://crawler@" in run.stderr
    assert PASSWORD not in run.stderr + str(crew.query("SELECT * FROM JOB.notes"))
    (starter.folder / "job.yaml").unlink()

    [status] = [one for one in json.loads(tiercrawl("status", "--json")) if one["id"] == crew.name]
    assert (status["state"], status["done"], status["failed"]) == ("finished", 3, 1)
    [worker] = json.loads(tiercrawl("stats", crew.name, "--json"))["workers"]
    assert (worker["state"], worker["pages"]) == ("left", 4)
    assert json.loads(tiercrawl("failures", crew.name))["url"] == site.url("/flaky")

    site.routes["/flaky"] = html("Mended")
    tiercrawl("resume", crew.name, "--retry-failed", "-o", "all.jsonl")
    assert len(lines_of(other.folder / "all.jsonl")) == 4
    assert json.loads(tiercrawl("search", crew.name, "marble", "--json"))["title"] == "Arc lamp"
    tiercrawl("related", crew.name, site.url("/a"))

    site.routes |= {"/a": html("Arc light", "<p>Marble</p>"), "/b": Reply(status=410)}
    tiercrawl("refresh", crew.name, "--all")
    changes = {(path_of(row["url"]), row["change"]) for row in exported("--changes")}
    assert changes == {("/a", "changed"), ("/b", "removed")}
    tiercrawl("extract", crew.name, "--selector", "heading=h1")
    headings = {record["extracted"]["heading"] for record in exported()}
    assert headings == {"Lamps", "Arc light", "Mended"}

    tiercrawl("remove", crew.name)
    tiercrawl("stats", crew.name, status=2)


def test_a_rerun_exports_everything_and_a_restart_crawls_again(crew, serve):
    site = serve({"/": html("Home", links=["/a"]), "/a": html("A", links=["/b"]), "/b": html("B")})
    arguments = {"url": site.url(), "depth": 1}
    first = crew.finish(crew.start("site", **arguments))
    again = crew.finish(crew.start("site", **arguments))
    assert (again.records, site.paths) == (first.records, ["/", "/a"])
    assert "other options" in crew.finish(crew.start("site", url=site.url("/a")), 2).stderr
    deeper = crew.finish(crew.start("site", url=site.url(), depth=2))
    assert (len(deeper.records), site.paths) == (3, ["/", "/a", "/b"])
    anew = crew.finish(crew.start("site", if_finished="restart", **arguments))
    assert (len(anew.records), site.paths[3:]) == (2, ["/", "/a"])


def test_the_python_api(crew, serve, monkeypatch, tmp_path):
    monkeypatch.setenv("TIERCRAWL_HOME", str(tmp_path))
    site = serve({"/": html("Home", links=["/a"]), "/a": html("A")})
    with crawl(site.url(), store=crew.url, job=crew.name, rate="off") as job:
        assert [record["title"] for record in job] == ["Home", "A"]
    opened = open_job(crew.name, store=crew.url)
    assert (opened.status()["state"], len(list(opened.records()))) == ("finished", 2)
    with pytest.raises(UsageError, match="there is no job"):
        open_job("absent", store=crew.url)


@pytest.mark.parametrize(
    ("wrong", "status", "message"),
    [
        (lambda url: url.replace(PASSWORD, f"{PASSWORD}x"), 1, "authentication failed"),
        (lambda url: f"{url.rpartition(':')[0]}:{free_port()}/db", 1, "Connection refused"),
        (lambda url: url.replace(PASSWORD, f"a@{PASSWORD}"), 2, "%40"),
        (lambda url: url.replace(PASSWORD, f"%zz{PASSWORD}"), 2, "%25"),
        (lambda url: url.replace("postgresql", "mysql"), 2, "postgresql://user@host"),
    ],
)
def test_a_wrong_url_is_explained_without_its_password(crew, serve, wrong, status, message):
    worker = crew.start("site", "-L", "DEBUG", url=serve({}).url(), store=wrong(crew.url))
    assert message in crew.finish(worker, status).stderr


def test_a_store_needs_a_name(crew, serve):
    worker = crew.start("site", url=serve({}).url(), job=None)
    assert "job=NAME" in crew.finish(worker, 2).stderr
