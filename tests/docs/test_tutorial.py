"""The tutorial's commands, run in its order. Each must print what the page shows after it."""

import re
import subprocess
import sys

from tests.needs import ROOT

PAGE = (ROOT / "docs/tutorial.md").read_text()
# Logs are text on the reader's terminal, and would be JSON in a pipe.
AS_INSTALLED = f"""
python() {{ "{sys.executable}" "$@"; }}
tiercrawl() {{
    [ "$1" = run ] && set -- "$@" --log-format text
    python -m crawler_project.cli "$@"
}}
"""


def assert_shown(printed, shown):
    """An ellipsis stands for any text, and a CSV file's rows come in any order."""
    lines, expected = printed.splitlines(), shown.splitlines()
    if shown.startswith("name,"):
        lines[1:] = sorted(lines[1:])
    assert len(lines) == len(expected), printed
    for line, pattern in zip(lines, expected, strict=True):
        assert re.fullmatch(".*".join(map(re.escape, pattern.split("…"))), line), printed


def test_each_command_prints_what_is_shown(shell):
    steps = re.findall(r"```sh\n([^`]*)```\n\n```text\n([^`]*)```", PAGE)
    # The one other block is the install, which test_install.py covers.
    assert len(steps) == PAGE.count("```sh") - 1
    (serve, address), *steps = steps

    server = shell.start("crawler_project.cli", *serve.replace("8000", "0").split()[1:])
    served = server.stdout.readline()
    port = re.search(r":(\d+)/", served)[1]
    assert_shown(served, address.replace("8000", port))

    for command, shown in steps:
        run = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", AS_INSTALLED + command.replace("8000", port)],
            cwd=shell.folder,
            env=shell.env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8-sig",
        )
        assert run.returncode == 0, run.stdout
        assert_shown(run.stdout, shown.replace("8000", port))
