# mypy: disable-error-code="valid-type,name-defined,index,operator,type-arg"
"""Kernels and targets on which the cost model is judged. Do not tune the model on them."""

from dae import FabricTarget, i8, i16, i32, kernel, u8


@kernel
def ragged_gemm(a: i8[13, 20], b: i8[20, 28], c: i32[13, 28]) -> None:
    for i in range(13):
        for j in range(28):
            c[i, j] = sum(a[i, k] * b[k, j] for k in range(20))


@kernel
def wide_gemm(a: i32[24, 12], b: i32[12, 32], c: i32[24, 32]) -> None:
    for i in range(24):
        for k in range(12):
            for j in range(32):
                c[i, j] += a[i, k] * b[k, j]


@kernel
def gram(a: i16[20, 24], c: i32[20, 20]) -> None:
    for i in range(20):
        for j in range(20):
            c[i, j] = sum(a[i, k] * a[j, k] for k in range(24))


@kernel
def batched(a: i8[5, 8, 16], b: i8[5, 16, 12], c: i16[5, 8, 12]) -> None:
    for n in range(5):
        for i in range(8):
            for j in range(12):
                c[n, i, j] = max(0, sum(a[n, i, k] * b[n, k, j] for k in range(16))) >> 4


@kernel
def column_sums(a: u8[60, 64], weight: i8[60], out: i32[64]) -> None:
    for j in range(64):
        out[j] = sum(a[i, j] * weight[i] for i in range(60))


@kernel
def smooth(signal: i16[1030], taps: i16[6], out: i16[1024]) -> None:
    for n in range(1024):
        out[n] = sum(signal[n + t] * taps[t] for t in range(6)) >> 15


@kernel
def edges(image: i32[30, 40], out: i32[28, 38]) -> None:
    for y in range(28):
        for x in range(38):
            out[y, x] = abs(image[y, x + 1] - image[y + 2, x + 1]) + abs(image[y + 1, x] - image[y + 1, x + 2])


@kernel
def pool(image: u8[64, 64], out: u8[32, 32]) -> None:
    for y in range(32):
        for x in range(32):
            out[y, x] = max(max(image[2 * y + v, 2 * x + u] for u in range(2)) for v in range(2))


@kernel
def outer(u: i8[40], v: i8[48], out: i16[40, 48]) -> None:
    for i in range(40):
        for j in range(48):
            out[i, j] += u[i] * v[j]


@kernel
def distances(points: i8[40, 16], centres: i8[12, 16], out: i32[40, 12]) -> None:
    for p in range(40):
        for c in range(12):
            out[p, c] = sum(abs(points[p, d] - centres[c, d]) for d in range(16))


@kernel
def layer(x: i8[4, 40], w: i8[4, 4, 3], y: i32[4, 36]) -> None:
    for o in range(4):
        for t in range(36):
            y[o, t] = sum(sum(w[o, c, k] * x[c, t + k] for k in range(3)) for c in range(4))


@kernel
def chain(a: i8[16, 16], b: i8[16, 16], v: i8[16], t: i8[16, 16], out: i32[16]) -> None:
    for i in range(16):
        for j in range(16):
            t[i, j] = sum(a[i, k] * b[k, j] for k in range(16)) >> 7
    for i in range(16):
        out[i] = sum(t[i, j] * v[j] for j in range(16))


CASES = [
    (ragged_gemm, FabricTarget(memory_latency=20)),
    (wide_gemm, FabricTarget(multipliers=8)),
    (gram, FabricTarget(memory_latency=8, multipliers=8)),
    (batched, FabricTarget(memory_latency=2, multipliers=12)),
    (column_sums, FabricTarget(memory_latency=100, port_bits=64)),
    (smooth, FabricTarget(memory_latency=30, port_bits=64)),
    (edges, FabricTarget(memory_latency=16)),
    (pool, FabricTarget()),
    (outer, FabricTarget(memory_latency=40, port_bits=64)),
    (distances, FabricTarget(memory_latency=4, port_bits=16)),
    (layer, FabricTarget(memory_latency=12, multipliers=4)),
    (chain, FabricTarget(memory_latency=32, multipliers=10)),
]
