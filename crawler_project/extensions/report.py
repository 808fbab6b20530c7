"""A run's progress as JSON."""

import json
import time
from dataclasses import asdict

from scrapy.crawler import Crawler

from crawler_project.extensions.meter import ProgressMeter
from crawler_project.frontier import Frontier
from crawler_project.job.run import JobRun, shared
from crawler_project.tiers.tier import Tier

PROGRESS = "progress.json"

_HOSTS_SHOWN = 10


def report_of(crawler: Crawler, state: str = "running") -> bytes:
    job, meter = JobRun.of(crawler), shared(crawler, ProgressMeter)
    is_running = state == "running"
    left = meter.seconds_left if is_running else None
    report = {
        "id": job.id,
        "state": state,
        "updated_at": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        "found": meter.found,
        "done": meter.done,
        "failed": meter.failed,
        "queued": meter.queued,
        "tiers": {tier: meter.tiers[tier] for tier in Tier},
        "pages_per_second": round(meter.rate, 2) if is_running else 0,
        "seconds_left": None if left is None else round(left),
        "waiting": [asdict(wait) for wait in Frontier.of(crawler).waits()[:_HOSTS_SHOWN]]
        if is_running
        else [],
        "metrics_port": crawler.stats.get_value("prometheus/port"),
        "error": str(job.error) if job.error else None,
    }
    return f"{json.dumps(report, indent=2)}\n".encode()
