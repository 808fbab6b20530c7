"""tiercrawl's own signals, sent through ``crawler.signals`` like Scrapy's."""

job_opened = object()
"""The store is open, and nothing has been fetched. Handlers may be coroutines."""

job_committed = object()
"""A group of results has become durable. Handlers may be coroutines."""

job_closing = object()
"""The run's last commit is done, and the store is still open. Handlers may be coroutines."""

stop_requested = object()
"""The job is stopping early."""

work_abandoned = object()
"""A stopping job has waited long enough for its pages in flight."""

request_sent = object()
"""``request`` has been written to a connection."""

page_held = object()
"""``response`` waits for an audit, so its links may as well be followed meanwhile."""

page_finished = object()
"""``visit`` has its outcome, which the next commit makes durable."""
