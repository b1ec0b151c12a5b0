"""Finds where each query belongs in a sorted table. Each probe's address depends on the probe before it."""

import numpy as np

from dae import i32, kernel, u32


@kernel
def binary_search(table: i32[:], queries: i32[:], positions: u32[:]) -> None:
    for q, query in enumerate(queries):
        low, high = 0, len(table)
        while low < high:
            middle = (low + high) // 2
            if table[middle] < query:
                low = middle + 1
            else:
                high = middle
        positions[q] = low


def make_data(rng: np.random.Generator) -> dict[str, object]:
    """About half of the queries are in the table."""
    table = np.sort(rng.integers(-(10**6), 10**6, 1000, np.int32))
    queries = rng.choice(table, 192) + rng.integers(0, 2, 192, np.int32)
    return {"table": table, "queries": queries, "positions": np.zeros(len(queries), np.uint32)}
