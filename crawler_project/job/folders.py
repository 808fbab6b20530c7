"""Where jobs and the tier memory live."""

import contextlib
import hashlib
import os
import re
import secrets
import time
from pathlib import Path
from urllib.parse import quote

import platformdirs

from crawler_project.errors import UsageError

STORE_FILE = "job.sqlite"
STORE_LOCK = "job.lock"
STDIN_COPY = "stdin.txt"
INDEX_FILE = "search.sqlite"
INDEX_LOCK = "search.lock"


def home() -> Path:
    """The folder for jobs that were given none, and for the tier memory."""
    chosen = os.environ.get("TIERCRAWL_HOME")
    return Path(chosen).expanduser() if chosen else platformdirs.user_data_path("tiercrawl")


def new_job_folder(name: str) -> Path:
    stem = re.sub(r"[^\w-]+", "-", name).strip("-")[:40] or "job"
    return home() / "jobs" / f"{stem}-{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"


def scrapyd_job_folder(project: str, spider: str, jobid: str) -> Path:
    """For a scrapyd without ``jobs_dir``, so that a ``jobid`` resumes there too."""
    names = (re.sub(r"^\.", "%2E", quote(name, safe="")) for name in (project, spider, jobid))
    return home().joinpath("scrapyd", *names)


def register(folder: Path) -> None:
    """Let a job outside the home folder be found by its id. The job runs even if this fails."""
    with contextlib.suppress(OSError):
        if folder.parent.resolve() != (home() / "jobs").resolve():
            _pointer(folder).parent.mkdir(parents=True, exist_ok=True)
            _pointer(folder).write_bytes(bytes(folder.resolve()))


def forget(folder: Path) -> None:
    """Remove what a job has besides its store, and its folder if that leaves it empty."""
    remove_index(folder)
    for path in (_pointer(folder), folder / STDIN_COPY, folder / INDEX_LOCK):
        path.unlink(missing_ok=True)
    with contextlib.suppress(OSError):
        folder.rmdir()


def remove_index(folder: Path) -> None:
    for name in (INDEX_FILE, f"{INDEX_FILE}-journal"):
        (folder / name).unlink(missing_ok=True)


def known_jobs() -> list[Path]:
    """The folders of this machine's jobs, with the least recently written first."""
    folders = set(home().glob("jobs/*"))
    folders |= {Path(os.fsdecode(path.read_bytes())) for path in home().glob("elsewhere/*")}
    stores = [folder / STORE_FILE for folder in folders if os.path.isfile(folder / STORE_FILE)]  # noqa: PTH113
    return [store.parent for store in sorted(stores, key=lambda store: store.stat().st_mtime)]


def locate(job: str | os.PathLike[str]) -> Path:
    """The folder of the job with this id, or this folder."""
    folder = Path(job).expanduser()
    if (folder / STORE_FILE).is_file():
        return folder.absolute()
    named = [known for known in known_jobs() if known.name == str(job)]
    if len(named) > 1:
        raise UsageError(f"several jobs are called {job}; give one of {', '.join(map(str, named))}")
    if not named:
        raise UsageError(f"there is no job {job}; `tiercrawl status` lists them")
    return named[0]


def _pointer(folder: Path) -> Path:
    return home() / "elsewhere" / hashlib.sha256(bytes(folder.resolve())).hexdigest()[:16]
