# mypy: disable-error-code="valid-type,name-defined,index,operator,type-arg,misc"
"""Kernels and targets on which the cost model is judged. Do not tune the model on them."""

from dae import FabricTarget, i8, i16, i32, kernel, u8


@kernel
def ragged_gemm(a: i8[22, 16], b: i8[16, 28], c: i16[22, 28]) -> None:
    for i in range(22):
        for j in range(28):
            c[i, j] = sum(a[i, k] * b[k, j] for k in range(16))


@kernel
def transposed(a: i32[14, 20], b: i32[14, 30], c: i32[20, 30]) -> None:
    for k in range(14):
        for i in range(20):
            for j in range(30):
                c[i, j] += a[k, i] * b[k, j]


@kernel
def scores(q: i16[3, 10, 12], keys: i16[3, 12, 12], out: i32[3, 10, 12]) -> None:
    for h in range(3):
        for i in range(10):
            for j in range(12):
                out[h, i, j] = sum(q[h, i, d] * keys[h, j, d] for d in range(12))


@kernel
def matvec(a: i8[56, 104], x: i8[104], bias: i32[56], y: i8[56]) -> None:
    for i in range(56):
        y[i] = max(0, min(127, (bias[i] + sum(a[i, j] * x[j] for j in range(104))) >> 10))


@kernel
def row_peaks(a: i16[40, 120], out: i16[40]) -> None:
    for i in range(40):
        out[i] = max(abs(a[i, j]) for j in range(120))


@kernel
def correlate(signal: i8[610], pattern: i8[10], out: i32[600]) -> None:
    for n in range(600):
        out[n] = sum(signal[n + t] * pattern[t] for t in range(10))


@kernel
def box(image: i16[32, 56], out: i16[30, 54]) -> None:
    for y in range(30):
        for x in range(54):
            out[y, x] = sum(sum(image[y + v, x + u] for u in range(3)) for v in range(3)) >> 3


@kernel
def blend(p: u8[44, 72], q: u8[44, 72], alpha: u8[72], out: u8[44, 72]) -> None:
    for y in range(44):
        for x in range(72):
            out[y, x] = q[y, x] + ((p[y, x] - q[y, x]) * alpha[x] >> 8)


@kernel
def min_plus(a: i16[20, 12], b: i16[12, 32], c: i32[20, 32]) -> None:
    for i in range(20):
        for j in range(32):
            c[i, j] = min(a[i, k] + b[k, j] for k in range(12))


@kernel
def transpose(a: u8[64, 44], out: u8[44, 64]) -> None:
    for i in range(64):
        for j in range(44):
            out[j, i] = a[i, j]


@kernel
def pointwise(x: i8[12, 48], w: i8[10, 12], y: i16[10, 48]) -> None:
    for o in range(10):
        for t in range(48):
            y[o, t] = sum(w[o, c] * x[c, t] for c in range(12))


@kernel
def atax(a: i8[40, 72], x: i8[72], t: i16[40], y: i32[72]) -> None:
    for i in range(40):
        t[i] = sum(a[i, j] * x[j] for j in range(72))
    for j in range(72):
        y[j] = sum(a[i, j] * t[i] for i in range(40))


CASES = [
    (ragged_gemm, FabricTarget(memory_latency=23, multipliers=12)),
    (transposed, FabricTarget(memory_latency=41, multipliers=6)),
    (scores, FabricTarget(memory_latency=9, multipliers=8)),
    (matvec, FabricTarget(memory_latency=65, port_bits=64)),
    (row_peaks, FabricTarget(memory_latency=12, port_bits=128)),
    (correlate, FabricTarget(memory_latency=26, multipliers=8)),
    (box, FabricTarget(memory_latency=18)),
    (blend, FabricTarget(port_bits=64, multipliers=4)),
    (min_plus, FabricTarget(memory_latency=32)),
    (transpose, FabricTarget(memory_latency=7)),
    (pointwise, FabricTarget(memory_latency=15, port_bits=16, multipliers=10)),
    (atax, FabricTarget(memory_latency=42)),
]
