"""The three engines, cheapest first."""

from enum import StrEnum, auto


class Tier(StrEnum):
    """An engine that can get a page: the HTTP client, or one of the two browsers."""

    HTTP = auto()
    LIGHTPANDA = auto()
    CHROMIUM = auto()

    @property
    def rank(self) -> int:
        """0 for HTTP, and higher for each tier that costs more."""
        return _TIERS.index(self)

    @property
    def above(self) -> "Tier | None":
        """The next tier up, if there is one."""
        return None if self is _TIERS[-1] else _TIERS[self.rank + 1]


_TIERS = tuple(Tier)
