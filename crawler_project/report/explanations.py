"""The reasons for failed and incomplete pages, in a site owner's words."""

from crawler_project.reasons import Reason

_EXPLANATIONS: dict[str, str] = {
    Reason.HTTP_STATUS: "The server answered with an error.",
    Reason.BLOCKED: "A bot wall stood in front of the page.",
    Reason.DNS: "The host name does not resolve.",
    Reason.REFUSED: "The server refused the connection.",
    Reason.TLS: "The certificate or the TLS handshake is faulty.",
    Reason.TIMEOUT: "The server did not answer in time.",
    Reason.CONNECTION: "The connection broke.",
    Reason.REDIRECT_LOOP: "The redirects do not end.",
    Reason.TOO_LARGE: "The body is larger than the job allows.",
    Reason.BAD_ENCODING: "The body could not be decompressed.",
    Reason.ROBOTS_UNAVAILABLE: "robots.txt could not be read, so the host was left alone.",
    Reason.PRIVATE_ADDRESS: "The URL leads to a private address, which the job may not request.",
    Reason.INVALID_URL: "The URL, or one that it redirects to, is not valid.",
    Reason.BAD_SITEMAP: "The file is not a valid sitemap.",
    Reason.REQUIRE: "The page lacks what the job requires of a whole page.",
    Reason.BROWSER_MISSING: "The page needs a browser, and none was installed.",
    Reason.RENDER_TIMEOUT: "The page did not finish loading in a browser.",
    Reason.SPA_SHELL: "The page stayed an empty shell.",
    Reason.FAILED_REQUEST: "A script, or the data that it asked for, did not arrive.",
    Reason.INFINITE_SCROLL: "The page was still growing when scrolling stopped.",
    Reason.LOAD_MORE: 'A "Load more" button had more to give.',
    Reason.VIRTUAL_LIST: "A list has more rows than were read.",
    Reason.FRAME: "The content of a frame is missing.",
    Reason.NEXT_PAGE: "Some further pages of a listing are missing.",
    Reason.CLOSED_PANEL: "The content of a tab or a toggle is missing.",
    Reason.REPEATED_PAGE: "Other URLs show the same short page, which may be a wall or an error.",
}


def explanation_of(reason: str) -> str:
    return _EXPLANATIONS.get(reason, "The crawler could not get the whole page.")
