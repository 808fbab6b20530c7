"""Builds the sites' scripts with npm and esbuild, on first use and after a change."""

import hashlib
import json
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from benchmarks.mixed.errors import BenchmarkError

FOLDER = Path(__file__).parent
DIST = FOLDER / "dist"
ASSETS = DIST / "assets"


def build() -> None:
    manifest = FOLDER / "package.json"
    sources = sorted(path for path in (FOLDER / "client").rglob("*") if path.is_file())
    digest = hashlib.sha256(b"".join(map(Path.read_bytes, [manifest, *sources]))).hexdigest()
    stamp = DIST / "stamp"
    if stamp.exists() and stamp.read_text() == digest:
        return
    shutil.rmtree(DIST, ignore_errors=True)
    _run("npm", "install", "--ignore-scripts", "--no-audit", "--no-fund")
    _run("node", "client/build.mjs")
    stamp.write_text(digest)


def prerender(framework: str, pages: Sequence[Mapping[str, object]]) -> list[str]:
    """The HTML that the framework's own server renderer gives for each set of props."""
    rendered: list[str] = json.loads(
        _run("node", "dist/prerender.cjs", stdin=json.dumps([framework, pages]))
    )
    return rendered


def _run(*command: str, stdin: str = "") -> str:
    if not shutil.which(command[0]):
        raise BenchmarkError(f"{command[0]} is not on PATH; install Node.js 20 or later")
    done = subprocess.run(
        command, cwd=FOLDER, input=stdin, capture_output=True, encoding="utf-8", timeout=600
    )
    if done.returncode:
        raise BenchmarkError(f"`{' '.join(command)}` failed:\n{done.stderr}")
    return done.stdout
