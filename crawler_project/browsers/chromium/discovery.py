"""Find a Chromium or Chrome that runs."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

_INSTALLED = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
_PLAYWRIGHT_BUILDS = (
    "chromium-*/chrome-linux*/chrome",
    "chromium-*/chrome-mac*/*.app/Contents/MacOS/*",
    "chromium_headless_shell-*/*/*headless?shell",
)
_VERSION_SECONDS = 30


def find_chromium(path: str | None = None) -> str | None:
    """The executable at ``path``, or else the first of the system's and Playwright's that runs."""
    if path:
        return shutil.which(Path(path).expanduser().as_posix())
    return next((found for found, problem in tried_executables() if not problem), None)


def tried_executables() -> Iterator[tuple[str, str | None]]:
    """Each candidate with why it does not run, up to the first that does."""
    for executable in _candidates():
        yield executable, (problem := _problem_of(executable))
        if not problem:
            return


def _candidates() -> Iterator[str]:
    yield from filter(None, map(shutil.which, _INSTALLED))
    caches = "~/Library/Caches" if sys.platform == "darwin" else os.getenv("XDG_CACHE_HOME")
    folder = os.getenv("PLAYWRIGHT_BROWSERS_PATH") or f"{caches or '~/.cache'}/ms-playwright"
    for pattern in _PLAYWRIGHT_BUILDS:
        yield from map(str, sorted(Path(folder).expanduser().glob(pattern), reverse=True))


@cache
def _problem_of(executable: str) -> str | None:
    """Ubuntu's ``chromium-browser``, for one, may be only a script that asks for a snap."""
    try:
        run = subprocess.run(
            [executable, "--version"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=_VERSION_SECONDS,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    if not run.returncode:
        return None
    return " ".join((run.stderr or run.stdout).split())[:200] or f"exit status {run.returncode}"
