"""Multiplies two vectors of complex numbers. Its four products can share one multiplier."""

import numpy as np

from dae import i16, i32, kernel


@kernel
def complex_multiply(a_re: i16[:], a_im: i16[:], b_re: i16[:], b_im: i16[:], re: i32[:], im: i32[:]) -> None:
    for i in range(len(re)):
        re[i] = a_re[i] * b_re[i] - a_im[i] * b_im[i]
        im[i] = a_re[i] * b_im[i] + a_im[i] * b_re[i]


def make_data(rng: np.random.Generator) -> dict[str, object]:
    parts = dict(zip(("a_re", "a_im", "b_re", "b_im"), rng.integers(-(2**14), 2**14, (4, 128), np.int16), strict=True))
    return {**parts, "re": np.zeros(128, np.int32), "im": np.zeros(128, np.int32)}
