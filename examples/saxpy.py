"""Adds a multiple of one vector to another. Each element is read and then written, and no iteration waits for that."""

import numpy as np

from dae import i32, kernel


@kernel
def saxpy(a: i32, x: i32[:], y: i32[:]) -> None:
    for i, value in enumerate(x):
        y[i] += a * value


def make_data(rng: np.random.Generator) -> dict[str, object]:
    x, y = rng.integers(-(2**20), 2**20, (2, 2048), np.int32)
    return {"a": int(rng.integers(-1000, 1000)), "x": x, "y": y}
