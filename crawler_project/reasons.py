"""Why a page was escalated, failed or skipped. Records, logs and stats use these words."""

from enum import StrEnum, auto


class Reason(StrEnum):
    """Why something happened to a page. The values are stored, so they keep their spelling."""

    # A tier did not give the whole page.
    SPA_SHELL = auto()
    SMALL_BODY = auto()
    REQUIRE = auto()
    CHECK = auto()
    AUDIT = auto()
    TEMPLATE = auto()
    MEMORY = auto()
    BOT_WALL = auto()
    MALFORMED_REPLY = auto()
    CANVAS = auto()
    SERVICE_WORKER = auto()
    MISSING_API = auto()
    SCRIPT_ERROR = auto()
    INFINITE_SCROLL = auto()
    LOAD_MORE = auto()
    FAILED_REQUEST = auto()
    REPEATED_PAGE = auto()
    VIRTUAL_LIST = auto()
    FRAME = auto()
    NEXT_PAGE = auto()
    CLOSED_PANEL = auto()

    # A browser could not do its work.
    BROWSER_MISSING = auto()
    BROWSER_CRASH = auto()
    RENDER_TIMEOUT = auto()
    RENDER_FAILED = auto()
    PAGE_SCRIPT = auto()

    # The page failed.
    HTTP_STATUS = auto()
    BLOCKED = auto()
    DNS = auto()
    REFUSED = auto()
    TLS = auto()
    TIMEOUT = auto()
    CONNECTION = auto()
    PROXY = auto()
    REDIRECT_LOOP = auto()
    TOO_LARGE = auto()
    TOO_DEEP = auto()
    BAD_ENCODING = auto()
    NOT_A_FILE = auto()
    ROBOTS_UNAVAILABLE = auto()
    PRIVATE_ADDRESS = auto()
    INVALID_URL = auto()
    BAD_SITEMAP = auto()
    ANCHOR = auto()
    API_ERROR = auto()
    SIGNED_OUT = auto()
    CRASHED = auto()
    ERROR = auto()

    # The page was left alone on purpose.
    ROBOTS = auto()
    OUT_OF_SCOPE = auto()
    FILTERED = auto()
    NOT_FOLLOWED = auto()
    DEPTH = auto()
    MAX_PAGES_PER_HOST = auto()
    NOINDEX = auto()
    LOGOUT = auto()
    ACTION = auto()
    MEDIA = auto()
    TRAP = auto()
    URL_TOO_LONG = auto()
    SITEMAP_NESTING = auto()
    NOT_MODIFIED = auto()
    UNVERIFIED = auto()
    IGNORED = auto()
    DROPPED = auto()

    # Another page holds the record.
    REDIRECT = auto()
    SAME_CONTENT = auto()


BROKEN = frozenset(
    {Reason.HTTP_STATUS, Reason.DNS, Reason.REFUSED, Reason.TLS, Reason.TIMEOUT, Reason.CONNECTION}
    | {Reason.REDIRECT_LOOP, Reason.INVALID_URL, Reason.BAD_ENCODING, Reason.ANCHOR}
)
"""The failures that a reader who followed the link would meet too."""

REFUSING_STATUSES = frozenset({401, 402, 403, 405, 406, 418, 429, 451, 999})
"""Sites give these to any crawler, whether or not the page is there. LinkedIn's is 999."""
