"""``crawl.max_pages_per_host`` before the request. The commit has the last word."""

from collections import Counter
from collections.abc import Collection, Sequence

from crawler_project.errors import PageError
from crawler_project.frontier.hosts.queues import HostQueues
from crawler_project.frontier.visit import PageVisit
from crawler_project.reasons import Reason
from crawler_project.store.interface import PageQueue
from crawler_project.store.values import REVISIT_PRIORITY, PageResult, PageState


class HostQuota:
    """Keeps a host from being asked for pages that the commit would have no room for."""

    def __init__(self, limit: int, store: PageQueue, hosts: HostQueues, *, is_addon: bool) -> None:
        self.limit = limit
        self._store = store
        self._hosts = hosts
        self._is_addon = is_addon

    def add(self, result: PageResult) -> None:
        """Count a result that is on its way to the store."""
        self._hosts[result.lease.host].uncommitted += result.state is PageState.DONE

    async def recount(self, names: Collection[str], committed: Sequence[PageResult] = ()) -> None:
        """Read how much room the hosts have, now that these results are in the store."""
        done = await self._store.count_done(names) if names else {}
        landed = Counter(one.lease.host for one in committed if one.state is PageState.DONE)
        for name in names:
            host = self._hosts[name]
            host.room = self.limit - done.get(name, 0)
            host.uncommitted = max(0, host.uncommitted - landed[name])

    def refuses(self, visit: PageVisit) -> PageError | None:
        """Sitemaps, checked links and files are not pages, and a revisit has its room already."""
        is_page = self._is_addon or visit.request.callback is None
        is_new = visit.lease.priority < REVISIT_PRIORITY // 2
        if is_page and is_new and self._hosts[visit.lease.host].room <= 0:
            return PageError(Reason.MAX_PAGES_PER_HOST)
        return None
