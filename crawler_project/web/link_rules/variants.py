"""How far a URL's query takes it from a page of its own, towards a mere view of one."""

import re
from urllib.parse import parse_qsl

_VIEW = re.compile(
    r"do|action|mode|format|output|print\w*|\w*diff\w*|rev\w*|version|oldid|curid|idx|tab\w*"
    r"|sort\w*|order\w*|dir|filter.*|limit|per_?page|replytocom|share|return\w*|redirect\w*|next"
)
_PAGING = re.compile(r"page|paged|pg|page_?(?:no|num|number)|start|offset|from|after|cursor")
_IDENTITY = re.compile(r".*id|title|name|slug|path|[ptf]|topic|thread|post|article|product|item")


def path_of(url: str) -> str:
    """The URL without its query and fragment."""
    return url.partition("#")[0].partition("?")[0]


def variant_distance(url: str) -> int:
    """At least 1, and least for a query that only names a page, as ``doku.php?id=start`` does.

    Some sites have one path for everything, and their pages must still come before their diffs.
    """
    names = {name for name, _ in _params(url) if not _PAGING.fullmatch(name)}
    return 1 + sum(2 if _VIEW.fullmatch(name) else not _IDENTITY.fullmatch(name) for name in names)


def turns_page(url: str, target: str) -> bool:
    """Whether ``target`` is another page of the listing at ``url``."""
    if path_of(url) != path_of(target):
        return False
    changed = _params(url) ^ _params(target)
    return bool(changed) and all(
        _PAGING.fullmatch(name) or (name == "p" and value.isdigit()) for name, value in changed
    )


def _params(url: str) -> set[tuple[str, str]]:
    query = url.partition("#")[0].partition("?")[2].replace(";", "&")
    return {(name.lower(), value) for name, value in parse_qsl(query, keep_blank_values=True)}
