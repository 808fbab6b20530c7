"""Which kinds of finding a job's data can decide, and what it leaves unknown."""

from dataclasses import dataclass, field

from crawler_project.report.findings.site_index import SiteIndex
from crawler_project.report.kinds import KINDS
from crawler_project.report.model import Unknown
from crawler_project.web.urls import parse_seed

_FROM_SITEMAPS = {"orphan", "not_in_sitemap", *(kind for kind in KINDS if "sitemap_" in kind)}
_FROM_FACTS = {"broken_anchor", "mixed_content", "redirect_chain", "missing_h1"}
_FROM_FACTS |= {"missing_description", "duplicate_description"}
_FROM_PAGES = {kind.name for kind in KINDS.values() if kind.category not in ("Links", "Crawl")}
_FROM_LINKS = {"broken_link", "broken_anchor", "redirected_link", "orphan"}

_UNFINISHED = "state IN ('queued', 'leased', 'suspect')"
# Pages that visitors can get to and the crawl did not read, so their links are not known.
_UNREAD = {
    _UNFINISHED: ("not yet fetched", "Resume the job, with a higher max_pages if that ended it."),
    "reason = 'depth'": ("beyond crawl.depth", "Run the job again with a greater --depth."),
    "reason = 'max_pages_per_host'": ("beyond crawl.max_pages_per_host", "Raise that limit."),
    "state = 'skipped' AND is_own AND reason IN ('filtered', 'not_followed', 'trap')": (
        "left out by the job's filters and link rules",
        "tiercrawl failures JOB --all gives the rule for each.",
    ),
    "reason = 'out_of_scope' AND NOT is_own AND covers_host(host_of(url))": (
        "on the site but outside the crawl's path",
        "Crawl with --scope host.",
    ),
    "state = 'joined' AND id NOT IN linking": (
        "read only as detail pages or files",
        "Crawl without detail.",
    ),
}
_UNSEEN_LINKS = """
    (SELECT id FROM urls WHERE is_incomplete AND reason != 'repeated_page'
    UNION SELECT id FROM failures WHERE is_own AND id = link_id(url) AND status IS NOT 401
        AND (NOT is_broken OR reason IN ('timeout', 'connection')))
"""


@dataclass(slots=True)
class Coverage:
    """What a report may say, given how much of the site the job saw."""

    unknowns: list[Unknown] = field(default_factory=list)
    withheld: set[str] = field(default_factory=set)
    """Kinds whose rule could give false findings."""
    unproven: set[str] = field(default_factory=set)
    """Kinds whose findings are true, but that have not passed if there are none."""

    def add(self, subject: str, cause: str, remedy: str = "") -> None:
        self.unknowns.append(Unknown(subject, cause, remedy))


def coverage_of(index: SiteIndex) -> Coverage:
    """Call this once the index has its referrers and the rules' views."""
    coverage = Coverage()
    index.db.create_function("covers_host", 1, index.scope.covers_host)
    for check in (_check_pages, _check_links, _check_sitemaps, _check_targets, _check_scripts):
        check(index, coverage)
    return coverage


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _check_pages(index: SiteIndex, coverage: Coverage) -> None:
    for condition, (why, remedy) in _UNREAD.items():
        if count := index.count(f"urls WHERE {condition}"):
            coverage.add("The rest of the site", f"{_counted(count, 'URL')}: {why}.", remedy)
            coverage.withheld.add("orphan")
    if count := index.count("urls WHERE reason = 'robots' AND is_own"):
        cause = (
            f"robots.txt forbids {_counted(count, 'URL')}, whose faults and links are not known."
        )
        coverage.add("Pages behind robots.txt", cause, "On your own site, use --ignore-robots.")
    bare = "urls WHERE state = 'done' AND id NOT IN (SELECT id FROM pages WHERE has_facts)"
    if count := index.count(bare):
        coverage.add(
            "Link texts, anchors, descriptions, headings, HTTP assets and some redirects",
            f"The job has no such facts for {_counted(count, 'page')}. "
            "Earlier releases did not store them.",
            "Crawl the site again in a new job.",
        )
        coverage.unproven |= _FROM_FACTS
    if not index.count("pages WHERE is_html"):
        coverage.add("Content and indexing", "The job has the content of no HTML page.")
        coverage.unproven |= _FROM_PAGES | _FROM_FACTS


