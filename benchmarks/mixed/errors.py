"""The error that stops a benchmark."""


class BenchmarkError(Exception):
    """A step could not be done, so there are no figures."""
