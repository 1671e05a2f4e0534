"""An isolation forest (Liu, Ting and Zhou, 2008) in which a row beyond a node's range may be cut off there.

The usual forest sends such a row down beside the node's most extreme row, however far out it lies. Here it is
isolated with the chance that the cut would have fallen in between, had the row been in the tree's sample.
"""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np
from scipy.special import digamma

from rulemine.compiled import kernel
from rulemine.data.view import TableView, View
from rulemine.kinds.tables.families.base import TableFamily
from rulemine.kinds.tables.families.encoding import LIMIT, encode, fit_encoding
from rulemine.kinds.tables.families.space import TRIM, ordinary_points
from rulemine.scorers.family import Option, State

TREES = 40  # few for one forest, but a block's variations average over several
BLOCK_ROWS = 256  # rows that descend a tree together, so that their memory reads overlap
CUT, LOW, HIGH = range(3)  # what a node holds: its threshold, and the range of its rows
START, END, DEPTH = range(3)  # a growing node's first row, the end of its rows, and the cuts above it
FEATURE_DRAW, CUT_DRAW = range(2)  # the random numbers that a node uses


class IsolationForest(TableFamily):
    name = "isolation_forest"
    options: ClassVar[Mapping[str, Option]] = {"tree_rows": Option(256, limits=(4, 1024)), "trim": TRIM}

    def fit(self, view: TableView, seed: int) -> State:
        """Trees are complete and stored as heaps: node n has children 2n and 2n + 1, and the root is 1."""
        trim, tree_rows = self.settings["trim"], self.settings["tree_rows"]
        points = view.shared(ordinary_points, trim)
        # No row is in most of the trees, or it would look more ordinary than a new one.
        size = min(tree_rows, max(len(points) // 2, 2), len(points))
        leaves = 1 << max(size - 1, 1).bit_length()
        random = np.random.default_rng([seed, round(1000 * trim), tree_rows])
        features = np.zeros((TREES, leaves), np.uint32)
        # Below a node that cannot be split, every row goes left and none is out of range.
        nodes = np.tile(np.array([2 * LIMIT, -2 * LIMIT, 2 * LIMIT], np.float32), (TREES, leaves, 1))
        lengths = np.zeros((TREES, 2 * leaves), np.float32)
        remaining = average_depth(np.arange(size + 1))
        for tree in range(TREES):
            rows = points[random.choice(len(points), size, replace=False)]
            _grow(rows, random.random((leaves, 2)), remaining, features[tree], nodes[tree], lengths[tree])
        encoding = view.shared(fit_encoding)
        return {"encoding": encoding, "features": features, "nodes": nodes, "lengths": lengths[:, leaves:]}

    def score(self, view: TableView, state: State) -> np.ndarray:
        total = np.zeros(view.size)
        _descend(
            view.shared(encode, state["encoding"]),
            np.array(state["features"], np.uint32),
            np.array(state["nodes"], np.float32),
            np.array(state["lengths"], np.float32),
            total,
        )
        return -total / len(state["features"])

    def describe(self, view: View) -> str:
        return "are the easiest to separate from the rest by a few random cuts"


def average_depth(rows: np.ndarray) -> np.ndarray:
    """How many more cuts isolate one of so many rows, on average."""
    return 2 * (digamma(np.maximum(rows, 1) + 1) + np.euler_gamma - 1)


@kernel
def _grow(
    rows: np.ndarray,
    chance: np.ndarray,
    remaining: np.ndarray,
    features: np.ndarray,
    nodes: np.ndarray,
    lengths: np.ndarray,
) -> None:
    """Grow one tree, reordering `rows` so that each node's are contiguous."""
    leaves, width = len(features), rows.shape[1]
    spans = np.zeros((2 * leaves, 3), np.int64)
    spans[1, END] = len(rows)
    varying = np.empty(width, np.int64)
    for node in range(1, 2 * leaves):
        start, end, cuts = spans[node, START], spans[node, END], spans[node, DEPTH]
        lengths[node] = cuts + remaining[end - start]
        if node >= leaves:
            continue
        count = 0
        for j in range(width):
            for row in range(start + 1, end):
                if rows[row, j] != rows[start, j]:
                    varying[count] = j
                    count += 1
                    break
        middle = end
        if count:
            feature = varying[int(chance[node, FEATURE_DRAW] * count)]
            low = high = rows[start, feature]
            for row in range(start, end):
                low, high = min(low, rows[row, feature]), max(high, rows[row, feature])
            features[node] = feature
            nodes[node, CUT] = low + chance[node, CUT_DRAW] * (high - low)
            nodes[node, LOW], nodes[node, HIGH] = low, high
            middle = start
            for row in range(start, end):
                if rows[row, feature] <= nodes[node, CUT]:
                    for j in range(width):
                        rows[row, j], rows[middle, j] = rows[middle, j], rows[row, j]
                    middle += 1
            cuts += 1
        left, right = 2 * node, 2 * node + 1
        spans[left, START], spans[left, END], spans[left, DEPTH] = start, middle, cuts
        spans[right, START], spans[right, END], spans[right, DEPTH] = middle, end, cuts


@kernel
def _descend(
    points: np.ndarray, features: np.ndarray, nodes: np.ndarray, lengths: np.ndarray, total: np.ndarray
) -> None:
    """Add each row's expected path length in each tree to `total`."""
    leaves = features.shape[1]
    at = np.empty(BLOCK_ROWS, np.uint32)
    staying = np.empty(BLOCK_ROWS, np.float32)  # the chance of not having been cut off yet
    length = np.empty(BLOCK_ROWS, np.float32)
    beyond = np.empty(BLOCK_ROWS, np.float32)
    extent = np.empty(BLOCK_ROWS, np.float32)
    zero = np.float32(0)
    for start in range(0, len(points), BLOCK_ROWS):
        block = points[start : start + BLOCK_ROWS]
        for tree in range(len(features)):
            feature, node = features[tree], nodes[tree]
            for i in range(len(block)):
                at[i], staying[i], length[i] = 1, 1, 0
            depth = 0
            while 1 << depth < leaves:
                depth += 1
                for i in range(len(block)):
                    here = at[i]
                    value, low, high = block[i, feature[here]], node[here, LOW], node[here, HIGH]
                    beyond[i], extent[i] = max(low - value, value - high), high - low
                    at[i] = 2 * here + (value > node[here, CUT])
                # Apart from the look-ups above, this loop is vectorised.
                for i in range(len(block)):
                    outside = max(beyond[i], zero)
                    isolated = staying[i] * outside / (outside + extent[i])
                    length[i] += isolated * np.float32(depth)
                    staying[i] -= isolated
            for i in range(len(block)):
                total[start + i] += length[i] + staying[i] * lengths[tree, at[i] - leaves]
