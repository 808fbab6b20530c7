"""Every key of ``Request.meta`` that tiercrawl sets, with the type of its value.

A queued page is stored with its request's meta, so stored jobs depend on these spellings.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Generic, Literal, TypedDict, TypeVar

if TYPE_CHECKING:
    from scrapy import Request

T = TypeVar("T")


class MetaKey(str, Generic[T]):
    """A key whose value is of type ``T``. It equals the plain string."""

    def of(self, request: "Request") -> T | None:
        return request.meta.get(self)


class SeedBody(TypedDict):
    """Names a request's body: that of the ``seed`` with this key, with the ``cursor`` put in."""

    seed: str
    cursor: dict[str, Any]


TIER = MetaKey[str]("tiercrawl_tier")
"""Forces a tier for one request."""

PLAIN = MetaKey[bool]("tiercrawl_plain")
"""The reply is wanted as it comes, like a sitemap: only its status is judged."""

CHECK = MetaKey[bool | str]("tiercrawl_check")
"""Only whether the link works is wanted, and not the body."""

OWN_ASSET = "own asset"
"""The value of ``CHECK`` for an asset that is in scope."""

SEED = MetaKey[str]("tiercrawl_seed")
"""The URL that the user gave, whose host is trusted with the job's credentials."""

SEED_BODY = MetaKey[SeedBody]("tiercrawl_body")
"""What the request sends. It is stored in place of the body, which may hold a secret."""

ADDED = MetaKey[bool]("tiercrawl_added")
"""The seed was added while the job ran. It is trusted like a URL of a list."""

ALTERNATIVES = MetaKey[Sequence[str]]("tiercrawl_alternatives")
"""URLs to try in turn if the host cannot be reached, for a seed that had no scheme."""

SAME_DEPTH = MetaKey[bool]("tiercrawl_same_depth")
"""The request spends no depth, as a listing's next page does not."""

PART = MetaKey[str]("tiercrawl_part")
"""Records wait for the request. It is a ``detail`` page, a ``download``, or their ``JOIN``."""

JOIN = "join"
"""The value of ``PART`` for the request that joins a page's records. It is never sent."""

PAGE_ID = MetaKey[int]("tiercrawl_id")
"""The id of a next page whose usual one a detail page has taken."""

SAVED_FILE = MetaKey[dict[str, Any]]("tiercrawl_saved_file")
"""The path, size and hash of the file that a download's body was saved as."""

COLUMNS = MetaKey[dict[str, str]]("tiercrawl_columns")
"""The other cells of the list's row that named the URL."""

ROW_LOGIN = MetaKey[str]("_tiercrawl_login")
"""The ``Authorization`` header that the list's row brought in its URL."""

SIGN_INS = MetaKey[int]("_tiercrawl_sign_ins")
"""How often the job had signed in when the visit's first request was sent."""

CHOSEN_PROXY = MetaKey[str]("_tiercrawl_proxy")
"""The proxy that the job chose for the request, with its credentials. Empty if it chose none."""
PROXY_TRIES = MetaKey[int]("_tiercrawl_proxy_tries")
"""How often a proxy has failed a request that is not in the queue."""

OURS = MetaKey[Literal["robots.txt", "part of a page"]]("_tiercrawl_ours")
"""What tiercrawl itself wants a request for that is not in the queue."""

FIRST_BYTES = MetaKey[int]("_tiercrawl_first_bytes")
"""Only so much of the content is wanted, and a longer one is no error."""

SITEMAP = MetaKey[dict[str, Any]]("tiercrawl_sitemap")
"""What a sitemap said about the URL."""

SITEMAP_NESTING = MetaKey[int]("tiercrawl_nesting")
"""How many sitemap indexes led to this sitemap."""

SITEMAP_GUESSES = MetaKey[Sequence[str]]("tiercrawl_guesses")
"""The usual paths that are left to try, if this one holds no sitemap."""

HOPS = MetaKey[Sequence[tuple[str, int | str, str]]]("tiercrawl_hops")
"""The fields of a ``RedirectHop``, for each redirect that the visit has met."""

STREAK = MetaKey[Sequence[int]]("tiercrawl_streak")
"""How the chain of links that led here has gone, by which traps are noticed."""

EARLIER_PAGES = MetaKey[Sequence[int]]("tiercrawl_earlier_pages")
"""Digests of a listing's first and latest page, by which a repeat is noticed."""

VERBATIM = MetaKey[bool]("verbatim_url")
"""Scrapy's key for a URL that is to be sent as it is. Ours come from a WHATWG parser."""
