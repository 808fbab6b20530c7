"""A store, called from plain code."""

import inspect
import json

from crawler_project.job.options.model import LimitOptions
from crawler_project.store.backends import store_at
from crawler_project.store.cluster import Heartbeat
from crawler_project.store.values import CommitBatch, PageResult, QueueEntry


def entry(page, host="a", **fields):
    return QueueEntry(page, f"http://{host}/{page}", host, **fields)


def done(lease, **fields):
    return PageResult(lease, **{"records": [json.dumps({"page": lease.id})]} | fields)


def record(extracted, **fields):
    """As JSON, with only the keys that a comparison of records reads."""
    usual = {"content_hash": "", "tier": "http", "title": "Lamp", "metadata": {}}
    return json.dumps(usual | {"extracted": extracted} | fields)


class SyncStore:
    def __init__(self, runner, place, **limits):
        self.run = runner.run
        self.store = store_at(place, LimitOptions(**limits))

    def __getattr__(self, name):
        async def call(*arguments, **keywords):
            answer = getattr(self.store, name)(*arguments, **keywords)
            return [one async for one in answer] if inspect.isasyncgen(answer) else await answer

        return lambda *arguments, **keywords: self.run(call(*arguments, **keywords))

    def put(self, max_pages=None, **parts):
        return self.commit(CommitBatch(**parts), max_pages)

    def report(self, **fields):
        return self.heartbeat(Heartbeat(**fields))

    def lease(self, host="a", count=100):
        """The leases by their page's id."""
        if self.store.coordinator:
            self.report(wanted_hosts=100)
        return {lease.id: lease for lease in self.claim({host: count})[host].leases}

    def leased(self, *pages):
        self.put(entries=[entry(page) for page in pages])
        return self.lease()

    @property
    def pages(self):
        return [json.loads(text)["page"] for _, text in self.records(0, 1000)]

    @property
    def states(self):
        return {outcome.id: outcome.state for outcome in self.outcomes()}
