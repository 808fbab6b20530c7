"""Where jobs and the tier memory live."""

import os
import re
import secrets
import time
from pathlib import Path

import platformdirs


def home() -> Path:
    chosen = os.environ.get("TIERCRAWL_HOME")
    return Path(chosen).expanduser() if chosen else platformdirs.user_data_path("tiercrawl")


def new_job_folder(name: str) -> Path:
    stem = re.sub(r"[^\w-]+", "-", name).strip("-")[:40] or "job"
    return home() / "jobs" / f"{stem}-{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"
