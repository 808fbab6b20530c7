import re
import shutil
import subprocess
import sys

import pytest

from tests.crawling import lines_of
from tests.needs import ROOT
from tests.sites import html

_PAGE = (ROOT / "docs/deployment.md").read_text()
UNIT = re.search(r"(?s)```ini\n(# /etc/systemd.*?)```", _PAGE)[1]


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="this system has no systemd")
def test_systemd_accepts_the_unit(tmp_path):
    unit = tmp_path / "tiercrawl@lamps.service"
    unit.write_text(UNIT.replace("/opt/tiercrawl/bin/tiercrawl", sys.executable))
    check = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert check.returncode == 0
    assert "tiercrawl" not in check.stderr


def test_the_units_command_runs_a_job(shell, serve):
    (shell.folder / "lamps.yaml").write_text(f"seeds: [{serve({'/': html('home')}).url()}]")
    command = re.search(r"ExecStart=\S+ (.*)", UNIT)[1]
    shell.tiercrawl(
        *command.replace("/etc/tiercrawl", ".").replace("%S", ".").replace("%i", "lamps").split()
    )
    assert len(lines_of(shell.folder / "tiercrawl/lamps.jsonl")) == 1
