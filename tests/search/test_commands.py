import json
import os
import shutil
import subprocess
import sys
import threading

from tests.crawling import path_of, wait_for
from tests.needs import need
from tests.search.jobs import page
from tests.sites import html, redirect

SHOP = {
    "/": html("Shop", links=["/old", "/desk", "/tokyo"]),
    "/old": redirect("/arc"),
    "/arc": html("Arc lamp", "<p>A brass floor lamp for the café, with C++ firmware.</p>"),
    "/desk": html("Desk lamp", "<p>A brass lamp with a floor switch.</p>"),
    "/tokyo": html("東京", "<p>東京タワーの照明です。</p>"),
}


def rows(run):
    return [json.loads(line) for line in run.stdout.splitlines()]


def found(shell, *words):
    return [path_of(row["url"]) for row in rows(shell.tiercrawl("search", "job", "--json", *words))]


def test_crawl_search_suggest_and_remove(shell, serve):
    site = serve(SHOP)
    shell.crawl("site", url=site.url(), content="markdown", tier="http")
    assert not list(shell.folder.glob("job/search*"))

    run = shell.tiercrawl("search", "job", "CAFE", "brass")
    assert "A **brass** floor lamp for the **café**" in run.stdout
    assert run.stdout.startswith(f"Arc lamp\n  {site.url('/old')}\n")
    assert not run.stderr
    assert (shell.folder / "job/search.sqlite").stat().st_mode & 0o077 == 0
    [row] = rows(shell.tiercrawl("search", "job", '"floor lamp"', "--json"))
    assert list(row) == ["url", "title", "snippet", "score", "highlights"]
    assert found(shell, "タワー") == ["/tokyo"]
    assert found(shell, 'c++ "with (', "-the") == ["/old"]
    nothing = shell.tiercrawl("search", "job", 'c++ "AND (')
    assert (nothing.stdout, nothing.stderr) == ("", "No page matches.\n")

    [nearest] = rows(shell.tiercrawl("related", "job", site.url("/arc"), "--json", "--limit", 1))
    assert nearest["url"] == site.url("/desk")
    assert "brass" in shell.tiercrawl("related", "job", site.url("/desk")).stdout
    assert "no record" in shell.tiercrawl("related", "job", site.url("/x"), status=2).stderr

    shell.tiercrawl("remove", "job")
    assert not (shell.folder / "job").exists()


def test_a_job_without_text_says_how_to_get_it(shell, serve):
    site = serve(SHOP)
    shell.crawl("site", url=site.url(), tier="http", extract__heading="h1")
    run = shell.tiercrawl("search", "job", "desk")
    assert site.url("/desk") in run.stdout
    assert "--content text" in run.stderr

    (shell.folder / "more.yaml").write_text("content: text")
    shell.tiercrawl("extract", "job", "--config", "more.yaml")
    run = shell.tiercrawl("search", "job", "switch")
    assert (site.url("/desk") in run.stdout, run.stderr) == (True, "")


def test_a_running_job(shell, serve):
    release = threading.Event()
    site = serve(SHOP | {"/desk": lambda hit: release.wait(100) and SHOP["/desk"]})
    crawl = shell.start_crawl("site", url=site.url(), content="text", tier="http")
    try:
        wait_for(lambda: "/arc" in site.paths)
        assert wait_for(lambda: found(shell, "brass")) == ["/old"]
    finally:
        release.set()
    assert shell.finish(crawl).status == 0
    assert sorted(found(shell, "brass")) == ["/desk", "/old"]


def test_searches_at_once_on_a_damaged_index(shell, job):
    job.put(*(page(f"/{number}", f"lamp number{number}") for number in range(1000)))
    (job.folder / "search.sqlite").write_text("damaged" * 100)
    command = ("crawler_project.cli", "search", "job", "--json", "number7")
    for process in [shell.start(*command) for _ in range(3)]:
        run = shell.finish(process)
        assert (run.status, run.stderr, len(rows(run))) == (0, "", 1)


def test_a_read_only_folder(shell, job):
    def search_without_writing(word):
        command = [sys.executable, "-m", "crawler_project.cli", "search", job.folder, word]
        if os.geteuid() == 0:  # Root writes anywhere, unless it gives that up.
            setpriv = need(shutil.which("setpriv"), "setpriv")
            command = [setpriv, "--bounding-set=-dac_override", "--inh-caps=-all", *command]
        before = {path: path.read_bytes() for path in job.folder.iterdir()}
        job.folder.chmod(0o500)
        run = subprocess.run(command, env=shell.env, capture_output=True, text=True, check=False)
        job.folder.chmod(0o700)
        assert {path: path.read_bytes() for path in job.folder.iterdir()} == before
        assert f"**{word}**" in run.stdout, run.stderr

    job.put(page("/", "lamp"))
    search_without_writing("lamp")
    job.search("lamp")
    search_without_writing("lamp")
    job.put(page("/new", "chair"))
    search_without_writing("chair")


def test_a_page_cannot_drive_the_terminal(shell, job):
    job.put(page("/", "lamp \x1b]0;x\x07 \x9b2J '); DROP TABLE words", title="\x1b[2J\rLamp"))
    output = shell.tiercrawl("search", "job", "lamp").stdout
    assert "DROP TABLE" in output
    assert output.replace("\n", "").isprintable()


def test_a_query_does_not_import_the_crawler(shell, job):
    job.put(page("/", "lamp"))
    shell.env["PYTHONPROFILEIMPORTTIME"] = "1"
    imports = shell.tiercrawl("search", "job", "lamp").stderr
    modules = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "sqlite3" in modules
    assert not modules & {"scrapy", "twisted", "pyarrow"}
    assert "sqlite3" not in shell.tiercrawl("--help").stderr
