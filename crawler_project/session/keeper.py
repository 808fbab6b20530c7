"""Keeps a run signed in: judges ``session.check``, and signs in when the session has ended."""

import asyncio
import hashlib
import logging
import math
import re
import time
from typing import NamedTuple

from scrapy.crawler import Crawler

from crawler_project import signals
from crawler_project.errors import PageError, SignedOutError, SignInError, TiercrawlError
from crawler_project.extract.css import matches
from crawler_project.frontier import Frontier, PageVisit
from crawler_project.job.run import JobRun, shared
from crawler_project.meta import CHECK, SIGN_INS
from crawler_project.reasons import Reason
from crawler_project.session.client import SessionClient, session_request
from crawler_project.session.forms import asks_for_password
from crawler_project.session.sign_in import FormSignIn
from crawler_project.session.state import SessionState
from crawler_project.store.notes import SIGN_IN, SignInState
from crawler_project.tiers.scripts import has_scripts
from crawler_project.tiers.validity.shells import is_nearly_empty, shell_evidence
from crawler_project.web.link_rules.actions import url_action
from crawler_project.web.link_rules.variants import path_of
from crawler_project.web.page import Page
from crawler_project.web.urls import (
    host_of,
    parse_seed,
    registered_domain,
    split_origin,
    without_credentials,
)

logger = logging.getLogger(__name__)

MAX_FUTILE_SIGN_INS = 3
"""Sign-ins in a row that give no page, after which the job stops."""
REFUSAL_SECONDS = 300
"""How long no other worker tries a password that was refused."""

_SIGN_IN_URL = re.compile(r"log[-_]?[io]n|sign[-_]?in|\bsso\b|\bo?auth", re.IGNORECASE)
_REFUSALS = (401, 403, 404)
"""What sites answer a stranger with. Some hide their private pages as missing."""


class ControlPage(NamedTuple):
    """A page that matches ``session.check`` for as long as the session holds."""

    url: str
    may_need_browser: bool


