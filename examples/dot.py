"""The correlation of two 16-bit signals: a reduction that returns a scalar."""

import numpy as np

from dae import i16, i64, kernel


@kernel
def dot(x: i16[:], y: i16[:]) -> i64:
    return sum(x[i] * y[i] for i in range(len(x)))


def make_data(rng: np.random.Generator) -> dict[str, object]:
    tone = 20_000 * np.sin(np.arange(2048) / 9)
    x, y = (tone + rng.uniform(-8000, 8000, (2, len(tone)))).astype(np.int16)
    return {"x": x, "y": y}
