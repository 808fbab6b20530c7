"""The real router, auditor and memory, around browsers that answer from a table."""

import asyncio
from collections import Counter
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from crawler_project.browsers.rendering import RenderRequest, RenderResult
from crawler_project.errors import PageError
from crawler_project.extract.css import matches
from crawler_project.tiers.audit.auditor import TemplateAuditor
from crawler_project.tiers.audit.comparison import audited_content, missed
from crawler_project.tiers.audit.plan import AuditPlan
from crawler_project.tiers.memory import TierMemory
from crawler_project.tiers.renderer import TierRenderer
from crawler_project.tiers.retries import SECONDS_PER_RETRY, RenderRetrier
from crawler_project.tiers.router import TierRouter
from crawler_project.tiers.routing import RoutingState
from crawler_project.tiers.tier import Tier
from crawler_project.web.page import Page
from tests.tiers.pages import PROSE, framed, page

LATE = "Words that only a script brings"
SHELL = framed("<div id=root></div>")
STATIC = framed(f"{PROSE}<div class=more></div>")
"""It looks whole, though a script may fill its placeholder."""
FILLED = framed(f"{PROSE}<div class=more>{LATE}</div>")
FULLER = framed(f"{PROSE}<div class=more>{LATE}</div><p>Sales doubled, says the chart</p>")


class Clock:
    now = 1e9

    def __call__(self):
        return self.now


def rendered(body, *, status=200, url=None, **fields):
    """A browser's answer. ``fields`` are those of ``RenderResult``."""

    def answer(request):
        document = page(body, status=status, url=url or request.url, rendered=True)
        scripts = fields.get("scripts") if request.reads_scripts else None
        doubts = fields.get("doubts") if request.records_doubts else None
        return RenderResult(page=document, **fields | {"scripts": scripts, "doubts": doubts})

    return answer


class FakeBrowser:
    """Answers with markup, ``rendered(...)``, a ``PageError``, or a list of those in turn."""

    def __init__(self):
        self.answers = {}
        self.requests = []
        self.problem = None
        self.running = asyncio.Event()
        """Clear it to keep renders from finishing."""
        self.running.set()

    def why_unusable(self, user_agent):
        return self.problem

    async def render(self, request):
        self.requests.append(request)
        await self.running.wait()
        answer = self.answers[request.url]
        answer = answer.pop(0) if isinstance(answer, list) else answer
        if isinstance(answer, PageError):
            raise answer
        return (rendered(answer) if isinstance(answer, str) else answer)(request)


@dataclass
class FakeContext:
    url: str
    required: tuple = ()
    user_agent: str = "tiercrawl"
    held: bool = False
    navigations: int = 0
    frames: object = None
    render_retries: int = 2
    waits: list = field(default_factory=list)

    def back_off(self, failure, tries):
        """A real one's waits, in ten-thousandths of their length."""
        self.waits.append(2 ** (tries - 1))
        return self.waits[-1] / 10_000

    def render_request(self, document):
        return RenderRequest(url=self.url, document=document, user_agent=self.user_agent)

    def missing(self, page):
        return [selector for selector in self.required if not matches(page, selector)]

    def missed(self, lower, higher):
        return missed(audited_content(lower, [], {}), audited_content(higher, [], {}))

    @asynccontextmanager
    async def navigation(self):
        self.navigations += 1
        yield

    async def announce_held(self):
        self.held = True


@dataclass
class Outcome:
    """How one page fared. It has neither a ``page`` nor an ``error`` while it waits."""

    routing: RoutingState
    page: Page | None = None
    error: PageError | None = None

    @property
    def route(self):
        return self.routing.route

    @property
    def path(self):
        """Each tier that was left and why, and then the tier that gave the page."""
        assert self.page, self.error or "the page is still waiting"
        steps = [f"{source}:{reason}" for source, reason, _ in self.route.escalations]
        return " ".join([*steps, self.route.tier])


@dataclass
class Recorder:
    verdicts: dict = field(default_factory=dict)
    unproven: set = field(default_factory=set)
    counts: Counter = field(default_factory=Counter)

    def record_verdict(self, template, tier):
        self.verdicts[template] = tier

    def record_unproven(self, template, unproven):
        (self.unproven.add if unproven else self.unproven.discard)(template)

    def count(self, name):
        self.counts[name] += 1


class RoutedJob:
    """One job's router. ``audits`` holds the arguments of ``AuditPlan``, or ``None`` for off."""

    def __init__(
        self, loop, memory_path, clock, audits=(), checks=(), kind=TemplateAuditor, render_errors=()
    ):
        self.lightpanda, self.chromium = FakeBrowser(), FakeBrowser()
        self.memory = TierMemory(memory_path, clock)
        self.recorder = Recorder()
        self.plan = None if audits is None else AuditPlan(**dict(audits))
        browsers = {Tier.LIGHTPANDA: self.lightpanda, Tier.CHROMIUM: self.chromium}
        self.renderer = renderer = TierRenderer(browsers, 100, checks, render_errors)
        renderer.retrier = RenderRetrier(SECONDS_PER_RETRY / 10_000)
        self.auditor = kind(renderer, self.plan, self.memory, self.recorder)
        self._router = TierRouter(renderer, self.auditor, self.memory)
        self._loop = loop
        self._tasks = []

    @property
    def renders(self):
        """How many pages Lightpanda and Chromium have been given."""
        return len(self.lightpanda.requests), len(self.chromium.requests)

    def start(self, http, light=None, heavy=None, *, force=None, require=(), host="shop", **reply):
        """Route a page until it is done or waits. By default a tier gives what the last did."""
        url = f"https://{host}.example/{len(self._tasks)}"
        self.lightpanda.answers[url] = light or http
        self.chromium.answers[url] = heavy or light or http
        fetched = None if http is None else page(http, url=url, **reply)
        outcome = Outcome(RoutingState(FakeContext(url, require), fetched))
        self._tasks.append(self._loop.create_task(self._route(outcome, force)))
        for _ in range(10):
            self._loop.run_until_complete(asyncio.sleep(0))
        return outcome

    def finish(self):
        """Let the browsers answer, and every page come to its end."""
        self.lightpanda.running.set()
        self.chromium.running.set()
        self._loop.run_until_complete(asyncio.wait_for(asyncio.gather(*self._tasks), 30))

    def get(self, *answers, **options):
        outcome = self.start(*answers, **options)
        self.finish()
        return outcome

    async def _route(self, outcome, force):
        router, routing = self._router, outcome.routing
        try:
            outcome.page = await (router.force(routing, force) if force else router.choose(routing))
        except PageError as error:
            outcome.error = error
