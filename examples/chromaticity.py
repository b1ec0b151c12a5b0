"""Each colour's share of a pixel's brightness, in 256ths. Its three divisions can share one divider."""

import numpy as np

from dae import kernel, u8, u16


@kernel
def chromaticity(red: u16[:], green: u16[:], blue: u16[:], shares: u8[:, 3]) -> None:
    for i in range(len(shares)):
        brightness = red[i] + green[i] + blue[i] + 1
        shares[i, 0] = (red[i] << 8) // brightness
        shares[i, 1] = (green[i] << 8) // brightness
        shares[i, 2] = (blue[i] << 8) // brightness


def make_data(rng: np.random.Generator) -> dict[str, object]:
    red, green, blue = rng.integers(0, 2**16, (3, 64), np.uint16)
    return {"red": red, "green": green, "blue": blue, "shares": np.zeros((64, 3), np.uint8)}
