"""The sign of a wall that needs no vendor: different URLs of a host show the same short page."""

import re
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import urlsplit

from selectolax.lexbor import LexborNode

from crawler_project.errors import PageError
from crawler_project.reasons import Reason
from crawler_project.tiers.leading_text import leading_text, main_text
from crawler_project.tiers.validity.walls import could_be_interstitial
from crawler_project.web.page import Page
from crawler_project.web.page_cache import once_per_page
from crawler_project.web.urls import host_of, page_id, resolve

REPEATS = 3
"""So many URLs must show the page. Two may be a page and its alias."""

_TEXTS_PER_HOST = 16
_SENTENCE_BYTES = 40
_MAX_LINKS = 12
_MAX_OWN_LINKS = 2
_REFUSAL = re.compile(
    r"(?:checking|verifying) (?:your (?:browser|connection)|that you)|unusual traffic"
    r"|(?:verify|confirm|prove) (?:that )?you(?: are|.re) (?:a )?(?:human|not a (?:ro)?bot)"
    r"|(?:request|access|ip(?: address)?|you) (?:was|is|has been|have been) (?:blocked|rejected)"
    r"|are you a (?:ro)?bot\b|enable (?:javascript and cookies|cookies and javascript)"
)
_REFUSAL_TITLE = re.compile(
    r"(?:access denied|attention required|just a moment|(?:bot|security) check"
    r"|(?:human|bot) verification|verification required)\W*"
)
# A help page says what to do "if you have been blocked".
_CONDITION = re.compile(r"\b(?:if|when|whether|why)\b[^.,:!?]{0,60}")
# An incident's number, the visitor's address and the time differ on every copy of a wall.
_SERIAL = re.compile(
    r"\b(?:\d{1,3}(?:\.\d{1,3}){3}\b|\d\d:\d\d:\d\d\S*|(?=[a-f.:-]*\d)[\da-f][\da-f.:-]{13,})"
    r"|\b(?:incident|ray|ref|reference|request|support|trace)(?: id)?[ :#]+[\w.-]*\d[\w.-]*"
)
_NUMBERED = re.compile(r"\S*\d\S*")


class ShortPage(NamedTuple):
    """A page that could be a wall, by its shape or by its words."""

    digest: str
    is_refusal: bool
    """It is worded like a wall, and has neither the site's links nor a sign-in form."""


@once_per_page
def short_page(page: Page) -> ShortPage | None:
    """``None`` for a page that is long, or that has the site's links and ordinary words."""
    if not could_be_interstitial(page):
        return None
    title = (page.title or "").lower()
    stated = _CONDITION.sub("", f"{title}. {main_text(page).lower()}")
    is_worded = bool(_REFUSAL_TITLE.fullmatch(title) or _REFUSAL.search(stated))
    is_bare = _is_bare(page)
    if not (is_worded or (is_bare and not _links_to_itself(page))):
        return None
    text = leading_text(page.tree.body)
    said = f"{page.title} {text}".lower()
    if is_worded:
        path = urlsplit(page.url).path.lower()
        words = (word for word in said.split() if path not in word and "/" not in word)
        shown = [_NUMBERED.sub("", " ".join(words))]
    elif len(text.encode()) < _SENTENCE_BYTES:
        return None
    else:
        targets = (node.attrs.get("src") or node.attrs.sget("href") for node in _shown(page))
        shown = [_SERIAL.sub("", said), *(target.partition("?")[0] for target in targets)]
    signs_in = page.tree.css_first("input[type=password]") is not None
    digest = page_id(" ".join(shown).encode(errors="replace").decode())
    return ShortPage(str(digest), is_worded and is_bare and not signs_in)


def _shown(page: Page) -> list[LexborNode]:
    return page.tree.css("a[href], :is(img, iframe, video, audio, source, embed)[src]")


def _links_to_itself(page: Page) -> bool:
    """As a page does at its aliases, such as ``index.html``. A wall may link to the home page."""
    hrefs = (anchor.attrs.sget("href").partition("#")[0] for anchor in page.elements["a"])
    return any(href.strip("/") and resolve(page.url, href) == page.url for href in hrefs)


def _is_bare(page: Page) -> bool:
    anchors = page.elements["a"]
    if not _MAX_OWN_LINKS < len(anchors) <= _MAX_LINKS:
        return len(anchors) <= _MAX_OWN_LINKS
    urls = {resolve(page.url, anchor.attrs.sget("href")) for anchor in anchors} - {page.url}
    return sum(host_of(url or "") == host_of(page.url) for url in urls) <= _MAX_OWN_LINKS


Sightings = dict[str, list[int]]
"""By digest, the ids of the pages that showed it. The latest digest comes last."""


class ShortPageLog:
    """Which of each host's URLs have shown which short page.

    A soft 404, a sign-in page or a small app can repeat itself too. So a repeat is only flagged,
    unless it is also worded like a wall. ``save`` is given a host's sightings when they change.
    """

    def __init__(self, save: Callable[[str, Sightings], None]) -> None:
        self._hosts: dict[str, Sightings] = {}
        self._save = save

    def restore(self, host: str, sightings: Sightings) -> list[int]:
        """Add what a run or a worker has stored. Returns the pages that only now are repeats."""
        known, repeats = dict(self._hosts.get(host, {})), list[int]()
        for digest, theirs in sightings.items():
            mine = known.pop(digest, [])
            pages = known[digest] = list({*mine, *theirs})
            if len(pages) >= REPEATS:
                flagged = {page for ids in (mine, theirs) if len(ids) >= REPEATS for page in ids}
                repeats += set(pages) - flagged
        self._hosts[host] = known
        if repeats:
            self._save(host, known)
        return repeats

    def judge(self, host: str, short: ShortPage) -> Reason | None:
        """Why the page may not be the one that was asked for. Raises ``PageError`` for a wall."""
        if len(self._hosts.get(host, {}).get(short.digest, ())) < REPEATS:
            return Reason.BOT_WALL if short.is_refusal else None
        if short.is_refusal:
            raise PageError(Reason.BLOCKED, "a wall (the same refusal at different URLs)")
        return Reason.REPEATED_PAGE

    def add(self, host: str, digest: str, page: int) -> list[int]:
        """Count a finished page that was not known to be a repeat. Returns those that now are."""
        sightings = dict(self._hosts.get(host, {}))
        pages = sightings.pop(digest, [])
        if len(pages) >= REPEATS:
            return [page]  # It was in flight when the repeat was found.
        pages = sightings[digest] = list({*pages, page})
        rare = [other for other, ids in sightings.items() if len(ids) < REPEATS]
        for other in rare[:-_TEXTS_PER_HOST]:
            del sightings[other]
        self._hosts[host] = sightings
        self._save(host, sightings)
        return pages if len(pages) >= REPEATS else []
