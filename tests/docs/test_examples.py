import csv
import shutil

import pytest

from crawler_project.demo.site import serving
from tests.crawling import lines_of
from tests.needs import ROOT


@pytest.fixture
def run_example(shell):
    def run(name):
        shutil.copy(ROOT / "examples" / name, shell.folder)
        return shell.tiercrawl("run", name, "--rate", "off", "--job-dir", "job")

    with serving() as origin:
        shell.env["SITE"] = origin
        yield run


def test_shop_and_mending_a_selector_without_a_request(shell, run_example):
    run_example("shop.yaml")
    with (shell.folder / "lamps.csv").open(encoding="utf-8-sig") as file:
        rows = {row["code"]: row for row in csv.DictReader(file)}
    assert len(rows) == 4
    expected = {"name": "Studio floodlight", "price": "1299.0", "price_currency": "EUR"}
    assert rows["L-004"].items() >= (expected | {"watts": "300", "maker": "Lumen Works"}).items()

    (shell.folder / "mended.yaml").write_text("extract: {blurb: .blurb}\noutput: blurbs.jsonl")
    assert "blurb: 100%" in shell.tiercrawl("extract", "job", "--config", "mended.yaml").stderr
    blurbs = [record["extracted"] for record in lines_of(shell.folder / "blurbs.jsonl")]
    assert {"blurb": "Green glass, a brass stem and a pull chain."} in blurbs
    shell.tiercrawl("resume", "job")
    assert "Green glass" in (shell.folder / "lamps.csv").read_text()


def test_documentation(shell, run_example):
    run_example("documentation.yaml")
    [guide] = (shell.folder / "documentation").rglob("guide*.md")
    assert "## Colour" in guide.read_text()


def test_sitemap(shell, run_example):
    run_example("sitemap.yaml")
    sitemap = (shell.folder / "sitemap.xml").read_text()
    assert f"<loc>{shell.env['SITE']}/lamps/4</loc>" in sitemap
    assert "/sale" not in sitemap
    assert f"  {shell.env['SITE']}/guide\n" in (shell.folder / "outline.txt").read_text()
