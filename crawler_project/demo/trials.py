"""Try the crawler on the demo site, each time in a process of its own."""

import json
import os
import subprocess
import sys
import tempfile

from crawler_project.demo.site import serving
from crawler_project.job.folders import home
from crawler_project.tiers.tier import Tier


def run_command(*arguments: str) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-m", "crawler_project.cli", *arguments]
    # The site is on loopback, which a proxy would not reach.
    environment = os.environ | {"no_proxy": "127.0.0.1"}
    return subprocess.run(command, capture_output=True, text=True, env=environment, check=False)


def tier_problem(tier: Tier) -> str | None:
    """Why the tier does not give a page that needs it, or ``None``."""
    path, words = ("/guide", "lumens") if tier is Tier.HTTP else ("/offers", "paper lanterns")
    with serving() as origin:
        run = run_command(
            *("scrape", origin + path, "--force-tier", tier, "--content", "text", "--rate", "off"),
            *("--log-format", "text", "-a", "http.attempts=1", "-a", "router.memory=false"),
        )
    if run.returncode:
        return run.stderr.strip().rpartition(f"{path}: ")[2] or f"exit status {run.returncode}"
    return None if words in json.loads(run.stdout)["text"] else "the page came out incomplete"


def home_problem() -> str | None:
    try:
        home().mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=home()).close()
    except OSError as error:
        return f"{error.strerror}; set TIERCRAWL_HOME to a folder that you can write to"
    return None
