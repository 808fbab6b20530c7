"""The rule for each kind of finding, as a query on a ``SiteIndex``.

Each gives rows of a URL, a detail, a referrer's URL and the text of its link.
"""

VIEWS = """
    CREATE VIEW linked AS SELECT urls.*, source.final_url AS source, text
    FROM referrers JOIN urls ON urls.id = target JOIN urls source ON source.id = referrers.source;
    CREATE VIEW listed AS SELECT urls.*, sitemap.url AS source
    FROM listings JOIN urls ON urls.id = target JOIN urls sitemap ON sitemap.id = listings.sitemap;
    CREATE TABLE indexable AS SELECT pages.*, is_incomplete, reason FROM pages JOIN urls USING (id)
    WHERE is_indexable AND status = 200 AND (is_own OR urls.referrer IS NULL);
    CREATE VIEW whole AS SELECT * FROM indexable
    WHERE NOT is_incomplete OR reason = 'repeated_page';
    CREATE VIEW failures AS SELECT * FROM urls WHERE state = 'failed'
        AND NOT (reason = 'bad_sitemap' AND detail LIKE '% has no sitemap in robots.txt %');
"""

_CAUSE = """
    iif(reason = 'http_status', detail, reason || coalesce(': ' || detail, ''))
    || iif(hops AND reason != 'redirect_loop', ', after it ' || route, '')
"""
_WITH_REFERRERS = """
    LEFT JOIN referrers ON target = urls.id
    LEFT JOIN (SELECT id AS source_id, final_url AS source_url FROM urls) ON source_id = source
"""
_CANONICALS = """
    (SELECT url AS page_url, canonical, canonical_id FROM pages WHERE canonical_id != final)
    JOIN urls ON id = canonical_id
"""


def _missing(column: str, tag: str, condition: str = "has_facts") -> str:
    return f"""
        SELECT url, 'the page has no {tag}', NULL, NULL FROM whole
        WHERE {column} IS NULL AND {condition}
    """


def _shared(column: str) -> str:
    """Copies of a page, its translations and a listing's later pages may share it."""
    return f"""
        SELECT url, printf('%,d pages have the {column} "%s"', size, {column}), NULL, NULL
        FROM whole JOIN (
            SELECT host, {column}, count(*) AS size FROM whole
            WHERE {column} NOTNULL AND NOT is_continuation GROUP BY 1, 2
            HAVING count(DISTINCT coalesce(translations, body)) > 1 AND count(DISTINCT body) > 1
        ) USING (host, {column}) WHERE NOT is_continuation
    """


RULES = {
    "broken_link": f"""
        SELECT url, {_CAUSE}, source, text FROM linked WHERE is_broken AND reason != 'redirect_loop'
    """,
    "redirect_loop": f"""
        SELECT url, detail, source_url, text FROM urls {_WITH_REFERRERS}
        WHERE state = 'failed' AND reason = 'redirect_loop'
    """,
    "redirect_chain": f"""
        SELECT url, route, source_url, text FROM urls {_WITH_REFERRERS}
        WHERE hops > 1 AND is_own AND state NOT IN ('read', 'failed')
            AND reason IS NOT 'bad_sitemap'
    """,
    "redirected_link": """
        SELECT url, route, source, text FROM linked WHERE hops AND is_own AND state != 'failed'
    """,
    "mixed_content": """
        SELECT asset.url, 'loaded over plain HTTP', pages.url, NULL
        FROM insecure_assets asset JOIN pages ON id = page
    """,
    "canonical_broken": f"""
        SELECT page_url, 'its canonical, ' || canonical || ', fails: ' || {_CAUSE}, NULL, NULL
        FROM {_CANONICALS} WHERE is_broken
    """,
    "canonical_redirect": f"""
        SELECT page_url, 'its canonical, ' || canonical || ', ' || route, NULL, NULL
        FROM {_CANONICALS} WHERE hops AND NOT is_broken
    """,
    "hreflang_no_return": """
        SELECT page.url, 'no link back from ' || group_concat(one.url || ' (' || language || ')',
            ', '), NULL, NULL
        FROM indexable page JOIN alternates one ON one.page = page.id AND language NOTNULL
        JOIN urls ON urls.id = one.target JOIN pages other ON other.id = urls.page
        WHERE other.is_html AND other.id != page.id AND NOT urls.is_incomplete AND NOT EXISTS (
            SELECT 1 FROM alternates back LEFT JOIN urls named ON named.id = back.target
            LEFT JOIN pages copy ON copy.id = named.page
            WHERE back.page = other.id AND (back.target = page.final OR copy.body = page.body))
        GROUP BY page.id
    """,
    "sitemap_broken": f"SELECT url, {_CAUSE}, source, NULL FROM listed WHERE is_broken",
    "sitemap_redirect": "SELECT url, route, source, NULL FROM listed WHERE hops AND NOT is_broken",
    "sitemap_noindex": """
        SELECT listed.url, 'the page says noindex', source, NULL
        FROM listed LEFT JOIN pages ON pages.id = page
        WHERE (is_noindex OR reason = 'noindex') AND NOT hops
    """,
    # A way to any copy of a page, or to one that names it as canonical, counts as a way to it.
    "orphan": """
        WITH reached AS MATERIALIZED (
            SELECT body, canonical_id FROM urls JOIN pages ON pages.id = page
            WHERE is_linked OR referrer IS NULL)
        SELECT pages.url, 'no page of the crawl links to it', source, NULL
        FROM listed JOIN pages ON pages.id = page
        WHERE is_html AND body NOT IN (SELECT body FROM reached)
            AND final NOT IN (SELECT canonical_id FROM reached WHERE canonical_id NOTNULL)
    """,
    "not_in_sitemap": """
        SELECT url, 'it may be indexed, and no sitemap lists it', NULL, NULL FROM indexable
        WHERE NOT is_continuation AND final NOT IN (SELECT target FROM listings)
            AND host IN (SELECT host_of(final_url) FROM listed)
            AND body NOT IN (SELECT body FROM listed JOIN pages ON pages.id = page)
    """,
    "missing_title": _missing("title", "<title>, or an empty one", "1"),
    "missing_description": _missing("description", "meta description"),
    "missing_h1": _missing("h1", "<h1>"),
    "duplicate_title": _shared("title"),
    "duplicate_description": _shared("description"),
    "duplicate_page": """
        SELECT url, printf('%,d URLs have this content%s %s and %s',
            size, iif(size > 2, ', among them', ':'), one, other), NULL, NULL
        FROM whole JOIN (
            SELECT body, count(DISTINCT final) AS size, min(url) AS one, max(url) AS other
            FROM whole GROUP BY body HAVING count(DISTINCT final) > 1 AND NOT min(
                final IN (SELECT target FROM alternates WHERE page = whole.id))
        ) USING (body)
    """,
    "needs_javascript": "SELECT url, gap_detail, NULL, NULL FROM pages WHERE gap NOTNULL",
    "failed_page": f"""
        SELECT url, {_CAUSE}, source_url, text FROM failures urls {_WITH_REFERRERS}
        WHERE reason != 'redirect_loop' AND NOT (
            is_broken AND (source NOTNULL OR id IN (SELECT target FROM listings)))
    """,
    "incomplete_page": "SELECT final_url, reason, NULL, NULL FROM urls WHERE is_incomplete",
}

FAILURES = f"SELECT url, {_CAUSE} FROM failures WHERE reason = ? ORDER BY url"
"""Every page that failed for a reason, whatever kind of finding it is."""