class SessionKeeper:
    """Tells an ended session from a page that merely lacks the check, and renews it.

    The session has ended only if a control page no longer matches either. Pages then go back to the
    queue, and no more start until the sign-in is over.
    """

    def __init__(self, crawler: Crawler) -> None:
        self._job, self._frontier = JobRun.of(crawler), Frontier.of(crawler)
        options = self._job.options.session
        self.client = SessionClient(crawler)
        self._session, self._check = SessionState.of(crawler), options.check
        self._sign_in = options.login and FormSignIn(self.client, options.login, options.check)
        self._state = SignInState(count=0, page=None, refused=None, at=0)
        self._is_signed_in = not options.login
        self._controls: dict[str, ControlPage] = {}
        """By site, its latest page that matched."""
        self._probing = asyncio.Lock()
        self._held_at: dict[str, float] = {}
        """By control page, when the last request began that found the session whole."""
        self._renewal: asyncio.Task[None] | None = None
        self._futile = 0
        """Renewals since a page was last accepted."""
        if options.login:
            crawler.signals.connect(self._open, signals.job_opened)
            crawler.signals.connect(self._close, signals.job_winding_up)

    @staticmethod
    def of(crawler: Crawler) -> "SessionKeeper":
        return shared(crawler, SessionKeeper)

    async def _open(self) -> None:
        await self._frontier.follow_notes(SIGN_IN, self._restore)
        # Without a check, nothing would tell that the stored session has ended.
        self._is_signed_in = bool(
            self._check and self._state["count"] and not self._state["refused"]
        )
        self._frontier.vet_visits(self._vet_turn)

    def _restore(self, _: str, state: SignInState) -> None:
        self._state = state
        self._is_signed_in |= not state["refused"]

    def _close(self) -> None:
        if self._renewal:
            self._renewal.cancel()

    # What a visit meets. Each raises ``SignedOutError`` if the page is to be queued again.

    def _vet_turn(self, visit: PageVisit) -> PageError | None:
        if not self._is_signed_in:
            self._start_renewal()
            return SignedOutError(visit.lease.url)
        if not visit.spent:
            visit.request.meta[SIGN_INS] = self._state["count"]
        # A redirect from before a sign-in may lead to the form, and not to the page.
        return SignedOutError(visit.lease.url) if self._is_stale(visit) else None

    async def vet_redirect(self, visit: PageVisit, url: str) -> None:
        """A redirect to sign in may never be followed, for its scope or for robots.txt."""
        if not (self._check or self._sign_in) or CHECK.of(visit.request):
            return
        if not self._check:
            if self._names_form(url) and not self._names_form(visit.lease.url):
                raise self._ended(visit)
        elif _SIGN_IN_URL.search(url) and (control := self._control_for(visit)):
            await self._vet_session(visit, control)

    def _names_form(self, url: str) -> bool:
        """Whether it is the sign-in page's own URL, with any query, such as ``/login?next=/7``."""
        is_there = self._sign_in and path_of(url) == path_of(self._sign_in.url)
        return bool(is_there and _SIGN_IN_URL.search(split_origin(url)[1]))

    async def vet_reply(self, visit: PageVisit, page: Page) -> bool:
        """Whether the page is excused from the check. Finding that out now spares the browsers."""
        if not self._check:
            if self._sign_in and asks_for_password(page) and self._sign_in.is_shown_by(page):
                url = visit.lease.url
                is_own = url == self._sign_in.url or self._names_form(url)
                raise _form_error() if is_own else self._ended(visit)
            return False
        if page.status != 200 or not page.is_html or matches(page, self._check):
            return False
        control = self._control_for(visit)
        if not control or control.may_need_browser:
            return False
        await self._vet_session(visit, control)
        if has_scripts(page) and (shell_evidence(page) or is_nearly_empty(page)):
            return False
        return self._excuse(page)

    async def vet_failure(self, visit: PageVisit, page: Page | None, *, unmatched: bool) -> bool:
        """No tier gave the page. Returns whether it would do without the check."""
        if not self._check or page is None:
            return False
        lacks_check = unmatched and page.status < 400
        is_refusal = page.status in _REFUSALS and not (page.is_html and matches(page, self._check))
        if not (lacks_check or is_refusal):
            return False
        if control := self._control_for(visit):
            await self._vet_session(visit, control)
            return lacks_check and self._excuse(page)
        if lacks_check or page.status == 401:
            raise self._ended(visit)
        return False

    async def vet_file(self, visit: PageVisit, page: Page) -> None:
        """A refusal or a web page in place of a download may be the first sign of the end."""
        is_web_page = page.status == 200 and bool(page.body) and page.is_html
        if not self._check:
            if is_web_page:
                await self.vet_reply(visit, page)
            return
        is_suspect = page.status in _REFUSALS or (is_web_page and not matches(page, self._check))
        if is_suspect and (control := self._control_for(visit)):
            await self._vet_session(visit, control)

    def accept(self, visit: PageVisit, page: Page, fetched: Page | None) -> None:
        """The page has passed. ``fetched`` is what HTTP gave."""
        if self._futile and not self._renewal:
            self._futile = 0
            self._frontier.limit_in_flight(math.inf)
        is_repeatable = visit.request.method == "GET" and page.is_html
        if (
            self._check
            and is_repeatable
            and matches(page, self._check)
            and not url_action(page.url)
        ):
            is_plain = fetched is page or (fetched and matches(fetched, self._check))
            self._controls[_site_of(page.url)] = ControlPage(page.url, not is_plain)

    def _excuse(self, page: Page) -> bool:
        if asks_for_password(page):
            raise _form_error()
        return True

    # Whether the session holds

    def _control_for(self, visit: PageVisit | None) -> ControlPage | None:
        """Failing a page that has matched in this run, where the sign-in led, or a seed."""
        if visit and (control := self._controls.get(_site_of(visit.lease.url))):
            return control
        plain = (seed for seed in self._job.options.seeds if isinstance(seed, str))
        urls = [without_credentials(parse_seed(seed)) for seed in plain]
        urls = [url for url in (self._state["page"], *urls) if url and not url_action(url)]
        if visit:
            own = [url for url in urls if _site_of(url) == _site_of(visit.lease.url)]
            urls = [url for url in own or urls * bool(self._sign_in) if url != visit.lease.url]
        return ControlPage(urls[0], may_need_browser=True) if urls else None

    async def _vet_session(self, visit: PageVisit, control: ControlPage) -> None:
        """Only a request that began after the visit's reply shows that it was signed in."""
        replied_at = time.monotonic()
        async with self._probing:
            is_known = self._held_at.get(control.url, 0) >= replied_at
            if not (is_known or self._renewal or self._job.stop_reason):
                began = time.monotonic()
                try:
                    if is_known := await self._matches(control):
                        self._held_at = {control.url: began}
                except PageError as error:
                    detail = f"cannot tell whether the session holds: {error}"
                    raise PageError(error.reason, detail, transient=True) from None
            if not is_known or self._is_stale(visit):
                raise self._ended(visit)

    async def _matches(self, control: ControlPage) -> bool:
        assert self._check
        request = session_request(control.url)
        if control.may_need_browser:
            request, page = await self.client.follow(request)
        else:
            page = await self.client.fetch(request)
        if page.status != 200 or not page.is_html:
            return False
        can_render = control.may_need_browser and not self.client.why_no_browser()
        if can_render and has_scripts(page) and not matches(page, self._check):
            page = await self.client.render(request, page, self._check)
        return matches(page, self._check)

    def _is_stale(self, visit: PageVisit) -> bool:
        """Whether somebody has signed in since the visit's first request."""
        return SIGN_INS.of(visit.request) not in (None, self._state["count"])

    # Signing in

    def _ended(self, visit: PageVisit) -> PageError:
        error = SignedOutError(visit.lease.url)
        if not self._sign_in:
            self._job.fail(TiercrawlError(error.detail))
        elif self._renewal or self._job.stop_reason or self._is_stale(visit):
            pass
        elif self._futile >= MAX_FUTILE_SIGN_INS:
            why = f"{self._futile} sessions in a row ended at once, the last at {visit.lease.url}"
            self._job.fail(self._sign_in.error(f"{why}; see whether session.check is right"))
        else:
            self._start_renewal()
            if self._futile:
                # It went alone, straight after a sign-in.
                return PageError(Reason.SIGNED_OUT, "the session ends when it is requested")
        return error

    def _start_renewal(self) -> None:
        if not self._renewal:
            self._frontier.limit_in_flight(0)
            self._renewal = asyncio.create_task(self._renew(self._state["count"]))

    async def _renew(self, count: int) -> None:
        assert self._sign_in
        try:
            # A late reply could replace the new session's cookies with a stranger's.
            while self._frontier.in_flight:  # noqa: ASYNC110
                await asyncio.sleep(0.02)
            self._frontier.trust(self._sign_in.url)
            # One worker at a time has the host, and it learns what the one before it did.
            async with self._frontier.hold_host(self._sign_in.url):
                if self._state["count"] == count and not self._job.stop_reason:
                    await self._sign_in_once(self._sign_in)
                    self._futile += self._is_signed_in
            self._is_signed_in = True
        except PageError as error:
            self._job.fail(self._sign_in.error(str(error)))
        except TiercrawlError as error:
            self._job.fail(error)
        except Exception as error:
            self._job.fail(self._sign_in.error(f"an unexpected {type(error).__name__}"))
        finally:
            self._renewal = None
            self._frontier.limit_in_flight(1 if self._futile else math.inf)

    async def _sign_in_once(self, sign_in: FormSignIn) -> None:
        state, mark = self._state, self._mark_of_fields()
        if mark and state["refused"] == mark and time.time() < state["at"] + REFUSAL_SECONDS:
            raise sign_in.error("another worker has just been refused with the same fields")
        if state["count"] and not self._check:
            # A site may show no form to one who is still signed in.
            self._session.forget_cookies(sign_in.url)
        try:
            page = await sign_in.run()
            if self._check and not sign_in.passes_check(page):
                await self._confirm(sign_in)
        except SignInError:
            if sign_in.was_submitted and mark:
                await self._save(
                    SignInState(count=state["count"], page=None, refused=mark, at=time.time())
                )
            raise
        is_lasting = path_of(page.url) != path_of(sign_in.url) and "?" not in page.url
        lasting = page.url if is_lasting and sign_in.passes_check(page) else None
        await self._save(
            SignInState(count=state["count"] + 1, page=lasting, refused=None, at=time.time())
        )
        logger.info("Signed in at %s", host_of(sign_in.url))

    async def _confirm(self, sign_in: FormSignIn) -> None:
        """The answer to a form may be a bare "Welcome", so a page of the site decides."""
        control = next(iter(self._controls.values()), None) or self._control_for(None)
        if control and not await self._matches(control):
            raise sign_in.error(
                f"afterwards {control.url.partition('?')[0]} does not match session.check, so "
                "either the user name or password is wrong, or that selector is"
            )

    async def _save(self, state: SignInState) -> None:
        self._state = state
        self._frontier.set_note(SIGN_IN.note(""), state)
        await self._frontier.commit()

    def _mark_of_fields(self) -> str | None:
        """Tells workers that they have the same fields, in too few bits to give a password away."""
        login = self._job.options.session.login
        if not (login and self._frontier.is_shared):
            return None
        values = [
            self._job.id,
            self._check,
            *(value.get_secret_value() for value in login.fields.values()),
        ]
        return hashlib.sha256(repr(values).encode()).hexdigest()[:3]


def _form_error() -> PageError:
    return PageError(Reason.SIGNED_OUT, "it asks for a password, though the session holds")


def _site_of(url: str) -> str:
    return registered_domain(re.sub(r":\d+$", "", host_of(url)))
