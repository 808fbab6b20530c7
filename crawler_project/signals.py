"""tiercrawl's own signals, sent through ``crawler.signals`` like Scrapy's.

Handlers of the ``job_*`` signals may be coroutines, and one that raises fails the job.
"""

job_opened = object()
"""The store is open, and nothing has been fetched."""

job_ticked = object()
"""Another second of the run has passed."""

job_winding_up = object()
"""Nothing more will be fetched."""

job_closing = object()
"""The run's last page is committed, and the store is still open."""

stop_requested = object()
"""The job is stopping early."""

page_held = object()
"""``response`` waits for an audit, so its links may as well be followed meanwhile."""

page_finished = object()
"""``visit`` has its outcome, which the next commit makes durable."""
