"""Which links a run leaves alone because they would change the site or end the session."""

from scrapy.crawler import Crawler

from crawler_project import signals
from crawler_project.errors import PageError
from crawler_project.frontier import Frontier, PageVisit
from crawler_project.job.run import JobRun, shared
from crawler_project.meta import CHECK, EARLIER_PAGES
from crawler_project.reasons import Reason
from crawler_project.store.notes import ACTING_LINKS
from crawler_project.web.link_rules.actions import (
    PLAIN_LINKS,
    is_for_reading,
    marked_links,
    url_action,
)
from crawler_project.web.link_rules.scope import is_logout
from crawler_project.web.page import Page


class ActionFilter:
    """Refuses the links that act: when they are found, and again when their turn comes.

    By then another page may have shown what a link does, or an older release may have queued it.
    """

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._job = job = JobRun.of(crawler)
        self.is_on = job.options.crawl.actions == "skip" and not job.is_addon
        session, headers = job.options.session, map(str.lower, job.options.http.headers)
        self._is_signed_in = any(
            (session.cookies, session.check, session.login, "cookie" in headers)
        )
        self._marked: dict[int, str] = {}
        """By page id, the sign of each link that only its markup gave away."""
        if not job.is_addon:
            crawler.signals.connect(self._open, signals.job_opened)

    @staticmethod
    def of(crawler: Crawler) -> "ActionFilter":
        return shared(crawler, ActionFilter)

    async def _open(self) -> None:
        frontier = Frontier.of(self._crawler)
        await frontier.follow_notes(ACTING_LINKS, self._restore)
        frontier.vet_visits(self._refuses_visit)

    def _restore(self, page: str, sign: str) -> None:
        self._marked[int(page)] = sign

    def read_marks(self, page: Page) -> dict[int, str]:
        """Remember the page's links whose markup acts, for the whole job.

        Returns, by page id, those that only name a resource and that the page has no plain link to.
        A plain link on another page may still lead there.
        """
        links, resources = self._job.links, {}
        for url, sign, get_may_act in marked_links(page) if self.is_on else ():
            target = links.link(url).id
            if not get_may_act:
                resources[target] = sign
            elif target not in self._marked and not url_action(url):
                self._marked[target] = sign
                Frontier.of(self._crawler).set_note(ACTING_LINKS.note(str(target)), sign)
        plain = {link.id for link in links.read(page, [PLAIN_LINKS])} if resources else ()
        return {target: sign for target, sign in resources.items() if target not in plain}

    def ends_session(self, url: str) -> bool:
        """Whether a request would sign the user out, which even ``actions: follow`` avoids."""
        return self._is_signed_in and is_logout(url)

    def refuses(self, url: str) -> PageError | None:
        """The reason for not requesting a URL that the crawl has come upon, if it acts."""
        if self.ends_session(url):
            return PageError(Reason.LOGOUT)
        if not self.is_on:
            return None
        sign = url_action(url) or (self._marked and self._marked.get(self._job.links.link(url).id))
        if is_logout(url) and (sign or not is_for_reading(url)):
            return PageError(Reason.LOGOUT)
        return PageError(Reason.ACTION, sign) if sign else None

    def _refuses_visit(self, visit: PageVisit) -> PageError | None:
        return self.refuses(visit.request.url) if is_discovered(visit) else None


def is_discovered(visit: PageVisit) -> bool:
    """Whether the visit is for a link that was followed or checked, which nobody asked for."""
    request = visit.request
    is_link = request.callback is None and EARLIER_PAGES not in request.meta
    return visit.lease.referrer is not None and (is_link or bool(CHECK.of(request)))
