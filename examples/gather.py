"""Looks up scattered entries of a table: the address of one load is the answer to another."""

import numpy as np

from dae import i32, kernel, u32


@kernel
def gather(index: u32[:], table: i32[:], out: i32[:]) -> None:
    for i in range(len(out)):
        out[i] = table[index[i]]


def make_data(rng: np.random.Generator) -> dict[str, object]:
    table = rng.integers(-(2**31), 2**31, 4096, np.int32)
    return {"index": rng.integers(0, len(table), 2048, np.uint32), "table": table, "out": np.zeros(2048, np.int32)}
