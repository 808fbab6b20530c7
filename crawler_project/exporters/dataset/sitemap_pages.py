"""The pages that a sitemap may list: indexable, in scope, and under their canonical URL."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple
from urllib.parse import quote

from crawler_project.exporters.dataset.dataset import ItemSource
from crawler_project.exporters.dataset.records import Item, is_record
from crawler_project.exporters.scratch import scratch
from crawler_project.reasons import Reason
from crawler_project.store.interface import StoreReader
from crawler_project.store.notes import MEANING, SCOPE
from crawler_project.store.values import PageState
from crawler_project.web.link_rules.scope import CrawlScope
from crawler_project.web.media_types import is_document
from crawler_project.web.urls import (
    DEFAULT_STRIP_PARAMS,
    UrlCanonicaliser,
    page_id,
    resolve,
    split_origin,
)

MAX_URL_LENGTH = 2047

_NOT_IN_URI = re.compile(r"%(?![0-9a-fA-F]{2})|[^\w.~!$&'()*+,;=:@/?%-]", re.ASCII)
_BARRED = (Reason.NOINDEX, Reason.ROBOTS, Reason.REDIRECT)
_FREQUENCIES = ("always", "hourly", "daily", "weekly", "monthly", "yearly", "never")

# What is known of a URL, from the weakest evidence to the strongest.
_NAMED_CANONICAL, _REDIRECTS, _FETCHED = range(3)


class SitemapPage(NamedTuple):
    """One entry of a sitemap."""

    url: str
    title: str | None
    lastmod: str | None
    changefreq: str | None
    priority: float | None
    alternates: dict[str, str]


class SitemapPages:
    """The entries of a sitemap, in a scratch database: ``read`` the items, and then iterate."""

    def __init__(self, store: StoreReader) -> None:
        self._store = store
        self._db = scratch("CREATE TABLE urls (key TEXT PRIMARY KEY, evidence, entry)")

    def close(self) -> None:
        self._db.close()

    def __iter__(self) -> Iterator[SitemapPage]:
        """By URL, so that the order of the crawl does not show."""
        rows = self._db.execute("SELECT entry FROM urls WHERE entry NOTNULL ORDER BY key")
        return (SitemapPage(*json.loads(entry)) for (entry,) in rows)

    async def read(self, items: ItemSource) -> None:
        meaning = await self._store.note(MEANING) or {}
        stripped = meaning.get("crawl.strip_params", DEFAULT_STRIP_PARAMS)
        self._key = UrlCanonicaliser(stripped, meaning.get("crawl.merge_trailing_slash", False))
        # The key may lack a final slash, without which the site would redirect.
        self._address = UrlCanonicaliser(stripped)
        self._scope = await scope_of(self._store, meaning)
        async for item in items:
            if is_record(item):
                if "request" not in item["metadata"]:  # A link cannot send a body.
                    await self._add(item)
            elif url := resolve("about:blank", str(item.get("final_url") or item.get("url"))):
                page = {"status_code": item.get("status_code", 200), "title": item.get("title")}
                await self._add(page | {"final_url": url, "metadata": {}})

    async def _add(self, record: Item) -> None:
        metadata, url = record["metadata"], self._address(record["final_url"])
        key = self._key(url)
        redirects = {self._key(source) for source in metadata.get("redirects", ())} - {key}
        for source in redirects:
            self._note(source, _REDIRECTS, None)
        is_listed = record["status_code"] == 200 and "noindex" not in metadata.get("robots", ())
        if not (is_listed and is_document(metadata.get("content_type", "text/html"))):
            self._note(key, _FETCHED, None)
            return
        canonical = metadata.get("canonical") or url
        other = self._key(canonical)
        if other == key:
            self._note(key, _FETCHED, self._entry(url, record))
            return
        found = await self._store.outcomes_of([page_id(other)])
        target = found.get(page_id(other))
        is_alias = target and target.original and self._key(target.original) in {key, *redirects}
        if other in redirects or (target and is_alias and target.reason is Reason.REDIRECT):
            # The canonical URL only leads back here.
            self._note(key, _FETCHED, self._entry(url, record))
            return
        self._note(key, _FETCHED, None)
        if not target or (target.state is not PageState.FAILED and target.reason not in _BARRED):
            self._note(other, _NAMED_CANONICAL, self._entry(canonical, record))

    def _note(self, key: str, evidence: int, entry: SitemapPage | None) -> None:
        self._db.execute(
            "INSERT INTO urls VALUES (?1, ?2, ?3)"
            " ON CONFLICT DO UPDATE SET (evidence, entry) = (?2, ?3) WHERE evidence < ?2",
            (key, evidence, entry and json.dumps(entry)),
        )

    def _entry(self, url: str, record: Item) -> SitemapPage | None:
        address = _as_uri(url)
        # To a search engine a route after "#" is no page of its own.
        if "#" in url or len(address) > MAX_URL_LENGTH or url not in self._scope:
            return None
        metadata, title = record["metadata"], record.get("title")
        listed = metadata.get("sitemap", {})
        alternates = metadata.get("alternates") or listed.get("alternates", {})
        return SitemapPage(
            address,
            None if title is None else str(title),
            metadata.get("changed_at")
            or _w3c_time(listed.get("lastmod"))
            or _http_time(metadata.get("last_modified")),
            listed.get("changefreq") if listed.get("changefreq") in _FREQUENCIES else None,
            listed.get("priority"),
            {language: _as_uri(other) for language, other in alternates.items()},
        )


async def scope_of(store: StoreReader, meaning: dict[str, Any]) -> CrawlScope:
    """The scope that the job's seeds gave it. With no seeds known, every URL is in it."""
    scope, is_known = CrawlScope(meaning.get("crawl.scope", "host")), False
    for url in (*meaning.get("seeds", ()), *await store.notes(SCOPE)):
        scope.add(url)
        is_known = True
    async for roots in store.roots():
        for url in (url for _, url, is_seed in roots if is_seed):
            scope.add(url)
            is_known = True
    return scope if is_known else CrawlScope("any")


def _as_uri(url: str) -> str:
    """Browsers leave characters such as ``|`` alone, which the sitemap schema does not allow."""
    origin, rest = split_origin(url)
    return origin + _NOT_IN_URI.sub(lambda found: quote(found[0]), rest)


def _w3c_time(text: str | None) -> str | None:
    with suppress(ValueError, OverflowError):
        if text and (time := datetime.fromisoformat(text)).tzinfo:
            return _in_utc(time)
        # Without a zone only the day is known.
        return date.fromisoformat(text[:10]).isoformat() if text else None
    return None


def _http_time(text: str | None) -> str | None:
    with suppress(ValueError, OverflowError):
        time = parsedate_to_datetime(text or "")
        # Some builds and servers put the epoch where they have no date.
        if time.year > 1970:
            return _in_utc(time if time.tzinfo else time.replace(tzinfo=UTC))
    return None


def _in_utc(time: datetime) -> str:
    return time.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")
