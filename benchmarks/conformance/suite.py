"""Gets Scrapy's tests and what they need, through pip, into the user's cache folder."""

import subprocess
import sys
import tarfile
from importlib.metadata import version
from pathlib import Path

import platformdirs
from filelock import FileLock

SCRAPY = version("scrapy")
CACHE = platformdirs.user_cache_path("tiercrawl") / f"conformance-{SCRAPY}-{sys.version_info[1]}"
PACKAGES = CACHE / "packages"
MITMDUMP = CACHE / "mitmproxy" / "bin" / "mitmdump"

_HANDLER = "test_downloader_handler_twisted_http11.py"
TESTS = [
    "test_closespider.py",
    "test_core_scraper.py",
    "test_crawl.py",
    f"{_HANDLER}::TestHttpWithCrawler",
    f"{_HANDLER}::TestHttpsWithCrawler",
    f"{_HANDLER}::TestMitmProxy",
    "test_downloadermiddleware_redirect.py",
    "test_downloaderslotssettings.py",
    "test_engine.py",
    "test_engine_close_spider.py",
    "test_engine_download.py",
    "test_engine_loop.py",
    "test_engine_stop_download_bytes.py",
    "test_engine_stop_download_headers.py",
    "test_feedexport.py",
    "test_feedexport_batch.py",
    "test_feedexport_postprocess.py",
    "test_pipeline_crawl.py",
    "test_pipeline_files.py",
    "test_pipeline_images.py",
    "test_pipeline_media.py",
    "test_pipelines.py",
    "test_request_attribute_binding.py",
    "test_request_cb_kwargs.py",
    "test_request_left.py",
    "test_scheduler.py",
    "test_scheduler_base.py",
    "test_signals.py",
    "test_spider_start.py",
    "test_spidermiddleware_httperror.py",
    "test_spidermiddleware_output_chain.py",
    "test_spidermiddleware_process_start.py",
]

# Installed without their dependencies, so that none hides a version which tiercrawl pins.
_NEEDS = ["decorator", "pillow", "pyasynchat", "pyasyncore", "pyftpdlib", "pytest-twisted"]


def fetch() -> None:
    CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(CACHE / "lock"):
        if (CACHE / "complete").exists():
            return
        _pip("download", "--no-deps", "--no-binary=scrapy", f"--dest={CACHE}", f"scrapy=={SCRAPY}")
        _pip("install", "--no-deps", "--upgrade", f"--target={PACKAGES}", *_NEEDS)
        subprocess.run(
            [sys.executable, "-m", "venv", "--without-pip", MITMDUMP.parents[1]], check=True
        )
        _pip(f"--python={MITMDUMP.parents[1]}", "install", "mitmproxy")
        (CACHE / "complete").touch()


def unpack(folder: Path) -> Path:
    """A copy for one run, since the tests write into it. Scrapy itself is the installed one."""
    root = f"scrapy-{SCRAPY}"
    wanted = tuple(f"{root}/{name}" for name in ("tests/", "conftest.py", "pyproject.toml"))
    with tarfile.open(CACHE / f"{root}.tar.gz") as archive:
        members = [member for member in archive if member.name.startswith(wanted)]
        archive.extractall(folder, members, filter="data")
    return folder / root


def _pip(*arguments: str) -> None:
    quiet = ["-qq", "--disable-pip-version-check"]
    subprocess.run([sys.executable, "-m", "pip", *quiet, *arguments], check=True)
