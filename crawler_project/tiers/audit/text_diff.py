"""Which differences between two renderings' words matter."""

import re
from collections import Counter
from collections.abc import Iterable

FACT = re.compile(
    r"[$€£¥₹₩₽]\s?\d|\d\s?(?:[$€£¥₹₩₽円元]|(?:usd|eur|gbp|chf|kr|zł)\b)|\b(?:usd|eur|gbp|chf) ?\d"
    r"|\b(?:price|stock|sold out|(?:un)?available|pre-?order|\d+ left)\b",
    re.I,
)
"""A price or an availability: never noise, however short."""

BANNER_TEXT = re.compile(
    r"\b(?:uses?|using|accept|allow|agree to|consent to|verwende[nt]|nutz(?:en|t)|utilis\w+|usa\w*"
    r"|utiliz\w+|gebruik\w*)\b[^.\n]{0,30}\bcookies\b|\bcookie (?:settings|preferences|consent)"
    r"|\bvalue your privacy|\b(?:subscribe|sign up|join) (?:to |for )?(?:our|the) newsletter"
    r"|\bchat with us|\b(?:how )?can (?:we|i) help(?: you)?(?: today)?\?|\bad ?blocker"
    r"|\b(?:need (?:a hand|help)|(?:got|have) any questions)\?",
    re.I,
)
"""What a consent notice, a sign-up prompt or a chat bubble says."""

MARKS = "★⭐✓✔✅☑✗✘❌"
"""Symbols that stand for a word."""

_DAY = r"\d{1,2}(?:st|nd|rd|th)?\b"
_MONTH = (
    r"(?:(?:jan|febr?)(?:uary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|oct(?:ober)?"
    r"|(?:sept?|nov|dec)(?:ember)?)\b\.?"
)
_SPAN = (
    r"(?:\d+|an?|one|a few) ?(?:s|m|h|d|(?:sec|second|min|minute|hr|hour|day|week|month|year)s?)"
)
_RELATIVE = re.compile(
    rf"\b(?:(?:about |over |less than )?(?:{_SPAN},? )+ago|in {_SPAN}(?: {_SPAN})+|just now"
    r"|yesterday|last (?:week|month|year)|\d+[dhm](?: \d+[hms])+)\b|(?:©|copyright) ?[\d–-]{4,9}"
    r"|(?:(?<=\b(?:19|20)\d\d[–-])|(?<=\b(?:19|20)\d\d [–-] ))20\d\d\b"
)
_MOMENT = re.compile(
    r"(?:(?:\d{4}-\d\d-\d\dt?|\b\d{1,2}[/.]\d{1,2}[/.]\d{4}\b"
    r"|\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?z?(?:\s?[ap]m\b)?(?: (?:utc|gmt)[\d+-]*(?: \([a-z ]+\))?)?"
    rf"|\b(?:{_DAY} {_MONTH}|{_MONTH} {_DAY})(?:,? \d{{4}})?"
    r"|\b(?:mon|tue|wed|thu|fri|sat|sun)(?:s?day|nesday|rsday|urday)?\b(?=,? (?:\w+,? )?\d))[, ]*)+"
)
_RANDOM = re.compile(
    r"\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b|\b0\.\d{9,}|\b1\d{12}\b"
    r"|\b(?=\w*\d)(?:(?=\w*[a-z]\d+[a-z]|\w*\d[a-z]+\d)\w{8,}|(?=\w*[A-Za-z])\w{20,})\b"
)
_TICKING = re.compile(
    r"\b(?:viewing|watching|looking at|online|visit(?:or)?s?|views|ticks?|polls?|polled|uptime"
    r"|elapsed|seconds|ms|counter|heartbeats?|session|token|nonce|(?:request|trace) id)\b"
)
_NUMBER = re.compile(r"[0-9]{1,9}")
_WORD = re.compile(rf"\d+(?:[.,]\d+)*|[^\W\d_]+|[{MARKS}]")
_FILLER = frozenset(
    """a accept all and at auto back by clock close code collapse contents copied copy current dark
    date dismiss expand generated hide id is it last less light loaded loading local menu mode more
    navigation next now ok on page permalink prev previous print refreshed reject rendered search
    server share show sidebar skip switch system the theme this time to today toggle top updated
    clipboard content main your""".split()  # noqa: SIM905
)
_OF_COUNTERS = _FILLER | frozenset(
    """are currently customers guests item looking members other others people person product
    request right shoppers so total trace users""".split()  # noqa: SIM905
)
_SHORT_LINE = 80
# A heading has one, and its copy in a table of contents does not.
_PERMALINK_MARKS = " \u200b#¶§🔗"
# One or two new times are clocks, and more are a timetable.
_CLOCKS = 2


def new_content(old: str, new: str) -> list[str]:
    """The lines of ``new`` that say something which ``old`` does not, in any order."""
    old_lines, new_lines = Counter(old.splitlines()), Counter(new.splitlines())
    gone = list((old_lines - new_lines).elements())
    # Scripts copy headings and menus about, but a second "In stock" is about a second product.
    known = {line.strip(_PERMALINK_MARKS) for line in old_lines}
    added = [
        line
        for line in (new_lines - old_lines).elements()
        if line.strip(_PERMALINK_MARKS) not in known
        or (len(line) < _SHORT_LINE and FACT.search(line))
    ]
    spare = Counter(word for line in gone for word in _words(line))
    found = []
    for line in added:
        words = Counter(_words(line))
        # `-` would read all of `spare`, for each line.
        spare.subtract(reused := words & spare)
        if _matters(line, words - reused):
            found.append(line)
    if not found and len(times := _with_new_times(added, gone)) > _CLOCKS:
        return times
    return found


def _normalised(text: str) -> str:
    """``text`` in lower case, without times and random tokens."""
    return _MOMENT.sub(" ", _RELATIVE.sub(" ", _RANDOM.sub(" ", text).lower()))


def _matters(line: str, fresh: Counter[str]) -> bool:
    if fresh.keys() <= _FILLER:
        return False
    if FACT.search(line):
        return True
    if len(line) >= _SHORT_LINE or not (_TICKING.search(line.lower()) and _NUMBER.search(line)):
        return True
    # "2 bedroom flat, harbour views" is no counter.
    others = [word for word in fresh.keys() - _OF_COUNTERS if not _TICKING.match(word)]
    return sum(map(str.isalpha, others)) > 1


def _words(line: str) -> list[str]:
    return _WORD.findall(_normalised(line))


def _with_new_times(added: Iterable[str], gone: Iterable[str]) -> list[str]:
    """A time that is only written in another way has the same numbers."""
    known = [_numbers(moment[0]) for line in gone for moment in _MOMENT.finditer(line.lower())]
    return [
        line
        for line in added
        for moment in _MOMENT.finditer(line.lower())
        if not any(_numbers(moment[0]) <= numbers for numbers in known)
    ]


def _numbers(moment: str) -> set[int]:
    # An hour of the afternoon may be written either way.
    return {
        int(number) % 12 if int(number) < 24 else int(number) for number in _NUMBER.findall(moment)
    }
