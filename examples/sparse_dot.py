"""The similarity of two documents, each a sorted list of terms with weights: a merge."""

import numpy as np

from dae import i16, i64, kernel, u32


@kernel
def sparse_dot(a_terms: u32[:], a_weights: i16[:], b_terms: u32[:], b_weights: i16[:]) -> i64:
    a = b = score = 0
    while a < len(a_terms) and b < len(b_terms):
        if a_terms[a] < b_terms[b]:
            a += 1
        elif a_terms[a] > b_terms[b]:
            b += 1
        else:
            score += a_weights[a] * b_weights[b]
            a += 1
            b += 1
    return score


def make_data(rng: np.random.Generator) -> dict[str, object]:
    data: dict[str, object] = {}
    for document, terms in (("a", 900), ("b", 700)):
        data[f"{document}_terms"] = np.sort(rng.choice(3000, terms, replace=False)).astype(np.uint32)
        data[f"{document}_weights"] = rng.geometric(1 / 400, terms).astype(np.int16)
    return data
