"""Train the model that chooses a page's main content, and write it into the package.

python -m benchmarks.content.train FOLDER

FOLDER has the labelled pages (see ``pages``). It needs lightgbm, takes about a minute, and gives
the same model each time.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from statistics import fmean
from typing import Any

import lightgbm
import numpy as np

from benchmarks.content.labels import label_blocks, words
from benchmarks.content.pages import SavedPage, saved_pages
from crawler_project.extract.main_content import model
from crawler_project.extract.main_content.blocks import HEADINGS, remove_navigation, split_blocks
from crawler_project.extract.main_content.features import (
    NEUTRAL,
    BlockFeatures,
    PageSummary,
    name_tokens,
    words_of,
)
from crawler_project.extract.main_content.trees import LEAF_SCALE, BoostedTrees
from crawler_project.extract.markdown import simplify

SEED = 1
FOLDS = 4
MIN_HOSTS = 12
"""A token is learnt only if this many hosts use it, so that none stands for a site."""
LIGHT_BLOCK = 0.008
"""Blocks that weigh less are sampled, which saves half of the time."""
PARAMETERS = {
    "objective": "cross_entropy",
    "min_data_in_leaf": 60,
    "feature_fraction": 0.25,
    "lambda_l2": 30,
    "max_bin": 31,
    "seed": SEED,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "verbose": -1,
}
ROUGH = {"num_iterations": 20, "num_leaves": 16, "learning_rate": 0.3}
FINAL = {"num_iterations": 80, "num_leaves": 20, "learning_rate": 0.11}


class LabelledPage:
    """A page's blocks, with how much of each is content."""

    def __init__(self, saved: SavedPage) -> None:
        page = saved.page()
        summary, body = PageSummary.read(page), page.tree.body
        simplify(body)
        remove_navigation(body)
        self.draw = saved.draw
        self.host = saved.host
        self.page = split_blocks(body)
        self.features = BlockFeatures(self.page, summary)
        blocks = self.page.blocks
        self.labels = np.array(label_blocks([block.text for block in blocks], saved.text))
        self._lengths = np.array([len(words(block.text)) for block in blocks])
        self._expected = len(words(saved.text))
        # Short blocks, and headings above all, are worth more than their words.
        self._worth = self._lengths + [6 if one.container.tag in HEADINGS else 2 for one in blocks]
        # A thousand parsed trees would take gigabytes.
        for block in blocks:
            block.nodes.clear()
        for container in self.page.containers:
            del container.node

    @property
    def is_usable(self) -> bool:
        """Whether the saved markup has most of the expected text."""
        return 2 * (self._lengths @ self.labels) > self._expected > 0

    def weights(self, kept: Any) -> Any:
        """About how much each block would change the page's F1, once the ``kept`` are chosen."""
        both = self._expected + self._lengths @ kept
        f1 = 2 * (self._lengths * self.labels) @ kept / both
        weights = np.minimum(2 * self._worth / max(both, 150), 0.1)
        return weights * np.where(self.labels > 0.5, 1, max(f1, 0.2))


ByPage = dict[LabelledPage, Any]


def fit(saved: Iterable[SavedPage]) -> dict[str, Any]:
    """The model, as it is stored."""
    pages = [one for one in map(LabelledPage, saved) if one.is_usable]
    rows = {}
    # A page's token scores come from other hosts, or the trees would trust them too much.
    for fold in range(FOLDS):
        rest = [one for one in pages if one.draw("fold", FOLDS) != fold]
        word_scores, name_scores = _token_scores(rest, _words), _token_scores(rest, _names)
        for one in pages:
            if one.draw("fold", FOLDS) == fold:
                # Pages in other languages have no known words, and many sites no telling names.
                columns = one.features.columns(
                    word_scores if one.draw("words", 6) else {},
                    name_scores if one.draw("names", 12) else {},
                )
                rows[one] = np.array(columns, dtype=np.float32).T
    rough = _boost(rows, {one: one.weights(one.labels > 0.5) for one in pages}, ROUGH)
    weights = {one: one.weights(rough.predict(rows[one], num_threads=1) > 0.45) for one in pages}
    return {
        "words": _token_scores(pages, _words),
        "names": _token_scores(pages, _names),
        "trees": _export(_boost(rows, weights, FINAL)),
    }


def _words(one: LabelledPage) -> Iterator[tuple[Iterable[str], float]]:
    for block, label in zip(one.page.blocks, one.labels.tolist(), strict=True):
        yield words_of(block.text), label


def _names(one: LabelledPage) -> Iterator[tuple[Iterable[str], float]]:
    sizes = np.cumsum([0, *one.features.sizes]).tolist()
    content = np.cumsum([0, *np.multiply(one.features.sizes, one.labels)]).tolist()
    for box in one.page.containers:
        if box.names and (size := sizes[box.end] - sizes[box.start]):
            yield name_tokens(box.names), (content[box.end] - content[box.start]) / size


def _token_scores(
    pages: list[LabelledPage],
    uses: Callable[[LabelledPage], Iterator[tuple[Iterable[str], float]]],
) -> dict[str, int]:
    """Each token's mean label, with one vote for each host, drawn towards neutral."""
    labels: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for one in pages:
        for tokens, label in uses(one):
            for token in tokens:
                labels[token][one.host].append(label)
    return {
        token: round(2 * NEUTRAL * (sum(map(fmean, hosts.values())) + 3) / (len(hosts) + 6))
        for token, hosts in sorted(labels.items())
        if len(hosts) >= MIN_HOSTS
    }


def _boost(rows: ByPage, by_page: ByPage, size: dict[str, Any]) -> lightgbm.Booster:
    weights = np.concatenate([by_page[one] for one in rows]) / LIGHT_BLOCK
    taken = np.random.default_rng(SEED).random(len(weights)) < weights
    data = lightgbm.Dataset(
        np.vstack(list(rows.values()))[taken],
        np.concatenate([one.labels for one in rows])[taken],
        weight=np.maximum(weights[taken], 1),
    )
    return lightgbm.train(PARAMETERS | size, data)


def _export(booster: lightgbm.Booster) -> BoostedTrees:
    tests: dict[tuple[int, int], int] = {}
    trees = []
    for tree in booster.dump_model()["tree_info"]:
        parents, asked, values = [], [], []
        leaves = [tree["tree_structure"]]
        for at, _ in enumerate(leaves):
            while "leaf_value" not in (node := leaves[at]):
                test = node["split_feature"], int(node["threshold"])
                parents.append(at)
                asked.append(tests.setdefault(test, len(tests)))
                leaves[at] = node["left_child"]
                leaves.append(node["right_child"])
            values.append(round(LEAF_SCALE * node["leaf_value"]))
        trees.append((parents, asked, values))
    return BoostedTrees(list(tests), trees)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.content.train")
    parser.add_argument("folder", type=Path)
    fitted = fit(saved_pages(parser.parse_args().folder))
    path = Path(model.__file__).with_name(model.MODEL_FILE)
    path.write_text(json.dumps(fitted, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
