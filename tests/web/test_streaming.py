"""Each reader runs in a process of its own, so that what C libraries allocate counts too."""

import gzip
import subprocess
import sys

import pytest

from tests.needs import ROOT

PROGRAM = """
import io, sys, pathlib, psutil
from crawler_project.web.lists import read_list
from crawler_project.web.sitemaps.reader import read_sitemap
from crawler_project.web.text_files import open_text

open_text(io.BytesIO(b"https://site.test/"))  # The decoder's tables are loaded once, for any size.
path, process = pathlib.Path(sys.argv[1]), psutil.Process()
before = peak = process.memory_info().rss
for count, _ in enumerate({reader}, 1):
    if count % 1000 == 1:
        peak = max(peak, process.memory_info().rss)
print(count, (peak - before) // 2**20)
"""


def count_and_megabytes(reader, path):
    command = [sys.executable, "-c", PROGRAM.format(reader=reader), path]
    return map(int, subprocess.check_output(command, cwd=ROOT).split())


def test_a_long_list_takes_under_20_bytes_a_line(tmp_path):
    with (tmp_path / "list").open("w") as file:
        file.writelines(f"https://site.test/{number}\n" for number in range(200_000))
    count, megabytes = count_and_megabytes("read_list(path)", tmp_path / "list")
    assert count == 200_000
    assert megabytes < 3


@pytest.mark.parametrize(("junk", "entries"), [(0, 100_000), (500_000, 1000)])
def test_a_huge_sitemap(tmp_path, junk, entries):
    entry = b"<url><loc>https://site.test/%s</loc></url>" % (b"a" * 500)
    body = b"<urlset>" + b"<x/>" * junk + entry * entries + b"</urlset>"
    (tmp_path / "map").write_bytes(gzip.compress(body, 1))
    reader = "read_sitemap(path.read_bytes(), 'https://site.test/', max_bytes=2**28)"
    count, megabytes = count_and_megabytes(reader, tmp_path / "map")
    assert count == entries
    assert megabytes < 20
