import subprocess
import sys

from benchmarks.infer import tuning
from benchmarks.infer.things import Thing
from tests.needs import ROOT
from tests.sites import html, redirect

QUICK = ("--rate", "off")


def test_a_job_from_examples_runs_as_it_is(shell, serve):
    made = {f"/p/{n}": tuning.struck_prices(Thing(n, 0)) for n in range(8)}
    site = serve({path: markup for path, (markup, _) in made.items()} | {"/old": redirect("/p/0")})
    first = made["/p/0"][1]
    examples = ["--example", f"name={first['name']}", "--example", f"price={first['price']}"]
    run = shell.tiercrawl("infer", *map(site.url, ("/old", "/p/2", "/p/1")), *examples, *QUICK)
    assert all(made[f"/p/{n}"][1]["price"] in run.stderr for n in range(3))
    assert not list(shell.folder.glob("home/jobs/*"))
    (shell.folder / "job.yaml").write_text(run.stdout)
    assert len(shell.tiercrawl("run", "job.yaml", "-o", "out.jsonl").records) == 3
    crawl = shell.crawl("batch", config="job.yaml", url=" ".join(map(site.url, made)))
    for path, (_, truth) in made.items():
        assert crawl.by_path[path]["extracted"] == {name: truth[name] for name in ("name", "price")}


def test_a_listing_needs_no_example(shell, serve):
    def listing(number):
        cards = "".join(
            f'<div class="card"><h3><a href="/p/{n}">Lamp {n}</a></h3><b>£{n}.50</b></div>'
            for n in range(number * 5, number * 5 + 5)
        )
        return html("Lamps", cards + f'<a href="/{number + 1}">Next</a>' * (number < 2))

    site = serve({f"/{n}": listing(n) for n in range(3)})
    (shell.folder / "job.yaml").write_text(shell.tiercrawl("infer", site.url("/0"), *QUICK).stdout)
    records = shell.tiercrawl("run", "job.yaml", "-o", "out.jsonl").records
    assert [record["extracted"]["price"] for record in records] == [n + 0.5 for n in range(15)]
    assert records[7]["extracted"]["link"] == site.url("/p/7")
    assert not [path for path in site.paths if path.startswith("/p/")]


def test_samples_come_through_the_tiers(shell, serve):
    def app(hit):
        markup = f"<h1>Lamp</h1><p>{'A good lamp. ' * 30}</p><b class=price>£{hit.path[1:]}</b>"
        script = f"document.getElementById('root').innerHTML = '{markup}'"
        return f'<!doctype html><div id="root"></div><script>{script}</script>'

    site = serve({"*": app})
    run = shell.tiercrawl("infer", site.url("/11"), site.url("/22"), "-e", "price=£11", *QUICK)
    assert ".price" in run.stdout
    assert "£22" in run.stderr


def test_errors_print_no_job(shell, serve):
    site = serve({"/": html("Arc lamp")})
    absent = shell.tiercrawl("infer", site.url(), "-e", "name=Ark lamp", *QUICK, status=2)
    assert 'the nearest text is "Arc lamp"' in absent.stderr
    gone = shell.tiercrawl("infer", site.url(), site.url("/gone"), *QUICK, status=1)
    assert "/gone could not be fetched" in gone.stderr
    assert absent.stdout == gone.stdout == ""
    assert "NAME=VALUE" in shell.tiercrawl("infer", site.url(), "-e", "name=", status=2).stderr


def test_help_imports_no_crawler():
    command = [sys.executable, "-X", "importtime", "-m", "crawler_project.cli", "infer", "--help"]
    imports = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stderr
    assert not any(name in imports for name in ("scrapy", "selectolax", "pydantic", "yaml"))
