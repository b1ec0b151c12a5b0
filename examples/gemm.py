"""A product of 8-bit matrices, summed in 32 bits, as in a quantised neural network."""

import numpy as np

from dae import i8, i32, kernel

N = 16


@kernel
def gemm(a: i8[N, N], b: i8[N, N], c: i32[N, N]) -> None:
    for row in range(N):
        for col in range(N):
            total = 0
            for k in range(N):
                total += a[row, k] * b[k, col]
            c[row, col] = total


def make_data(rng: "np.random.Generator") -> dict[str, object]:
    a, b = rng.integers(-128, 128, (2, N, N), np.int8)
    return {"a": a, "b": b, "c": np.zeros((N, N), np.int32)}
