from dae import i8, i16, i32, i64, kernel, u8, u32, zeros


@kernel
def gemm(a: i8[8, 8], b: i8[8, 8], c: i32[8, 8]) -> None:
    for i in range(8):
        for j in range(8):
            c[i, j] = sum(a[i, k] * b[k, j] for k in range(8))


@kernel
def sized(a: i8[8, 8], b: i8[8, 8], c: i8[8, 8], rows: u8, depth: u8, cols: u8) -> None:
    for i in range(rows):
        for j in range(cols):
            c[i, j] = max(0, sum(a[i, k] * b[k, j] for k in range(depth))) >> 6


@kernel
def rows_first(a: i32[6, 4], b: i32[4, 8], c: i32[6, 8]) -> None:
    for i in range(6):
        for k in range(4):
            for j in range(8):
                c[i, j] += a[i, k] * b[k, j]


@kernel
def saturating(a: i8[8, 8], x: i8[8], out: i8[8]) -> None:
    for i in range(8):
        acc = 0
        for k in range(8):
            acc = max(-128, min(127, acc + a[i, k] * x[k]))
        out[i] = acc


@kernel
def matvec(a: i8[3, 4], x: i8[4], out: i16[3]) -> None:
    for i in range(3):
        out[i] = sum(a[i, k] * x[k] for k in range(4))


@kernel
def gathered(ids: u32[12], where: u32[:], fields: u8[8, 32], b: i8[:, 8], c: i32[8, 8]) -> None:
    for f in range(8):
        for n in range(8):
            c[f, n] = sum(fields[f, where[ids[k]]] * b[ids[k], n] for k in range(12))


@kernel
def blur(a: i32[12, 16], out: i32[12, 16]) -> None:
    for y in range(1, 11):
        for x in range(1, 15):
            out[y, x] = a[y - 1, x] + a[y + 1, x] + a[y, x - 1] + a[y, x + 1]


@kernel
def shifted(a: u8[:], out: u8[:]) -> None:
    for i in range(1, len(a)):
        out[i] = a[i] - a[i - 1]


@kernel
def chained(a: i8[4, 8], b: i8[8, 8], v: i8[8], out: i32[4]) -> None:
    t = zeros((4, 8), i16)
    for i in range(4):
        for j in range(8):
            t[i, j] = sum(a[i, k] * b[k, j] for k in range(8))
    for i in range(4):
        out[i] = sum(t[i, j] * v[j] for j in range(8))


@kernel
def triangle(a: i8[8, 8], c: i32[8, 8]) -> None:
    for i in range(8):
        for j in range(i + 1):
            c[i, j] += sum(a[i, k] * a[j, k] for k in range(8))


@kernel
def wavefront(a: i8[8, 8]) -> None:
    for i in range(1, 8):
        for j in range(7):
            a[i, j] += a[i - 1, j + 1]


@kernel
def two_faults(a: i8[:], b: i8[:]) -> i64:
    return sum(100 // a[i] + b[i] for i in range(len(a)))


@kernel
def skipped(x: i8[8], out: i32[2], rows: u8, depth: u32) -> None:
    for _ in range(rows):
        if depth < 9:
            for j in range(2):
                out[j] = sum(x[k] for k in range(depth))


@kernel
def chase(links: u32[:], start: u32) -> u32:
    while links[start]:
        start = links[start]
    return start
