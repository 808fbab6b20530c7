"""Scrapy's commands for debugging show the page that the crawl sees, and keep no job."""

import tomllib

import pytest

from tests.crawling import ROOT
from tests.shop import SHELL

SPIDER = '''
import scrapy

class Prices(scrapy.Spider):
    name = "prices"

    def parse(self, response):
        """
        @url {url}
        @returns items 1 1
        """
        for price in response.css("p.price::text").getall():
            yield {{"price": price.upper()}}
'''
SETTINGS = """
SPIDER_MODULES = ["prices"]
ADDONS = {"tiercrawl.Addon": 0}
DOWNLOAD_DELAY = 0
JOBDIR = "job"
TIERCRAWL_OUTPUT = "prices.jsonl"
LOG_LEVEL = "WARNING"
"""


@pytest.mark.parametrize(
    ("words", "shown"),
    [
        (["shell", "URL", "-c", "response.css('p.price::text').get()"], "nine euros"),
        (["fetch", "URL"], '<p class="price">nine euros'),
        (["parse", "--spider", "prices", "--nocolour", "URL"], "NINE EUROS"),
        (["check"], "OK"),
    ],
)
def test_a_command_gets_the_rendered_page(shell, serve, words, shown):
    body = "<p class=price>nine euros, as of this morning's list of prices</p>"
    url = serve({"/": SHELL.format(title="Lamp", body=body)}).url("/")
    (shell.folder / "prices.py").write_text(SPIDER.format(url=url))
    (shell.folder / "theirs.py").write_text(SETTINGS)
    shell.env["SCRAPY_SETTINGS_MODULE"] = "theirs"

    run = shell.finish(shell.start("scrapy", *(url if word == "URL" else word for word in words)))

    assert run.status == 0, run.stderr
    assert shown in run.stdout + run.stderr
    assert "crawler_project" not in run.stderr
    assert not list(shell.folder.rglob("job.sqlite"))
    assert not list(shell.folder.glob("*.jsonl"))


@pytest.mark.parametrize("is_first_on_path", [False, True])
def test_a_project_with_our_packages_name_is_told_so(shell, is_first_on_path):
    (theirs := shell.folder / "project" / "crawler_project").mkdir(parents=True)
    for name in ("__init__.py", "settings.py"):
        (theirs / name).touch()
    (theirs.parent / "scrapy.cfg").write_text("[settings]\ndefault = crawler_project.settings\n")
    # An editable install has the entry points of the day when it was made.
    points = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["entry-points"]
    (info := shell.folder / "current-0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: tiercrawl\nVersion: 0\n")
    command = points["scrapy.commands"]["crawl"]
    (info / "entry_points.txt").write_text(f"[scrapy.commands]\ncrawl = {command}\n")
    path = [theirs.parent] * is_first_on_path + [ROOT, shell.folder]
    shell.env["PYTHONPATH"] = ":".join(map(str, path))
    shell.env.pop("SCRAPY_SETTINGS_MODULE")

    run = shell.finish(shell.start("scrapy", "list", cwd=theirs.parent))

    assert run.status == 1
    assert f"{theirs} has the same name as tiercrawl's package" in run.stderr.splitlines()[-1]
