"""A job's URLs, pages and sitemap entries in a scratch database, where the rules can join them."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Self

from crawler_project.exporters.dataset.records import Item, is_record, records
from crawler_project.exporters.dataset.sitemap_pages import scope_of
from crawler_project.exporters.scratch import scratch
from crawler_project.reasons import BROKEN, REFUSING_STATUSES, Reason
from crawler_project.store.interface import StoreReader
from crawler_project.store.link_reader import link_reader_of
from crawler_project.store.notes import MEANING
from crawler_project.store.values import KEPT_AFTER, RECORDLESS, PageOutcome, PageState
from crawler_project.web.facts import PageFacts, RedirectHop, ScriptGap
from crawler_project.web.link_rules.scope import CrawlScope
from crawler_project.web.links import LinkReader
from crawler_project.web.urls import host_of, without_credentials

_SCHEMA = """
    CREATE TABLE urls (
        id INTEGER UNIQUE, url, state, reason, detail, status, depth, referrer INTEGER,
        is_own, is_broken, is_incomplete,
        page INTEGER,  -- The row that has what this URL leads to.
        final_url,  -- Where its redirects end, or else itself.
        hops DEFAULT 0, route, is_linked DEFAULT 0
    );
    CREATE TABLE pages (
        id INTEGER PRIMARY KEY, url, host, final INTEGER, has_facts, is_html, is_noindex,
        is_indexable, is_continuation, title, description, h1, canonical, canonical_id INTEGER,
        body,  -- Equal for pages with equal content.
        translations INTEGER,  -- Equal for the language versions of one page.
        template, gap, gap_detail, response_ms
    );
    CREATE TABLE listings (target INTEGER, sitemap INTEGER, PRIMARY KEY (target, sitemap));
    CREATE TABLE sitemaps (id INTEGER PRIMARY KEY);  -- Those whose every entry is known.
    CREATE TABLE alternates (page INTEGER, language, url, target INTEGER);
    CREATE INDEX alternates_by_page ON alternates (page);
    CREATE TABLE insecure_assets (page INTEGER, url);
    CREATE TABLE copies (id INTEGER, original INTEGER);
    CREATE TABLE unaudited (page INTEGER PRIMARY KEY);
"""
_MAX_ALIAS_CHAIN = 8
_HTML = ("text/html", "application/xhtml+xml")
_CONTINUATION = re.compile(r"[?&](?:page|paged|pg|offset|start)=\d|/page[/-]?\d+\b", re.IGNORECASE)
_NUMBERED = re.compile(r"\?|\d(?:/|/index\.\w+|\.[a-z]+)?$")
_SCRIPTED = {Reason.SPA_SHELL, Reason.AUDIT, Reason.TEMPLATE, Reason.MEMORY, Reason.LOAD_MORE}
_SCRIPTED |= {Reason.VIRTUAL_LIST, Reason.CLOSED_PANEL}

# Version 1 of the store kept no facts. A redirect's target that was never requested under its own
# name has no status, which tells it from a URL that redirects.
_WITHOUT_FACTS = """
    UPDATE urls SET final_url = target.url, hops = 1, route = 'redirects to ' || target.url
    FROM urls target WHERE target.page = urls.id AND target.id != urls.id
        AND target.status IS NULL AND urls.final_url = urls.url
        AND urls.id NOT IN (SELECT id FROM pages);
    UPDATE urls SET
        final_url = holder.final_url, hops = 1, route = 'redirects to ' || holder.final_url
    FROM urls holder WHERE holder.id = urls.page AND holder.id != urls.id AND NOT urls.hops
        AND urls.status NOTNULL AND link_id(holder.final_url) != urls.id;
    INSERT OR IGNORE INTO pages SELECT
        urls.id, final_url, host_of(final_url), link_id(final_url), 0, is_html, is_noindex,
        is_html AND NOT is_noindex AND instr(final_url, '#') = 0
            AND coalesce(canonical_id = link_id(final_url), 1),
        is_continuation, title, NULL, NULL, canonical, canonical_id, body, translations,
        template, gap, gap_detail, NULL
    FROM copies JOIN urls USING (id) JOIN pages ON pages.id = original;
    INSERT OR IGNORE INTO listings SELECT urls.id, urls.referrer
    FROM urls JOIN urls sitemap ON sitemap.id = urls.referrer
    WHERE sitemap.state = 'read' AND urls.state != 'read' AND sitemap.url NOT LIKE '%/robots.txt'
        AND sitemap.id NOT IN sitemaps AND urls.reason IS NOT 'bad_sitemap';
