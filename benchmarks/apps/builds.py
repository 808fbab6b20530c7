"""Installs and builds an app on first use, in a cache that every checkout shares."""

import fcntl
import hashlib
import json
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from platformdirs import user_cache_path

from benchmarks.apps.app import App
from benchmarks.mixed.errors import BenchmarkError

CACHE = Path(os.environ.get("TIERCRAWL_APPS_CACHE") or user_cache_path("tiercrawl-apps")).resolve()


def build(app: App) -> Path:
    """The app's folder. Its name has a digest of the inputs, so a changed app is built anew."""
    commands = list(_commands(app))
    inputs = json.dumps([app.npm, app.pypi, app.debian, app.files, app.build])
    folder = CACHE / f"{app.name}-{hashlib.sha256(inputs.encode()).hexdigest()[:12]}"
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / f"{app.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / ".built").exists():
            shutil.rmtree(folder, ignore_errors=True)
            for name, content in app.files.items():
                path = folder / name
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(content if isinstance(content, str) else json.dumps(content))
            for command in commands:
                _run(command, folder)
            (folder / ".built").touch()
    return folder


def _commands(app: App) -> Iterator[str]:
    if app.npm:
        flags = "--prefix . --ignore-scripts --legacy-peer-deps --no-audit --no-fund"
        yield f"npm install {flags} {app.npm}"
    if app.pypi:
        python = shlex.quote(sys.executable)
        yield f"{python} -m venv --without-pip venv"
        yield f"{python} -m pip --python venv/bin/python install --no-compile {app.pypi}"
    if app.debian:
        yield f"apt-get download {app.debian}"
        yield 'for package in *.deb; do dpkg --extract "$package" debian; done'
    if app.build:
        yield app.build


def _run(command: str, folder: Path) -> None:
    done = subprocess.run(
        command, shell=True, cwd=folder, capture_output=True, text=True, errors="replace"
    )
    if done.returncode:
        raise BenchmarkError(f"`{command}` failed:\n{(done.stdout + done.stderr)[-2000:]}")
