"""The state of one page as it goes up the tiers, and what the router needs from Scrapy's side."""

from collections.abc import Collection, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from crawler_project.browsers.failures import RequestFailure
from crawler_project.browsers.rendering import RenderRequest, RenderResult, Screenshot
from crawler_project.errors import PageError
from crawler_project.meta import MetaKey
from crawler_project.reasons import Reason
from crawler_project.tiers.tier import Tier
from crawler_project.web.facts import ScriptGap
from crawler_project.web.page import Page


class FrameSource(Protocol):
    """Where the documents of a page's frames come from. Each method may raise ``PageError``."""

    async def admit(self, url: str) -> None:
        """Check that robots.txt and the job's filters allow the URL."""

    async def for_browser(self, url: str) -> Page | None:
        """The document if it has been fetched, or ``None`` if a browser may ask for it."""

    async def fetch(self, url: str) -> Page:
        """The document at the end of any redirects, if it is admitted."""


class RequestContext(Protocol):
    """What the router needs to know of a request and its job, without depending on Scrapy."""

    url: str
    frames: FrameSource

    @property
    def user_agent(self) -> str: ...

    @property
    def render_retries(self) -> int:
        """The retries that the request is allowed, or 0 if it must be rendered only once."""

    def back_off(self, failure: RequestFailure, tries: int) -> float | None:
        """The seconds to wait after so many failed tries, or ``None`` if the site asks too many.

        If the site is throttling, the host's other pages wait as long.
        """

    def render_request(self, document: Page | None) -> RenderRequest:
        """What to ask a browser for. Without a ``document`` it makes a real navigation."""

    def missing(self, page: Page) -> Sequence[str]:
        """The required selectors that the page lacks."""

    def missed(self, lower: Page, higher: Page) -> str | None:
        """What ``higher`` has that the job would keep and ``lower`` lacks, in a few words."""

    def navigation(self) -> AbstractAsyncContextManager[None]:
        """A context to hold while a browser requests the document, for the host's politeness."""

    async def announce_held(self) -> None:
        """Say that the page looks whole and only waits for an audit, so its links can be used."""


class Escalation(NamedTuple):
    """Why a page was passed up from the ``source`` tier."""

    source: Tier
    reason: Reason
    detail: str = ""


@dataclass(eq=False, slots=True)
class TierRoute:
    """Which tier gave a page and why, as its record reports it."""

    tier: Tier = Tier.HTTP
    escalations: list[Escalation] = field(default_factory=list)
    template: int | None = None
    provisional: bool = False
    """Accepted while an audit of its template was still under way."""
    unaudited: bool = False
    """Accepted though no page of its template has been audited, or is being."""
    incomplete: Reason | None = None
    """Why the page may be less than whole."""
    seconds: dict[Tier, float] = field(default_factory=dict)
    """How long each browser took."""
    sections: Collection[int] = ()
    """The ids of the page's links that are routes to a part of the page itself."""
    more_url: str | None = None
    """Where a "Load more" leads that a browser found to be a link to another page."""
    screenshot: Screenshot | None = None
    script_gap: ScriptGap | None = None
    short_page: str | None = None
    """The digest of a short page that is not yet known to be at other URLs too."""


@dataclass(eq=False, slots=True)
class RoutingState:
    """Everything that has been fetched, rendered and decided for one page so far."""

    context: RequestContext
    fetched: Page | None
    """``None`` if the reply was too malformed for the HTTP client."""
    route: TierRoute = field(default_factory=TierRoute)
    renderings: dict[Tier, RenderResult | PageError] = field(default_factory=dict)
    reads_scripts: bool = False
    records_doubts: bool = False
    reads_controls: bool = True
    can_navigate: bool = True
    """False for a POST, which a browser can be handed the reply to, but would ask for by GET."""

    @property
    def rendering(self) -> RenderResult | None:
        """The result from the route's tier, if that is a browser and it succeeded."""
        rendering = self.renderings.get(self.route.tier)
        return rendering if isinstance(rendering, RenderResult) else None

    @property
    def last_rendering(self) -> RenderResult | None:
        made = [one for one in self.renderings.values() if isinstance(one, RenderResult)]
        return made[-1] if made else None

    @property
    def failed_request(self) -> str | None:
        """What failed in the route's own rendering or in the last one. Neither is then evidence."""
        renderings = filter(None, (self.rendering, self.last_rendering))
        return next(filter(None, (one.failed_request for one in renderings)), None)

    @property
    def scripts(self) -> Sequence[str] | None:
        """The source of every script file that the page loaded, if Lightpanda could read all."""
        rendering = self.renderings.get(Tier.LIGHTPANDA)
        if isinstance(rendering, RenderResult) and not rendering.failed_request:
            return rendering.scripts
        return None


ROUTE = MetaKey[TierRoute]("tiercrawl_route")
"""In ``Request.meta``: how the response was got. It is never stored."""
