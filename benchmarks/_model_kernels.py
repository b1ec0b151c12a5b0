# mypy: disable-error-code="valid-type,name-defined,index,operator,type-arg,misc"
"""Kernels and targets on which the cost model is judged. Do not tune the model on them."""

from dae import FabricTarget, i8, i16, i32, kernel, u8


@kernel
def ragged_gemm(a: i8[18, 24], b: i8[24, 20], c: i16[18, 20]) -> None:
    for i in range(18):
        for j in range(20):
            c[i, j] = sum(a[i, k] * b[k, j] for k in range(24))


@kernel
def transposed(a: i32[10, 24], b: i32[10, 36], c: i32[24, 36]) -> None:
    for k in range(10):
        for i in range(24):
            for j in range(36):
                c[i, j] += a[k, i] * b[k, j]


@kernel
def scores(q: i16[2, 12, 16], keys: i16[2, 16, 16], out: i32[2, 12, 16]) -> None:
    for h in range(2):
        for i in range(12):
            for j in range(16):
                out[h, i, j] = sum(q[h, i, d] * keys[h, j, d] for d in range(16))


@kernel
def matvec(a: i8[72, 80], x: i8[80], bias: i32[72], y: i8[72]) -> None:
    for i in range(72):
        y[i] = max(0, min(127, (bias[i] + sum(a[i, j] * x[j] for j in range(80))) >> 10))


@kernel
def row_peaks(a: i16[48, 96], out: i16[48]) -> None:
    for i in range(48):
        out[i] = max(abs(a[i, j]) for j in range(96))


@kernel
def correlate(signal: i8[540], pattern: i8[12], out: i32[528]) -> None:
    for n in range(528):
        out[n] = sum(signal[n + t] * pattern[t] for t in range(12))


@kernel
def box(image: i16[36, 48], out: i16[34, 46]) -> None:
    for y in range(34):
        for x in range(46):
            out[y, x] = sum(sum(image[y + v, x + u] for u in range(3)) for v in range(3)) >> 3


@kernel
def blend(p: u8[48, 64], q: u8[48, 64], alpha: u8[64], out: u8[48, 64]) -> None:
    for y in range(48):
        for x in range(64):
            out[y, x] = q[y, x] + ((p[y, x] - q[y, x]) * alpha[x] >> 8)


@kernel
def min_plus(a: i16[16, 20], b: i16[20, 24], c: i32[16, 24]) -> None:
    for i in range(16):
        for j in range(24):
            c[i, j] = min(a[i, k] + b[k, j] for k in range(20))


@kernel
def transpose(a: u8[48, 56], out: u8[56, 48]) -> None:
    for i in range(48):
        for j in range(56):
            out[j, i] = a[i, j]


@kernel
def pointwise(x: i8[8, 60], w: i8[12, 8], y: i16[12, 60]) -> None:
    for o in range(12):
        for t in range(60):
            y[o, t] = sum(w[o, c] * x[c, t] for c in range(8))


@kernel
def atax(a: i8[48, 64], x: i8[64], t: i16[48], y: i32[64]) -> None:
    for i in range(48):
        t[i] = sum(a[i, j] * x[j] for j in range(64))
    for j in range(64):
        y[j] = sum(a[i, j] * t[i] for i in range(48))


CASES = [
    (ragged_gemm, FabricTarget(memory_latency=24, multipliers=12)),
    (transposed, FabricTarget(memory_latency=48, multipliers=6)),
    (scores, FabricTarget(memory_latency=6, multipliers=8)),
    (matvec, FabricTarget(memory_latency=80, port_bits=64)),
    (row_peaks, FabricTarget(memory_latency=10, port_bits=128)),
    (correlate, FabricTarget(memory_latency=28, multipliers=8)),
    (box, FabricTarget(memory_latency=18)),
    (blend, FabricTarget(port_bits=64, multipliers=4)),
    (min_plus, FabricTarget(memory_latency=36)),
    (transpose, FabricTarget(memory_latency=3)),
    (pointwise, FabricTarget(memory_latency=14, port_bits=16, multipliers=10)),
    (atax, FabricTarget(memory_latency=50)),
]
