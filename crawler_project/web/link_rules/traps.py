"""Detects crawler traps: sites that generate URLs without end.

Some traps show in a single URL, and others only along a chain of links.
"""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from urllib.parse import unquote

from crawler_project.web.page import Page
from crawler_project.web.text import visible_text
from crawler_project.web.urls import split_origin

MAX_REPEATS = 4
MAX_SEGMENTS = 40
MAX_PARAMS = 100
MAX_STREAK = 100

Streak = Sequence[int]
"""A chain of links: its length, how many of its last steps were stale, and recent fingerprints."""

# Numbered articles that link to each other are fewer steps apart than this even by the million,
# and so never pay for a fingerprint, which costs as much as all the rest of a page.
_UNCHECKED_STEPS = 12
# A calendar's links may alternate between its day, week, month and year views.
_RECENT_FINGERPRINTS = 4
_MONTHS = """
    jan january feb february mar march apr april may jun june jul july aug august sep sept
    september oct october nov november dec december januar februar märz mai juni juli oktober
    dezember janvier février mars avril juin juillet août septembre octobre novembre décembre
    enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre
    gennaio febbraio aprile maggio giugno luglio settembre ottobre dicembre janeiro fevereiro
    março maio junho julho setembro outubro novembro dezembro januari februari maart mei augustus
    январь февраль март апрель май июнь июль август сентябрь октябрь ноябрь декабрь"""
_DAYS = """
    mon monday tue tuesday wed wednesday thu thursday fri friday sat saturday sun sunday montag
    dienstag mittwoch donnerstag freitag samstag sonntag lundi mardi mercredi jeudi vendredi
    samedi dimanche lunes martes miércoles jueves viernes sábado domingo lunedì martedì mercoledì
    giovedì venerdì sabato domenica segunda terça quarta quinta sexta feira maandag dinsdag
    woensdag donderdag vrijdag zaterdag zondag понедельник вторник среда четверг пятница суббота
    воскресенье"""
_MONTH_NAMES = frozenset(_MONTHS.split())
_CALENDAR_WORDS = _MONTH_NAMES.union(_DAYS.split())
_NUMBER = re.compile(r"(?<![a-z\d])\d+(?:st|nd|rd|th|am|pm|ms|s)?(?![a-z\d])")
_DIGITS = re.compile(r"\d+")
_URL_WORD = re.compile(r"-?[a-z\d]+")
_DATE = re.compile(r"(?:\d\d? ){0,2}(?:1[89]|2\d)\d\d(?:[01]\d(?:[0-3]\d)?| \d\d?(?: \d\d?)?)?")


def url_trap(url: str, *, max_repeats: int = MAX_REPEATS) -> str | None:
    """Why ``url`` looks like part of a trap, or ``None`` if it does not."""
    if url.count("/") - 2 <= min(max_repeats, MAX_SEGMENTS) and "?" not in url and "%" not in url:
        return None
    path, _, query = split_origin(url)[1].partition("?")
    segments, params = path.split("/")[1:], query.split("&")
    if len(segments) > MAX_SEGMENTS:
        return f"the path has more than {MAX_SEGMENTS} segments"
    if len(params) > MAX_PARAMS:
        return f"the query has more than {MAX_PARAMS} parameters"
    # Dates, tiles and sharded folders repeat small numbers without being traps.
    named = [segment for segment in segments if len(segment) > 2 or not segment.isdigit()]
    for kind, parts in (("path segment", named), ("parameter", params)):
        if len(parts) - len(set(parts)) >= max_repeats:
            part, count = Counter(parts).most_common(1)[0]
            if count > max_repeats:
                return f'the {kind} "{part}" comes {count} times'
    if "%" + "25" * max_repeats in url or "amp;" * (max_repeats + 1) in query.replace("%3B", ";"):
        return "the URL has been escaped over and over"
    return None


