"""The commands in the README and the docs, run against the demo site."""

import re
import subprocess
from pathlib import Path

import openpyxl
import pytest

from crawler_project.demo.site import serving
from tests.needs import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# The tutorial's commands have a test of their own, which checks their output too.
TUTORIAL = ROOT / "docs/tutorial.md"
# These set a machine up, never end, or need servers that their own tests start.
ELSEWHERE = re.compile(
    r"(?m)^(make|git|pip|python -m benchmarks)\b|scrapyd|curl|docker|store[= ]|--watch|pytest"
)
# The tiers have tests of their own, and Chromium would start for every crawl.
UNTHROTTLED = """
scrapy() {{ {python_m} scrapy "$@" -a rate=off -a tier=http; }}
tiercrawl() {{
    case $1 in
        batch|crawl|run) set -- "$@" --rate off --tier http;;
        scrape|probe|resume|refresh|infer) set -- "$@" --rate off;;
    esac
    {python_m} crawler_project.cli "$@"
}}
"""


def commands_of(page):
    blocks = [] if page == TUTORIAL else re.findall(r"(?s)```sh\n(.*?)```", page.read_text())
    return [block for block in blocks if not ELSEWHERE.search(block)]


def prepare(folder, origin):
    urls = [f"{origin}/lamps/1", f"{origin}/lamps/2"]
    for name in ("urls.txt", "list.txt", "all.txt"):
        (folder / name).write_text("\n".join(urls))
    book = openpyxl.Workbook()
    for row in ["Website", *urls]:
        book.active.append([row])
    book.save(folder / "shops.xlsx")
    (folder / "cookies.txt").write_text("127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\t1\n")
    job = re.search(r"(?s)# job.yaml\n(.*?)```", (ROOT / "docs/job-files.md").read_text())[1]
    (folder / "job.yaml").write_text(job.replace("https://example.com", origin))


@pytest.mark.parametrize("page", list(filter(commands_of, PAGES)), ids=lambda page: page.name)
def test_the_commands_run(shell, page):
    with serving() as origin, shell.python_m() as python_m:
        prepare(shell.folder, origin)
        script = "\n".join(commands_of(page)).replace("https://example.com", origin)
        assert "https://" not in script
        functions = UNTHROTTLED.format(python_m=python_m)
        command = ["bash", "-euo", "pipefail", "-c", f"{functions}set -x\n{script}"]
        run = subprocess.run(
            command, cwd=shell.folder, env=shell.env, capture_output=True, text=True, input=""
        )
    assert run.returncode == 0, run.stderr[-3000:]
    assert "Traceback" not in run.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`.*?`", "", page.read_text())
    for path, section in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = Path(page.parent, path) if path else page
        assert target.exists(), path
        if section:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
            assert section in [re.sub(r"[^\w -]", "", one).replace(" ", "-") for one in headings]
