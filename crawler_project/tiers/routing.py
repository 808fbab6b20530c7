"""One page's way up the tiers, and what the router needs from whoever sends it."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from crawler_project.browsers.rendering import RenderRequest, RenderResult
from crawler_project.errors import PageError
from crawler_project.meta import MetaKey
from crawler_project.reasons import Reason
from crawler_project.tiers.tier import Tier
from crawler_project.web.page import Page


class RequestContext(Protocol):
    url: str

    @property
    def user_agent(self) -> str: ...

    def render_request(self, document: Page | None) -> RenderRequest: ...

    def missing(self, page: Page) -> Sequence[str]:
        """The required selectors that the page lacks."""

    def missed(self, cheap: Page, dear: Page) -> str | None:
        """What ``cheap`` lacks of that which the job would keep."""

    def navigation(self) -> AbstractAsyncContextManager[None]:
        """Holds while a browser asks the site for the document."""

    async def announce_held(self) -> None:
        """The page looks whole as fetched, and only waits for an audit."""


class Escalation(NamedTuple):
    source: Tier
    reason: Reason
    detail: str = ""


@dataclass(eq=False, slots=True)
class TierRoute:
    """How a page was got."""

    tier: Tier = Tier.HTTP
    escalations: list[Escalation] = field(default_factory=list)
    template: int | None = None
    provisional: bool = False
    unaudited: bool = False
    incomplete: Reason | None = None
    """Why the page may be less than whole."""
    seconds: dict[Tier, float] = field(default_factory=dict)
    """How long each browser took."""


@dataclass(eq=False, slots=True)
class RoutingState:
    context: RequestContext
    fetched: Page | None
    """``None`` if the reply was too malformed for the HTTP client."""
    route: TierRoute = field(default_factory=TierRoute)
    renderings: dict[Tier, RenderResult | PageError] = field(default_factory=dict)
    reads_scripts: bool = False

    @property
    def rendering(self) -> RenderResult | None:
        """The one from the route's tier."""
        rendering = self.renderings.get(self.route.tier)
        return rendering if isinstance(rendering, RenderResult) else None

    @property
    def last_rendering(self) -> RenderResult | None:
        made = [one for one in self.renderings.values() if isinstance(one, RenderResult)]
        return made[-1] if made else None

    @property
    def scripts(self) -> Sequence[str] | None:
        """The source of every script file that the page loaded, if Lightpanda could read all."""
        rendering = self.renderings.get(Tier.LIGHTPANDA)
        return rendering.scripts if isinstance(rendering, RenderResult) else None


ROUTE = MetaKey[TierRoute]("tiercrawl_route")
"""In ``Request.meta``: how the response was got. It is never stored."""
