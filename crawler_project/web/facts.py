"""What a job keeps of each page besides its records, for the report and the check of anchors."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from crawler_project.web.links import Link, LinkReader

MAX_TEXT = 200
"""Characters of a link's text."""


class RedirectHop(NamedTuple):
    """One redirect of a chain."""

    url: str
    cause: int | str
    """The HTTP status, ``meta refresh`` or ``script``."""
    target: str
    """With its fragment, if the redirect gave one."""


class ScriptGap(NamedTuple):
    """How much of a page its HTTP body lacked."""

    reason: str
    """Why the body was not taken for the whole page, as a ``Reason``."""
    detail: str
    http_words: int
    rendered_words: int | None
    """``None`` if no browser read the page."""

    @property
    def is_empty(self) -> bool:
        """Whether the body is a shell, or has under a tenth of the page's words."""
        return self.reason == "spa_shell" or self.http_words * 10 < (self.rendered_words or 0)


class WrittenLink(NamedTuple):
    """A link as it stands on a page."""

    target: Link
    fragment: str
    """As written, without ``#``. A route is part of the target instead."""
    text: str
    """Or else the ``alt`` of its image, its ``aria-label`` or its ``title``."""


class PageFacts(NamedTuple):
    """What one visit showed. It is stored by position, so a new field goes last."""

    url: str = ""
    """Where the body came from, after any redirects. Empty if none was read."""
    media_type: str | None = None
    title: str | None = None
    description: str | None = None
    h1: str | None = None
    """The first one's text, which may be empty. ``None`` if the page has none."""
    noindex: bool = False
    canonical: str | None = None
    alternates: Mapping[str, str] = {}
    """By ``hreflang``."""
    has_previous: bool = False
    """It has a ``link`` with ``rel=prev``, as chapters and a listing's later pages do."""
    content_hash: str | None = None
    """The start of the body's SHA-256."""
    template: int | None = None
    anchors: Sequence[str] | None = None
    """What a fragment can name. ``None`` unless the page is HTML and was read whole."""
    base_url: str | None = None
    """Unless it is ``url``."""
    link_encoding: str = "utf-8"
    hrefs: Sequence[str | None] = ()
    texts: Sequence[str] = ()
    """Both as written, which is the cheapest to keep. ``links`` makes sense of them."""
    insecure_assets: Sequence[str] = ()
    """The plain HTTP files that an HTTPS page loads."""
    redirects: Sequence[RedirectHop] = ()
    """From the URL that was asked for. The last may not have been followed, as in a loop."""
    script_gap: ScriptGap | None = None
    listed: Sequence[int] | None = None
    """For a sitemap, the ids of the pages that it lists."""
    response_ms: int | None = None
    """Until the headers of the last reply. ``None`` for a page that a browser read."""

    def links(self, reader: LinkReader, containing: str = "") -> Iterator[WrittenLink]:
        """Every ``a`` and ``area`` that leads to an HTTP URL, in order, repeats included.

        With ``containing``, only those whose href has that text, which spares resolving the rest.
        """
        base = self.base_url or self.url
        for href, text in zip(self.hrefs, self.texts, strict=True):
            if href is None or containing not in href:
                continue
            for link in reader.resolve(base, self.link_encoding, [href]):
                fragment = "" if "#" in link.url else href.partition("#")[2].rstrip()
                yield WrittenLink(link, fragment, " ".join(text.split())[:MAX_TEXT])
