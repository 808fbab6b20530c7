"""The trained model that tells how likely each block is to be main content."""

import json
from functools import cache
from importlib import resources
from typing import Any, NamedTuple

from crawler_project.extract.main_content.features import BlockFeatures, TokenScores
from crawler_project.extract.main_content.trees import BoostedTrees

MODEL_FILE = "model.json"


class BlockClassifier(NamedTuple):
    """Boosted trees, and the scores of the words and class names that they take as features."""

    words: TokenScores
    names: TokenScores
    trees: BoostedTrees

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "BlockClassifier":
        return cls(data["words"], data["names"], BoostedTrees(*data["trees"]))

    def score(self, features: BlockFeatures) -> list[float]:
        """For each block, the probability that it is content."""
        return self.trees.predict(features.columns(self.words, self.names))


@cache
def shipped_classifier() -> BlockClassifier:
    stored = resources.files(__package__).joinpath(MODEL_FILE).read_bytes()
    return BlockClassifier.from_json(json.loads(stored))
