"""Classifies each sample by a walk down a tree. A step makes several dependent loads, and walks differ in length."""

import numpy as np

from dae import i16, kernel, u8

FEATURES = 8


@kernel
def decision_tree(
    feature: u8[:], threshold: i16[:], child: i16[:, 2], samples: i16[:, FEATURES], labels: u8[:]
) -> None:
    """A negative child is a leaf, and is the complement of its label."""
    for s in range(len(labels)):
        node = 0
        while node >= 0:
            node = child[node, int(samples[s, feature[node]] > threshold[node])]
        labels[s] = ~node


def make_data(rng: np.random.Generator) -> dict[str, object]:
    """An uneven tree of ten classes, grown by splitting leaves at random."""
    nodes, samples = 127, 192
    child = ~rng.integers(0, 10, (nodes, 2), np.int16)
    leaves = [(0, 0), (0, 1)]
    for node in range(1, nodes):
        child[leaves.pop(rng.integers(len(leaves)))] = node
        leaves += [(node, 0), (node, 1)]
    return {
        "feature": rng.integers(0, FEATURES, nodes, np.uint8),
        "threshold": rng.normal(0, 500, nodes).astype(np.int16),
        "child": child,
        "samples": rng.normal(0, 1000, (samples, FEATURES)).astype(np.int16),
        "labels": np.zeros(samples, np.uint8),
    }
