"""Finds a site's faults by querying an index of what a job saw."""
