"""Sums the embeddings of each bag of items, as a recommendation model does."""

import numpy as np

from dae import i16, i32, kernel, u32

FEATURES = 8


@kernel
def embedding_bag(bag_start: u32[:], items: u32[:], weights: i16[:, FEATURES], pooled: i32[:, FEATURES]) -> None:
    for bag in range(len(pooled)):
        for position in range(bag_start[bag], bag_start[bag + 1]):
            embedding = weights[items[position]]
            for feature in range(FEATURES):
                pooled[bag, feature] += embedding[feature]


def make_data(rng: np.random.Generator) -> dict[str, object]:
    """A few items are far more popular than the rest."""
    bags, vocabulary = 32, 512
    bag_start = np.cumsum([0, *rng.poisson(6, bags)]).astype(np.uint32)
    return {
        "bag_start": bag_start,
        "items": (rng.zipf(1.2, bag_start[-1]) % vocabulary).astype(np.uint32),
        "weights": rng.normal(0, 2000, (vocabulary, FEATURES)).astype(np.int16),
        "pooled": np.zeros((bags, FEATURES), np.int32),
    }
