"""A cubic in fixed point, by Horner's rule. Its three products follow one another, and can share one multiplier."""

import numpy as np

from dae import i16, kernel


@kernel
def polynomial(c0: i16, c1: i16, c2: i16, c3: i16, x: i16[:], y: i16[:]) -> None:
    for i, at in enumerate(x):
        total = i16((c3 * at >> 15) + c2)
        total = i16((total * at >> 15) + c1)
        y[i] = (total * at >> 15) + c0


def make_data(rng: np.random.Generator) -> dict[str, object]:
    coefficients = {f"c{n}": int(rng.integers(-8000, 8000)) for n in range(4)}
    return {**coefficients, "x": rng.integers(-(2**15), 2**15, 128, np.int16), "y": np.zeros(128, np.int16)}
