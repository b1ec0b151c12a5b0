"""Counts the grey levels of an image. Neighbouring pixels often share a bin, so updates follow one another closely."""

import numpy as np

from dae import kernel, u8, u32


@kernel
def histogram(pixels: u8[:], counts: u32[256]) -> None:
    for level in pixels:
        counts[level] += 1


def make_data(rng: np.random.Generator) -> dict[str, object]:
    """Smooth shading with a little noise, and flat where it is overexposed."""
    shading = 150 + 120 * np.sin(np.arange(1536) / 70) + rng.normal(0, 3, 1536)
    return {"pixels": shading.clip(0, 255).astype(np.uint8), "counts": np.zeros(256, np.uint32)}
