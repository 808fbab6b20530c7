"""Options from Scrapy's own settings of the same meaning, and from ``TIERCRAWL_*`` settings."""

import os
from collections.abc import Callable, Iterator
from typing import Any

from scrapy.settings import BaseSettings

from crawler_project.job.options.keys import SHORT_KEYS, GivenOption, long_key
from crawler_project.job.options.model import JobOptions
from crawler_project.job.readers.arguments import from_value

_SAME_MEANING: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "USER_AGENT": ("http.user_agent", lambda agent: agent or None),
    "DEPTH_LIMIT": ("depth", lambda limit: int(limit) or None),
    "DOWNLOAD_DELAY": ("rate", lambda delay: f"{1 / float(delay):.15f}" if float(delay) else "off"),
    "CONCURRENT_REQUESTS": ("politeness.global_concurrent", lambda most: int(most) or 10_000),
    "CONCURRENT_REQUESTS_PER_DOMAIN": ("concurrency", str),
    "ROBOTSTXT_OBEY": ("politeness.obey_robots", str),
    "DOWNLOAD_TIMEOUT": ("http.timeout", str),
    "DOWNLOAD_VERIFY_CERTIFICATES": ("http.verify_tls", str),
    "DOWNLOAD_MAXSIZE": ("limits.body_size", lambda size: int(size) or 2**62),
    "REDIRECT_MAX_TIMES": ("limits.redirects", str),
    "URLLENGTH_LIMIT": ("limits.url_length", lambda limit: int(limit) or 2**62),
    "RETRY_TIMES": ("http.attempts", lambda times: max(0, int(times)) + 1),
    "RETRY_ENABLED": ("http.attempts", lambda on: 1 if str(on).lower() in ("0", "false") else None),
}
_PROGRAMS = {
    "TIERCRAWL_CHROMIUM": "browsers.chromium_path",
    "TIERCRAWL_LIGHTPANDA": "browsers.lightpanda_path",
}


def from_settings(settings: BaseSettings) -> Iterator[GivenOption]:
    for name, (key, convert) in _SAME_MEANING.items():
        # Priority 0 is Scrapy's default, which nobody chose.
        if settings.getpriority(name):
            try:
                value = convert(settings[name])
            except (TypeError, ValueError):
                value = settings[name]  # The model says what is wrong with it.
            if value is not None:
                yield GivenOption(long_key(key), value, f"setting {name}")
    own = {f"TIERCRAWL_{key.upper()}": key for key in (*JobOptions.model_fields, *SHORT_KEYS)}
    for name, key in (own | _PROGRAMS).items():
        value = settings.get(name, os.environ.get(name) if name in _PROGRAMS else None)
        if value != "":
            yield from from_value(key, value, f"setting {name}")
