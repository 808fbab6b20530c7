"""Every command, on a job that is in PostgreSQL."""

import json

import pytest

from crawler_project import crawl, open_job
from crawler_project.errors import UsageError
from tests.crawling import lines_of, path_of
from tests.ports import free_port
from tests.postgres import PASSWORD
from tests.sites import Reply, html


def test_a_job_from_its_start_to_its_removal(cluster, serve):
    home = html("Lamps", "<p>Brass \0 and glass</p>", ["/a", "/b", "/flaky"])
    site = serve({"/": home, "/a": html("Arc lamp", "<p>Marble</p>"), "/b": html("Bulb")})
    starter, other = cluster.machine(), cluster.machine()

    def tiercrawl(command, *arguments, status=0):
        run = other.tiercrawl(command, *arguments, "--store", cluster.url, status=status)
        assert PASSWORD not in run.stdout + run.stderr
        return run.stdout

    def exported(*flags):
        return [json.loads(line) for line in tiercrawl("export", cluster.name, *flags).splitlines()]

    job_file = (
        f"seeds: [{site.url()}]\nstore: '{cluster.url}'\nextract: {{name: h1}}\ncontent: text"
    )
    (starter.folder / "job.yaml").write_text(job_file)
    run = starter.tiercrawl(
        "run", "job.yaml", "--job", cluster.name, "--rate", "off", "-o", "a.csv"
    )
    assert f"tiercrawl failures {cluster.name} --store postgresql://crawler@" in run.stderr
    assert PASSWORD not in run.stderr + str(cluster.query("SELECT * FROM JOB.notes"))
    (starter.folder / "job.yaml").unlink()

    [status] = [
        one for one in json.loads(tiercrawl("status", "--json")) if one["id"] == cluster.name
    ]
    assert (status["state"], status["done"], status["failed"]) == ("finished", 3, 1)
    [worker] = json.loads(tiercrawl("stats", cluster.name, "--json"))["workers"]
    assert (worker["state"], worker["pages"]) == ("left", 4)
    assert json.loads(tiercrawl("failures", cluster.name))["url"] == site.url("/flaky")

    site.routes["/flaky"] = html("Mended")
    tiercrawl("resume", cluster.name, "--retry-failed", "-o", "all.jsonl")
    assert len(lines_of(other.folder / "all.jsonl")) == 4
    assert json.loads(tiercrawl("search", cluster.name, "marble", "--json"))["title"] == "Arc lamp"
    tiercrawl("related", cluster.name, site.url("/a"))

    site.routes |= {"/a": html("Arc light", "<p>Marble</p>"), "/b": Reply(status=410)}
    tiercrawl("refresh", cluster.name, "--all")
    changes = {(path_of(row["url"]), row["change"]) for row in exported("--changes")}
    assert changes == {("/a", "changed"), ("/b", "removed")}
    history = tiercrawl("changes", cluster.name, "--since", "1h")
    assert 'title: "Arc lamp" → "Arc light"' in history
    findings = tiercrawl("report", cluster.name, "-o", "-", "-o", "report.html").splitlines()
    first = json.loads(findings[0])
    assert (first["kind"], first["url"]) == ("broken_link", site.url("/b"))
    assert first["referrers"] == [site.url()]
    assert "Arc light" in (other.folder / "report.html").read_text()
    tiercrawl("extract", cluster.name, "--selector", "heading=h1")
    headings = {record["extracted"]["heading"] for record in exported()}
    assert headings == {"Lamps", "Arc light", "Mended"}

    tiercrawl("remove", cluster.name)
    tiercrawl("stats", cluster.name, status=2)


def test_a_rerun_exports_everything_and_a_restart_crawls_again(cluster, serve):
    site = serve({"/": html("Home", links=["/a"]), "/a": html("A", links=["/b"]), "/b": html("B")})
    arguments = {"url": site.url(), "depth": 1}
    first = cluster.finish(cluster.start("site", **arguments))
    again = cluster.finish(cluster.start("site", **arguments))
    assert (again.records, site.paths) == (first.records, ["/", "/a"])
    assert "other options" in cluster.finish(cluster.start("site", url=site.url("/a")), 2).stderr
    deeper = cluster.finish(cluster.start("site", url=site.url(), depth=2))
    assert (len(deeper.records), site.paths) == (3, ["/", "/a", "/b"])
    anew = cluster.finish(cluster.start("site", if_finished="restart", **arguments))
    assert (len(anew.records), site.paths[3:]) == (2, ["/", "/a"])


def test_the_python_api(cluster, serve, monkeypatch, tmp_path):
    monkeypatch.setenv("TIERCRAWL_HOME", str(tmp_path))
    site = serve({"/": html("Home", links=["/a"]), "/a": html("A")})
    with crawl(site.url(), store=cluster.url, job=cluster.name, rate="off") as job:
        assert [record["title"] for record in job] == ["Home", "A"]
    opened = open_job(cluster.name, store=cluster.url)
    assert (opened.status()["state"], len(list(opened.records()))) == ("finished", 2)
    with pytest.raises(UsageError, match="there is no job"):
        open_job("absent", store=cluster.url)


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
def test_a_wrong_url_is_explained_without_its_password(cluster, serve, wrong, status, message):
    worker = cluster.start("site", "-L", "DEBUG", url=serve({}).url(), store=wrong(cluster.url))
    assert message in cluster.finish(worker, status).stderr


def test_a_store_needs_a_name(cluster, serve):
    worker = cluster.start("site", url=serve({}).url(), job=None)
    assert "job=NAME" in cluster.finish(worker, 2).stderr
