"""Gradient-boosted trees, evaluated for all of a page's blocks at once without NumPy.

A column of features is packed into one Python integer, with 16 bits for each row. One operation on
such integers then tests or adds all rows, which is several times faster than a loop over them.
"""

import math
import sys
from array import array
from collections.abc import Sequence
from typing import NamedTuple

LEAF_SCALE = 256
"""Leaves hold log-odds as whole numbers of this many parts."""

_HALF = 1 << 15
_BATCH = 2048
"""Rows at a time, which bounds the memory that a huge page takes."""


class BoostedTrees(NamedTuple):
    """A binary classifier over features that are whole numbers from 0 to 32767."""

    tests: list[tuple[int, int]]
    """Each asks whether a column is above a threshold."""
    trees: list[tuple[list[int], list[int], list[int]]]
    """For each split the leaf that it divides and its test, and then the value of each leaf.

    A tree starts as one leaf. The rows that pass a split's test leave theirs for a new last leaf.
    """

    def predict(self, columns: Sequence[Sequence[int]]) -> list[float]:
        """The probability for each row."""
        return [
            probability
            for at in range(0, len(columns[0]), _BATCH)
            for probability in self._predict([column[at : at + _BATCH] for column in columns])
        ]

    def _predict(self, columns: Sequence[Sequence[int]]) -> list[float]:
        count = len(columns[0])
        ones = _pack([1] * count)
        packed = [_pack(column) for column in columns]
        offsets = {limit: ones * (_HALF - 1 - limit) for limit in {one for _, one in self.tests}}
        passing = [(packed[column] + offsets[limit]) >> 15 & ones for column, limit in self.tests]
        total = ones * _HALF
        for parents, tests, values in self.trees:
            leaves = [ones]
            for parent, test in zip(parents, tests, strict=True):
                moved = leaves[parent] & passing[test]
                leaves[parent] ^= moved
                leaves.append(moved)
            total += sum([rows * value for rows, value in zip(leaves, values, strict=True) if rows])
        sums = array("H", total.to_bytes(2 * count, sys.byteorder))
        return [1 / (1 + math.exp((_HALF - value) / LEAF_SCALE)) for value in sums]


def _pack(column: Sequence[int]) -> int:
    return int.from_bytes(array("H", column), sys.byteorder)
