"""A run's figures as Prometheus metrics, gathered when they are asked for.

The ``spr_*`` names and labels are scrapy-prometheus-exporter's, so that its dashboards work.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from prometheus_client import Histogram
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from scrapy.crawler import Crawler

from crawler_project import signals
from crawler_project.extensions.meter import ProgressMeter
from crawler_project.frontier import Frontier, PageVisit
from crawler_project.job.run import JobRun, shared
from crawler_project.reasons import Reason
from crawler_project.store.values import PageState
from crawler_project.tiers.tier import Tier

_FROM_STATS = {
    "items_scraped": ("item_scraped_count", "Items that passed the pipelines."),
    "items_dropped": ("item_dropped_count", "Items that a pipeline dropped."),
    "response_received": ("response_received_count", "Responses that reached the engine."),
    "downloader_request_bytes": ("downloader/request_bytes", "Bytes of requests."),
    "downloader_response": ("downloader/response_count", "Responses downloaded."),
    "downloader_response_bytes": ("downloader/response_bytes", "Bytes of responses."),
    "memdebug_gc_garbage": ("memdebug/gc_garbage_count", "Uncollectable objects."),
    "memusage_max": ("memusage/max", "Peak memory, in bytes."),
    "memusage_startup": ("memusage/startup", "Memory at the start, in bytes."),
    "offsite_domains": ("offsite/domains", "Domains that OffsiteMiddleware refused."),
}
_LEVELS = ("DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL")
_BUCKETS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)

Family = type[GaugeMetricFamily | CounterMetricFamily]
Values = Mapping[Any, float]


class MetricsCollector(Collector):
    """Makes Prometheus metrics of Scrapy's stats and the job's progress."""

    def __init__(self, crawler: Crawler) -> None:
        self._stats = crawler.stats
        self._job = job = JobRun.of(crawler)
        self._frontier = Frontier.of(crawler)
        self._meter = shared(crawler, ProgressMeter)
        # That exporter put BOT_NAME there, and a project's series must keep their labels.
        self._spider = crawler.settings["BOT_NAME"] if job.is_addon else job.spider_name
        self._dequeued = 0
        self._depths: Counter[int] = Counter()
        self._escalations: Counter[str] = Counter()
        self._latency = Histogram(
            "tiercrawl_page_duration_seconds",
            "Time to fetch and render a page.",
            ["spider", "tier"],
            buckets=_BUCKETS,
            registry=None,
        )
        self._latencies = {tier: self._latency.labels(self._spider, tier) for tier in Tier}
        crawler.signals.connect(self._add, signals.page_finished)

    def _add(self, visit: PageVisit) -> None:
        result = visit.result
        self._dequeued += 1
        self._depths[visit.lease.depth] += 1
        self._escalations.update(result.escalations)
        if result.state is PageState.DONE and result.tier:
            self._latencies[result.tier].observe(visit.duration_ms / 1000)

    def collect(self) -> Iterable[Metric]:
        return [*self._of_scrapy(), *self._of_scheduler(), *self._of_job()]

    def _of_scrapy(self) -> Iterator[Metric]:
        stat = self._stats.get_value
        for name, (key, text) in _FROM_STATS.items():
            yield self._one(f"spr_{name}", text, stat(key, 0))
        yield self._one("spr_opened", "Spiders opened.", 1)
        closed = {self._job.stop_reason: 1} if self._job.stop_reason else {}
        yield self._each("spr_closed", "Spiders that are closing.", "reason", closed)
        requests = stat("downloader/request_count", 0)
        yield self._one("spr_downloader_request_total", "Requests.", requests, CounterMetricFamily)
        methods = self._under("downloader/request_method_count/")
        yield self._each("spr_downloader_request", "Requests by method.", "method", methods)
        codes = self._under("downloader/response_status_count/", ("200", "404", "500"))
        yield self._each("spr_downloader_response_status", "Responses by status.", "code", codes)
        yield self._each("spr_log", "Log lines.", "level", self._under("log_count/", _LEVELS))
        live = sum(self._under("memdebug/live_refs/").values())
        yield self._one("spr_memdebug_live_refs", "Live Scrapy objects.", live)

    def _of_scheduler(self) -> Iterator[Metric]:
        """Scrapy's scheduler would have these in the stats, and the frontier takes its place."""
        stat, meter, frontier = self._stats.get_value, self._meter, self._frontier
        dequeued = self._dequeued + frontier.in_flight
        offsite = stat("offsite/filtered", 0)
        offsite += meter.reasons[PageState.SKIPPED, Reason.OUT_OF_SCOPE]
        repeats = sum(n for (state, _), n in meter.reasons.items() if state is PageState.DUPLICATE)
        deepest = max(self._depths, default=0)
        for name, text, value in (
            ("scheduler_dequeued", "Requests taken from the queue.", dequeued),
            ("scheduler_enqueued", "Requests queued.", self._dequeued + meter.queued),
            ("scheduler_enqueued_memory", "Requests that wait in memory.", frontier.leased),
            ("duplicate_filtered", "Pages that repeat another.", repeats),
            ("offsite_filtered", "URLs out of scope.", offsite),
            ("request_depth", "Requests at the greatest depth.", self._depths[deepest]),
            ("request_depth_max", "The greatest depth.", deepest),
        ):
            yield self._one(f"spr_{name}", text, value)

    def _of_job(self) -> Iterator[Metric]:
        meter, in_flight = self._meter, self._frontier.in_flight
        tiers = {tier: meter.tiers[tier] for tier in Tier}
        yield self._each("tiercrawl_pages", "The job's pages that are done.", "tier", tiers)
        yield self._one("tiercrawl_failed_pages", "The job's pages that failed.", meter.failed)
        yield self._one("tiercrawl_queue_depth", "Pages without an outcome yet.", meter.queued)
        yield self._one("tiercrawl_pages_in_flight", "Pages being fetched or rendered.", in_flight)
        restarts = self._under("browser/restart_count/", (Tier.LIGHTPANDA, Tier.CHROMIUM))
        for name, text, label, values in (
            ("escalations", "Moves to a higher tier.", "reason", self._escalations),
            ("browser_restarts", "Browser processes that were lost.", "tier", restarts),
        ):
            yield self._each(f"tiercrawl_{name}", text, label, values, CounterMetricFamily)
        for family in self._latency.collect():
            family.samples = [one for one in family.samples if not one.name.endswith("_created")]
            yield family

    def _under(self, prefix: str, always: Iterable[str] = ()) -> dict[str, float]:
        stats = self._stats.get_stats().items()
        found = {key.removeprefix(prefix): value for key, value in stats if key.startswith(prefix)}
        return dict.fromkeys(always, 0.0) | found

    def _one(self, name: str, text: str, value: float, kind: Family = GaugeMetricFamily) -> Metric:
        family = kind(name, text, labels=["spider"])
        family.add_metric([self._spider], value)
        return family

    def _each(
        self, name: str, text: str, label: str, values: Values, kind: Family = GaugeMetricFamily
    ) -> Metric:
        family = kind(name, text, labels=["spider", label])
        for key, value in values.items():
            family.add_metric([self._spider, str(key)], value)
        return family
