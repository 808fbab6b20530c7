"""What a killed export leaves is removed, and what a running one writes is not."""

import subprocess
import sys

from crawler_project.exporters.files.file import OwnedFile
from tests.needs import ROOT

EXPORT = """
import pathlib, sys
from crawler_project.exporters.files.file import OwnedFile
output = OwnedFile(pathlib.Path(sys.argv[1]), None, None, overwrite=True)
print(output.draft().name, flush=True)
input()
"""


def test_a_draft_lasts_as_long_as_its_writer(tmp_path):
    others = {tmp_path / ".film.mp4.part", tmp_path / ".film.mp4.9999999.part"}
    for path in (*others, tmp_path / ".b.csv.9999999.part"):
        path.touch()
    command = [sys.executable, "-c", EXPORT, tmp_path / "a.csv"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=ROOT, text=True, **pipes) as export:
        draft = tmp_path / export.stdout.readline().strip()
        OwnedFile(tmp_path / "a.csv", None, None, overwrite=True)
        assert draft.exists()
        export.kill()
    OwnedFile(tmp_path / "b.csv", None, None, overwrite=True)
    assert set(tmp_path.iterdir()) == others
