"""How hosts are spread among workers, so that none idles while another has several."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple


class WorkerLoad(NamedTuple):
    hosts: int
    appetite: int


def to_take(mine: WorkerLoad, others: Sequence[WorkerLoad], free: int) -> int:
    """Enough to come level with the other workers that want more."""
    hungry = [mine, *(other for other in others if other.appetite)]
    level = ceil((free + sum(share.hosts for share in hungry)) / len(hungry))
    # What the others have no appetite for would lie unused.
    unwanted = free - sum(share.appetite for share in hungry[1:])
    return max(0, min(mine.appetite, free, max(level - mine.hosts, unwanted)))


def to_give(mine: WorkerLoad, others: Sequence[WorkerLoad], free: int) -> int:
    """A difference of one host is left alone, since evening it out would only reverse it."""
    poorer = [other for other in others if other.appetite and other.hosts <= mine.hosts - 2]
    if free or not poorer:
        return 0
    level = (mine.hosts + sum(other.hosts for other in poorer)) / (len(poorer) + 1)
    fair = (mine.hosts + sum(other.hosts for other in others)) / (len(others) + 1)
    if mine.hosts <= fair - 1:
        return 0
    return max(1, min(mine.hosts - ceil(max(level, fair)), sum(one.appetite for one in poorer)))
