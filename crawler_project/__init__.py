"""tiercrawl: the cheapest engine that gives the whole page, and every record exactly once."""

__version__ = "0.1.0"
