"""What a class, an id or an attribute's value says, and how likely it is to last."""

import re
from functools import lru_cache

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_A-Za-z]+")
_TOOL = re.compile(r"(?:css|sc|jsx|jss|svelte|emotion|ember|astro|ng|radix|v|data-v)-|_|:")
_HASH = re.compile(r"\d{3}|\d[A-Za-z]+\d|[A-Za-z]\d+[A-Za-z]|^\d[A-Za-z]{4}|[^aeiouy\W\d_]{6}")
_MODULE = re.compile(r"([A-Za-z-]+_[A-Za-z-]+__|.{4,}___)[\w-]{5,8}")
_NAMED_HASH = re.compile(
    r"(_[A-Za-z][A-Za-z-]+_)[a-z\d]{5}_\d+"  # Vite
    r"|([A-Za-z][\w-]+-sc-)[a-z\d]{5,8}-\d+"  # styled-components
    r"|([A-Z][A-Za-z]+_[A-Za-z]+__)[\w-]{5}"  # Next.js
)
_SUFFIXED = re.compile(r"(.*[A-Za-z]{3}.*[-_])[A-Za-z\d]{5,10}")
_SHORT_WORDS = frozenset({"Id", "ID", "No", "To", "On", "Of", "Up", "In", "By", "At", "Is", "is"})
_UTILITY = re.compile(
    r"-?(?:[mp][trblxyse]?|[whzd]|gap|space|col|cols|row|order|offset|flex|grid|items|justify|self"
    r"|align|text|font|fw|fs|bg|border|rounded|shadow|leading|tracking|min|max|overflow|opacity"
    r"|float|pull|inline|block|relative|absolute|clearfix|container|wrapper|wrap|inner|left|right"
    r"|center|small|large|bold|italic|uppercase|truncate|btn|pure|uk|notranslate)(?:-.*|\d*)"
    r"|(?:top|bottom|inset|basis|ring|aspect|duration|size|lh|line-clamp)-(?:\d.*|[xy]-.*|full|auto)"
    r"|(?:whitespace|cursor|transition|object|break|grow|shrink|lh|xs|sm|md|lg|xl)(?:-.*)?"
    r"|(?:pointer-events|translate|backdrop|outline|divide|snap|ease)-.*|select-(?:none|all)"
    r"|hidden|underline|capitalize|lowercase|antialiased|sticky|fixed|group|peer|prose|gray|f\d"
    r"|(?:.*-)?(?:sr-only|visually-hidden)|(?:a-)?colou?r-(?:primary|secondary|base)|a-size-.*"
    r"|Mui[A-Z].*|(?:chakra|mantine)-.*|.*[:\[/!].*"
)
_STATES = frozenset(
    """active selected current first last odd even is has no not in out on off new open closed
    instock outofstock available unavailable sold featured sale onsale now special discounted
    reduced highlight highlighted sponsored loaded lazy success danger warning red green low
    high""".split()  # noqa: SIM905
)

_SYNONYMS = (
    {"name", "title", "headline"},
    {"brand", "manufacturer", "maker", "vendor"},
    {"price", "cost"},
)

Hint = frozenset[str]
"""The words of a field's name. Markup and keys that share one are preferred."""

GENERATED = 7.0
"""The risk of a name that the site's next build will change."""


@lru_cache(maxsize=8192)
def words_of(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(name))


@lru_cache(maxsize=8192)
def is_generated(name: str) -> bool:
    """Whether a build tool made the name, as with ``css-1x2y3z``."""
    is_module = _MODULE.fullmatch(name) and not re.search("__[a-z_-]+$", name)
    is_from_tool = _TOOL.match(name) or is_module or _NAMED_HASH.fullmatch(name)
    return bool(is_from_tool) or any(map(_is_hash, re.split(r"[-_\s]+", name)))


def _is_hash(part: str) -> bool:
    pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]|\d+", part)
    scraps = [one for one in pieces if len(one) < 3 and one not in _SHORT_WORDS]
    is_mixed = 4 < len(part) < 9 and not part.islower() and not part.isupper()
    is_jumbled = bool(scraps) if is_mixed else len(scraps) > 2 and not part.isupper()
    return len(part) > 2 and bool(is_jumbled or _HASH.search(part))


def stem_of(name: str) -> str | None:
    """The lasting start of ``Price_amount__x7Yz2`` or ``post-1234``."""
    if named := _NAMED_HASH.fullmatch(name):
        return next(filter(None, named.groups()))
    if serial := re.fullmatch(r"(\D{3,}[-_])\d+", name):
        return None if is_generated(serial[1]) else serial[1]
    module = _MODULE.fullmatch(name) or _SUFFIXED.fullmatch(name)
    stem = module and module[1]
    return stem if stem and is_generated(name) and not is_generated(stem.lstrip("_")) else None


@lru_cache(maxsize=8192)
def risk_of(name: str) -> float:
    """How likely a name is to differ on other pages. Zero if it says what its element is."""
    if is_generated(name):
        return GENERATED
    if _STATES.intersection(words_of(name)):
        return 2.5
    if _UTILITY.fullmatch(name):
        return 1.5
    return 2.0 if re.search(r"\d", name) else 0.0


def stable_part(name: str) -> str | None:
    """The part of a name that other pages will share, if any is."""
    return stem_of(name) or (None if is_generated(name) else name)


def field_name(text: str) -> str:
    return "_".join(words_of(text)[:4])


def hint_of(name: str) -> Hint:
    words = frozenset(word for word in words_of(name) if len(word) > 2)
    return words.union(*(group for group in _SYNONYMS if words & group))
