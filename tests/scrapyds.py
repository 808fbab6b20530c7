"""A real scrapyd on loopback, and eggs for it."""

import json
import shutil
import subprocess
import sys
import sysconfig
import urllib.error
import urllib.request
import venv
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlencode

import psutil

from tests.crawling import Shell, wait_for
from tests.needs import ROOT, need
from tests.ports import free_port, is_listening

PROJECT = "tiercrawl"

_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def fetch(url, form=None):
    """The body, or ``None`` for a 404."""
    try:
        with _DIRECT.open(url, form and urlencode(form, doseq=True).encode(), 120) as reply:
            return reply.read().decode()
    except urllib.error.HTTPError as error:
        with error:
            if error.code != 404:
                raise
    return None


def checkout(folder):
    """A copy to deploy from, since building an egg leaves files behind."""
    ignore = shutil.ignore_patterns("__pycache__")
    for package in ("crawler_project", "tiercrawl"):
        shutil.copytree(ROOT / package, folder / package, ignore=ignore)
    for name in ("pyproject.toml", "setup.py", "scrapy.cfg", "README.md"):
        shutil.copy(ROOT / name, folder)
    return folder


def python_without_tiercrawl(folder):
    """An interpreter that has every package of this one but ours."""
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
    for entry in Path(sysconfig.get_path("purelib")).iterdir():
        if "tiercrawl" not in entry.name and entry.name != "crawler_project":
            (packages / entry.name).symlink_to(entry)
    return folder / "bin" / "python"


class Scrapyd:
    def __init__(self, folder, port, env):
        self.folder = folder
        self.url = f"http://127.0.0.1:{port}/"
        self._env = env

    def deploy(self, source):
        """``scrapyd-deploy`` in a ``checkout``, whose own target is pointed at this node."""
        target = (ROOT / "scrapy.cfg").read_text().replace("http://localhost:6800/", self.url)
        (source / "scrapy.cfg").write_text(target)
        command = [sys.executable, "-m", "scrapyd_client.deploy"]
        done = subprocess.run(command, cwd=source, env=self._env, capture_output=True, text=True)
        assert '"status": "ok"' in done.stdout, done.stdout + done.stderr
        return json.loads(done.stdout)

    def call(self, service, **form):
        answer = json.loads(fetch(f"{self.url}{service}.json", {"project": PROJECT} | form))
        assert answer["status"] == "ok", answer
        return answer

    def schedule(self, jobid, spider="site", **arguments):
        """Unthrottled unless ``rate`` is given. ``http__timeout`` stands for ``http.timeout``."""
        form = {name.replace("__", "."): value for name, value in arguments.items()}
        self.call("schedule", spider=spider, jobid=jobid, **{"rate": "off"} | form)

    def jobs(self, state, jobid):
        """The runs of a job that are ``pending``, ``running`` or ``finished``."""
        listed = json.loads(fetch(f"{self.url}listjobs.json?project={PROJECT}"))
        return [job for job in listed[state] if job["id"] == jobid]

    def wait_until_finished(self, jobid, runs=1):
        wait_for(lambda: len(self.jobs("finished", jobid)) >= runs, 120)

    def items(self, jobid, spider="site"):
        text = fetch(f"{self.url}items/{PROJECT}/{spider}/{jobid}.jl") or ""
        return [json.loads(line) for line in text.split("\n")[:-1]]

    def log(self, jobid, spider="site"):
        return fetch(f"{self.url}logs/{PROJECT}/{spider}/{jobid}.log")

    def live(self, jobid, name, spider="site"):
        return fetch(f"{self.url}logs/{PROJECT}/{spider}.live/{jobid}/{name}")

    def progress(self, jobid, spider="site"):
        return json.loads(self.live(jobid, "progress.json", spider) or "{}")


@contextmanager
def scrapyd(folder, *, python=sys.executable, **config):
    """A node with a folder and a ``TIERCRAWL_HOME`` of its own. ``config`` is for scrapyd.conf."""
    need(find_spec("scrapyd") and find_spec("scrapyd_client"), "the scrapyd extra")
    folder.mkdir(parents=True, exist_ok=True)
    port = free_port()
    usual = {"items_dir": "items", "jobs_dir": "jobs", "poll_interval": 0.1, "max_proc": 4}
    lines = (f"{key} = {value}\n" for key, value in (usual | config | {"http_port": port}).items())
    (folder / "scrapyd.conf").write_text("[scrapyd]\n" + "".join(lines))
    env = Shell(folder).env
    del env["PYTHONPATH"], env["SCRAPY_SETTINGS_MODULE"]
    command = [python, "-m", "scrapyd", "--pidfile=", "--logfile=scrapyd.log"]
    with subprocess.Popen(command, cwd=folder, env=env, stderr=subprocess.DEVNULL) as server:
        try:
            wait_for(lambda: is_listening(port) or server.poll() is not None)
            assert server.poll() is None, "scrapyd did not start"
            yield Scrapyd(folder, port, env)
        finally:
            with suppress(psutil.NoSuchProcess):
                for process in psutil.Process(server.pid).children():
                    with suppress(psutil.NoSuchProcess):
                        process.kill()
            server.kill()