def extend_streak(
    streak: Streak | None, parent_url: str, child_url: str, page: Page, links: Iterable[str]
) -> Streak | None:
    """The streak of the link from ``page`` to ``child_url``, given the page's own streak.

    A streak follows links from one numbered or dated URL to another like it, and any other link
    gets ``None``. A step is stale if the page has the words, pictures and links of one just before
    it, apart from numbers and dates. ``links`` must be all the URLs that the page links to, so that
    the order of the crawl cannot matter.
    """
    if not _is_step(parent_url, child_url):
        return None
    steps, stale, *recent = streak or (0, 0)
    if steps < _UNCHECKED_STEPS:
        return [steps + 1, 0]
    fingerprint = streak_fingerprint(page, parent_url, links)
    others = [other for other in recent if other != fingerprint]
    stale = stale + 1 if fingerprint in recent else 0
    return [steps + 1, stale, fingerprint, *others[: _RECENT_FINGERPRINTS - 1]]


def streak_trap(streak: Streak | None, *, max_streak: int = MAX_STREAK) -> str | None:
    """Why a link that carries ``streak`` should not be followed, if it should not."""
    if streak and streak[1] >= max_streak:
        return f"{streak[1]} pages in a row differed only in numbers and dates"
    return None


@lru_cache(maxsize=4096)
def _url_pattern(url: str) -> tuple[str, str, bool] | None:
    """A numbered URL's path and query with what varies masked, and whether it names a date."""
    rest = split_origin(url)[1]
    if not _DIGITS.search(rest):
        return None
    rest = unquote(rest).lower()
    numbers = " ".join(_DIGITS.findall(rest))
    # A bare year is as likely the 2,026th page of a listing.
    dated = bool(_DATE.fullmatch(numbers))
    dated = dated and (len(numbers) > 4 or not _MONTH_NAMES.isdisjoint(re.findall(r"\w+", rest)))
    path, _, query = _URL_WORD.sub(_mask, rest).partition("?")
    return path, query, dated


def _mask(word: re.Match[str]) -> str:
    letters = word[0].lstrip("-")
    return word[0] if letters.isalpha() and letters not in _MONTH_NAMES else "0"


def _is_step(parent_url: str, child_url: str) -> bool:
    parent = _url_pattern(parent_url)
    child = parent and _url_pattern(child_url)
    return bool(parent and child and (parent[0] == child[0] or (parent[2] and child[2])))


def compares_pages(streak: Streak | None) -> bool:
    """Whether the next step of a streak needs the page's ``streak_fingerprint``."""
    return bool(streak and streak[0] >= _UNCHECKED_STEPS)


def streak_fingerprint(page: Page, url: str, links: Iterable[str]) -> int:
    """Equal for pages that differ only in numbers and dates."""
    return page.read_once(("streak", url), lambda: _fingerprint(page, url, links))


def _fingerprint(page: Page, url: str, links: Iterable[str]) -> int:
    words = _words(visible_text(page).lower()) - _CALENDAR_WORDS
    targets = {link for link in links if _leads_elsewhere(url, link)}
    pictures = {node.attrs.sget("src") for node in page.tree.css("img")} if page.is_html else set()
    return zlib.crc32("\n".join(sorted(words | targets | pictures)).encode())


def _words(text: str) -> set[str]:
    """Without numbers. Most tokens are plain words, which need no regex."""
    tokens = set(text.split())
    plain = set(filter(str.isalpha, tokens))
    return plain.union(re.findall(r"\w+", _NUMBER.sub(" ", " ".join(tokens - plain))))


def _leads_elsewhere(url: str, link: str) -> bool:
    """Whether ``link`` is more than the next step, or this page sorted, printed or shared."""
    here, there = _url_pattern(url), _url_pattern(link)
    if not here or not there:
        return True
    if here[:2] == there[:2] or (here[2] and there[2]):
        return False
    rest, link_rest = unquote(split_origin(url)[1]), unquote(split_origin(link)[1])
    if here[0] == there[0] and _DIGITS.findall(rest) == _DIGITS.findall(link_rest):
        return False
    return rest not in link_rest.partition("?")[2]