"""


class SiteIndex:
    """What a job knows of a site. A page with no facts is described from its first record."""

    def __init__(self, meaning: Mapping[str, Any], scope: CrawlScope, reader: LinkReader) -> None:
        self.meaning = meaning
        self.scope = scope
        self.reader = reader
        self.db = scratch(_SCHEMA)
        self.db.create_function("link_id", 1, self._id)
        self.db.create_function("host_of", 1, host_of)

    @classmethod
    async def read(cls, store: StoreReader) -> Self:
        meaning = await store.note(MEANING) or {}
        index = cls(meaning, await scope_of(store, meaning), await link_reader_of(store))
        async for outcome in store.outcomes():
            index._add_outcome(outcome)
        async for group in store.facts():
            for page, facts in group:
                index._add_facts(page, facts)
        await index._add_records(store)
        for _ in range(_MAX_ALIAS_CHAIN):
            if not index.db.execute(
                "UPDATE urls SET page = holder.page FROM urls holder"
                " WHERE holder.id = urls.page AND holder.page != holder.id"
            ).rowcount:
                break
        index.db.executescript(f"{_WITHOUT_FACTS} CREATE INDEX by_page ON urls (page)")
        return index

    def close(self) -> None:
        self.db.close()

    def count(self, rows: str) -> int:
        """How many rows ``SELECT ... FROM`` these would give."""
        return int(self.db.execute(f"SELECT count(*) FROM {rows}").fetchone()[0])

    def _insert(self, table: str, **row: object) -> None:
        names, marks = ", ".join(row), ", ".join("?" * len(row))
        sql = f"INSERT OR IGNORE INTO {table} ({names}) VALUES ({marks})"
        self.db.execute(sql, tuple(row.values()))

    def _id(self, url: str) -> int:
        return self.reader.link(url).id

    def _add_outcome(self, outcome: PageOutcome) -> None:
        if not outcome.url or outcome.reason is Reason.ANCHOR:
            return
        state, detail = outcome.state, outcome.detail
        reason: str | None = outcome.reason
        is_read = state in (PageState.DONE, PageState.JOINED)
        if kept := is_read and re.match(rf"{KEPT_AFTER}(\w+): ?(.*)", detail or ""):
            state, reason, detail = PageState.FAILED, kept[1], f"{kept[2]}, at a refresh"
        is_alias = reason is Reason.REDIRECT and outcome.original_id is not None
        if reason is Reason.SAME_CONTENT and outcome.original_id is not None:
            self._insert("copies", id=outcome.id, original=outcome.original_id)
        self._insert(
            "urls",
            id=outcome.id,
            url=(url := without_credentials(outcome.url)),
            final_url=url,
            state=state,
            reason=reason,
            detail=detail,
            status=outcome.status_code,
            depth=outcome.depth,
            referrer=outcome.referrer_id,
            page=outcome.original_id if is_alias else outcome.id,
            is_own=url in self.scope,
            is_broken=_is_broken(outcome),
            is_incomplete=is_read and not kept and reason not in (None, *RECORDLESS),
        )

    def _add_facts(self, page: int, facts: PageFacts) -> None:
        self._add_redirects(page, facts.redirects)
        if facts.listed is not None:
            self._insert("sitemaps", id=page)
            rows = ((target, page) for target in facts.listed)
            self.db.executemany("INSERT OR IGNORE INTO listings VALUES (?, ?)", rows)
        if facts.url:
            self._add_page(page, facts, has_facts=True)

    def _add_redirects(self, page: int, hops: Sequence[RedirectHop]) -> None:
        if not hops:
            return
        final = without_credentials(hops[-1].target)
        # A site may set a cookie and send the visitor back, or only respell the URL.
        count = 0 if self._id(final) == self._id(hops[0].url) else len(hops)
        steps = (
            f"{without_credentials(hop.target)}{f' ({hop.cause})' if hop.cause else ''}"
            for hop in hops
        )
        route = "redirects to " + ", then ".join(steps)
        sql = "UPDATE urls SET (final_url, hops, route) = (?, ?, ?) WHERE id = ?"
        self.db.execute(sql, (final, count, route, page))

    def _add_page(self, page: int, facts: PageFacts, *, has_facts: bool) -> None:
        url = without_credentials(facts.url)
        final, is_html = self._id(url), facts.media_type in _HTML
        canonical = self._id(facts.canonical) if facts.canonical else None
        alternates = {language: self._id(other) for language, other in facts.alternates.items()}
        is_indexable = is_html and not facts.noindex and canonical in (None, final)
        self._insert(
            "pages",
            id=page,
            url=url,
            host=host_of(url),
            final=final,
            has_facts=has_facts,
            is_html=is_html,
            is_noindex=facts.noindex,
            is_indexable=is_indexable and "#" not in url,  # A route is no page to a search engine.
            is_continuation=_is_continuation(url, facts),
            title=" ".join((facts.title or "").split()) or None,
            description=" ".join((facts.description or "").split()) or None,
            h1=facts.h1,
            canonical=facts.canonical and without_credentials(facts.canonical),
            canonical_id=canonical,
            body=facts.content_hash or page,
            translations=min(final, *alternates.values()) if alternates else None,
            template=facts.template,
            gap=facts.script_gap and ("empty" if facts.script_gap.is_empty else "partial"),
            gap_detail=facts.script_gap and _describe_gap(facts.script_gap),
            response_ms=facts.response_ms,
        )
        self.db.execute("UPDATE urls SET final_url = ? WHERE id = ?", (url, page))
        for language, target in alternates.items():
            other = without_credentials(facts.alternates[language])
            self._insert("alternates", page=page, language=language, url=other, target=target)
        for asset in facts.insecure_assets:
            self._insert("insecure_assets", page=page, url=without_credentials(asset))

    async def _add_records(self, store: StoreReader) -> None:
        last = None
        async for record in records(store):
            if is_record(record) and record["url"] != last:
                last = record["url"]
                self._add_record(record)

    def _add_record(self, record: Item) -> None:
        metadata, page = record["metadata"], self._id(record["url"])
        if "request" in metadata:  # The answer to a body is not what a link to its URL gives.
            return
        if metadata.get("unaudited"):
            self._insert("unaudited", page=page)
        for other in metadata.get("sitemap", {}).get("alternates", {}).values():
            self._insert("alternates", page=page, target=self._id(other))
        undescribed = "SELECT 1 FROM urls WHERE id = ? AND id NOT IN (SELECT id FROM pages)"
        if not self.db.execute(undescribed, (page,)).fetchone():
            return
        chain = [*metadata.get("redirects", ()), record["final_url"]]
        if chain[0] == record["url"]:
            self._add_redirects(page, [*map(RedirectHop, chain, [""] * len(chain), chain[1:])])
        self._add_page(page, _facts_in(record), has_facts=False)


def _is_continuation(url: str, facts: PageFacts) -> bool:
    """Whether this is a later page of a listing. Chapters and blog posts have ``rel=prev`` too."""
    return bool(_CONTINUATION.search(url) or (facts.has_previous and _NUMBERED.search(url)))


def _is_broken(outcome: PageOutcome) -> bool:
    """Whether a visitor would fail too. A refusal proves that only of a site's links to itself."""
    if outcome.state is not PageState.FAILED or outcome.reason not in BROKEN:
        return False
    if outcome.reason is Reason.HTTP_STATUS and outcome.status_code in REFUSING_STATUSES:
        is_internal = host_of(outcome.url) == host_of(outcome.referrer or "")
        return is_internal and outcome.status_code not in (401, 429)
    return True


def _facts_in(record: Item) -> PageFacts:
    metadata = record["metadata"]
    reasons = [one["reason"] for one in metadata.get("escalations", ()) if one["from"] == "http"]
    gaps = [why for why in (*reasons, metadata.get("incomplete")) if why in _SCRIPTED]
    return PageFacts(
        url=record["final_url"],
        media_type=metadata.get("content_type"),
        title=record.get("title"),
        noindex="noindex" in metadata.get("robots", ()),
        canonical=metadata.get("canonical"),
        alternates=metadata.get("alternates", {}),
        content_hash=record.get("content_hash"),
        script_gap=ScriptGap(gaps[0], "", 0, None) if gaps else None,
    )


def _describe_gap(gap: ScriptGap) -> str:
    extent = f"{'empty' if gap.is_empty else 'partial'} without JavaScript"
    if gap.rendered_words is not None and gap.rendered_words > gap.http_words:
        return f"{extent}: the HTML has {gap.http_words:,} of its {gap.rendered_words:,} words"
    return f"{extent} ({': '.join(filter(None, (gap.reason, gap.detail)))})"