def _check_links(index: SiteIndex, coverage: Coverage) -> None:
    if index.meaning.get("spider") != "site":
        cause = "This job did not follow every link, so only the URLs that it fetched are judged."
        coverage.add("Links", cause, "Use tiercrawl crawl.")
        coverage.unproven |= _FROM_LINKS
        coverage.withheld.add("orphan")
        return
    checks = index.meaning.get("check", ())
    remedy = "Crawl with --check external,assets."
    if "assets" not in checks:
        coverage.add("Images, scripts and style sheets", "The job did not request them.", remedy)
    outside = index.count("urls WHERE reason = 'out_of_scope' AND NOT is_own")
    if outside and "external" not in checks:
        cause = f"The job did not request {_counted(outside, 'URL')} outside its scope."
        coverage.add("Links to other sites", cause, remedy)
    if count := index.count("urls WHERE reason = 'unverified'"):
        coverage.add(
            "Links that could not be verified",
            f"{_counted(count, 'URL')} refused the crawler, which does not prove a link broken.",
            "Open them in a browser: tiercrawl failures JOB --all lists them as unverified.",
        )


def _check_sitemaps(index: SiteIndex, coverage: Coverage) -> None:
    given = index.meaning.get("crawl.sitemaps")
    is_older = index.count(
        "urls WHERE state = 'read' AND url NOT LIKE '%/robots.txt' AND id NOT IN sitemaps"
    )
    if not is_older and not index.count("sitemaps"):
        coverage.withheld |= _FROM_SITEMAPS
        if given or index.meaning.get("spider") == "sitemap":
            remedy = "If the site has one, name it with -a crawl.sitemaps=URL."
            coverage.add("The sitemap", "The job looked for a sitemap, and read none.", remedy)
        else:
            remedy = "Crawl with --sitemap."
            coverage.add("The sitemap", "The job was not asked to read one.", remedy)
        return
    named = [index.reader.link(parse_seed(url)).id for url in given or () if given != "auto"]
    unread = index.count(
        f"""urls WHERE (id IN (SELECT id FROM failures) OR {_UNFINISHED}
            OR state = 'skipped' AND reason != 'bad_sitemap')
        AND id NOT IN (SELECT target FROM listings) AND (id IN ({", ".join(map(str, named))})
            OR referrer IN (SELECT id FROM urls WHERE state = 'read'))"""
    )
    if unread:
        cause = f"{_counted(unread, 'sitemap')} could not be read, and may list any page."
        coverage.add("Pages missing from the sitemap", cause, "See tiercrawl failures JOB --all.")
        coverage.withheld.add("not_in_sitemap")
    if is_older:
        coverage.add(
            "Pages missing from the sitemap, and some faults of its entries",
            "Earlier releases noted a sitemap's entry only if no link had led to the page first.",
            "Crawl the site again in a new job.",
        )
        coverage.withheld.add("not_in_sitemap")
        coverage.unproven |= _FROM_SITEMAPS - {"orphan"}
    if "orphan" in coverage.withheld or index.count(_UNSEEN_LINKS):
        cause = "Some pages were not read, or not whole, and they may link to any page."
        coverage.add("Pages that nothing links to", cause, "Crawl the whole site.")
        coverage.withheld.add("orphan")


def _check_targets(index: SiteIndex, coverage: Coverage) -> None:
    requested = "(SELECT id FROM urls WHERE status NOTNULL OR state IN ('failed', 'duplicate'))"
    remedy = "Add them to the job's seeds."
    canonicals = "SELECT DISTINCT canonical_id FROM pages WHERE canonical_id != final"
    if count := index.count(f"({canonicals} AND canonical_id NOT IN {requested})"):
        cause = f"The job did not request {_counted(count, 'canonical URL')}."
        coverage.add("Some canonicals", cause, remedy)
        coverage.unproven |= {"canonical_broken", "canonical_redirect"}
    read = "(SELECT urls.id FROM urls JOIN pages ON pages.id = page)"
    alternates = "SELECT DISTINCT target FROM alternates WHERE language NOTNULL"
    if count := index.count(f"({alternates} AND target NOT IN {read})"):
        cause = f"The job did not read {_counted(count, 'language version')}."
        coverage.add("Some hreflang links", cause, remedy)
        coverage.unproven.add("hreflang_no_return")


def _check_scripts(index: SiteIndex, coverage: Coverage) -> None:
    if index.meaning.get("router.tier_preference") == "http":
        cause = "The job used no browser, so only empty shells are known."
        coverage.add("Whether some pages need JavaScript", cause, "Crawl without --tier.")
        coverage.unproven.add("needs_javascript")
    elif count := index.count("unaudited"):
        coverage.add(
            "Whether some pages need JavaScript",
            f"No browser checked the template of {_counted(count, 'page')}.",
            "Crawl with the default tier and audits; tiercrawl doctor checks the browsers.",
        )
        coverage.unproven.add("needs_javascript")
