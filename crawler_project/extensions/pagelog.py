"""A log line for each page."""

import logging
from typing import Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from crawler_project import signals
from crawler_project.frontier import PageVisit
from crawler_project.store.values import PageState
from crawler_project.web.urls import without_credentials

logger = logging.getLogger(__name__)


class PageLog:
    """Logs each page's outcome, tier and reason, when the log level is INFO or lower."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not logger.isEnabledFor(logging.INFO):
            raise NotConfigured
        extension = cls()
        crawler.signals.connect(extension._log, signals.page_finished)
        return extension

    def _log(self, visit: PageVisit) -> None:
        result, url = visit.result, without_credentials(visit.lease.url)
        outcome = "requeued" if result.state is PageState.QUEUED else result.state
        why = ": ".join(filter(None, (result.reason, result.detail)))
        why = why or " ".join(result.escalations)
        facts = {
            "url": url,
            "tier": result.tier,
            "outcome": outcome,
            "reason": result.reason,
            "status_code": result.status_code,
            "duration_ms": result.duration_ms,
        }
        words = (outcome, result.status_code, result.tier, url, why and f"({why})")
        logger.info("%s", " ".join(str(word) for word in words if word), extra={"facts": facts})
