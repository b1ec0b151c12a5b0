"""A low-pass filter in Q15 fixed point, rounded and saturated."""

import numpy as np

from dae import i16, kernel

TAPS = 8
FRACTION_BITS = 15


@kernel
def fir(samples: i16[:], taps: i16[TAPS], filtered: i16[:]) -> None:
    for n in range(len(filtered)):
        total = 0
        for age in range(TAPS):
            total += taps[age] * samples[n + (TAPS - 1) - age]
        rounded = (total + (1 << FRACTION_BITS - 1)) >> FRACTION_BITS
        filtered[n] = min(max(rounded, -32768), 32767)


def make_data(rng: np.random.Generator) -> dict[str, object]:
    window = np.hamming(TAPS)
    noisy = 24_000 * np.sin(np.arange(256 + TAPS - 1) / 12) + rng.uniform(-8000, 8000, 256 + TAPS - 1)
    return {
        "samples": noisy.astype(np.int16),
        "taps": (window / window.sum() * 2**FRACTION_BITS).astype(np.int16),
        "filtered": np.zeros(256, np.int16),
    }
