"""The three engines, cheapest first."""

from enum import StrEnum, auto


class Tier(StrEnum):
    HTTP = auto()
    LIGHTPANDA = auto()
    CHROMIUM = auto()

    @property
    def rank(self) -> int:
        return _LADDER.index(self)

    @property
    def above(self) -> "Tier | None":
        return None if self is _LADDER[-1] else _LADDER[self.rank + 1]


_LADDER = tuple(Tier)
