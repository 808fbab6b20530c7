import shutil
import subprocess
from pathlib import Path
from urllib.parse import unquote

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.needs import need
from tests.nginx import nginx


@pytest.fixture
def docs():
    roots = sorted(Path("/usr/share/doc").glob("python3*/html/index.html"))
    with nginx(need(roots, "Python's documentation")[0].parent) as origin:
        yield origin


def test_every_page_that_wget_finds_comes_once(shell, docs):
    mirror = shell.folder / "mirror"
    wget = [need(shutil.which("wget"), "wget"), "-q", "-r", "-l", "inf", "-nH", "--no-proxy"]
    subprocess.run([*wget, "-P", mirror, f"{docs}/"], check=False)
    titles = {
        f"/{path.relative_to(mirror)}": " ".join(
            LexborHTMLParser(path.read_bytes()).css_first("title").text().split()
        )
        for path in mirror.rglob("*.html")
    }
    records = shell.crawl("site", url=f"{docs}/", concurrency=32).by_path
    records["/index.html"] = records.pop("/")

    assert len(titles) > 400
    assert {unquote(path): one["title"] for path, one in records.items() if one["title"]} == titles
    assert sum(one["tier"] == "http" for one in records.values()) >= 0.98 * len(records)
