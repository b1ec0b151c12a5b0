"""Textbook algorithms, written as a newcomer would write them, each with a function that makes its data."""

import numpy as np

from dae import i16, i32, i64, kernel, u8, u16, u32, zeros

CASES = {}


def case(make_data):
    def register(function):
        CASES[function.__name__] = (kernel(function), make_data)
        return function

    return register


def ints(rng, low, high, shape, dtype=np.int32):
    return rng.integers(low, high, shape).astype(dtype)


def blank(shape, dtype=np.int32):
    return np.zeros(shape, dtype)


def edges(rng):
    return ints(rng, 0, 40, 300), ints(rng, 0, 40, 300)


def _crc_entry(value):
    for _ in range(8):
        value = value >> 1 ^ (0xEDB88320 if value & 1 else 0)
    return value


CRC_TABLE = [_crc_entry(n) for n in range(256)]


@case(lambda rng: [ints(rng, -50, 50, 300)])
def max_subarray(a: i32[:]) -> i32:
    best = here = 0
    for x in a:
        here = max(0, here + x)
        best = max(best, here)
    return best


@case(lambda rng: [ints(rng, -999, 999, 300)])
def arg_min(a: i32[:]) -> tuple[i32, i32]:
    best, where = a[0], 0
    for i in range(1, len(a)):
        if a[i] < best:
            best, where = a[i], i
    return best, where


@case(lambda rng: [ints(rng, 0, 999, 300), blank(293)])
def moving_average(a: i32[:], out: i32[:]) -> None:
    window = sum(a[:7])
    for i in range(7, len(a)):
        window += a[i]
        out[i - 7] = window // 8
        window -= a[i - 7]


@case(lambda rng: [np.repeat(ints(rng, 0, 9, 100, np.uint8), 3), blank(300, np.uint8), blank(300, np.uint16)])
def run_lengths(data: u8[:], symbols: u8[:], lengths: u16[:]) -> i32:
    n, run = 0, 1
    for i in range(1, len(data)):
        if data[i] == data[i - 1]:
            run += 1
        else:
            symbols[n] = data[i - 1]
            lengths[n] = run
            n += 1
            run = 1
    return n


@case(lambda rng: [ints(rng, 0, 4, 300)])
def remove_zeros(a: i32[:]) -> i32:
    n = 0
    for x in a:
        if x != 0:
            a[n] = x
            n += 1
    return n


@case(lambda rng: [ints(rng, 0, 999, 300)])
def reverse(a: i32[:]) -> None:
    i, j = 0, len(a) - 1
    while i < j:
        a[i], a[j] = a[j], a[i]
        i += 1
        j -= 1


@case(lambda rng: [ints(rng, 0, 256, 200, np.uint8)])
def crc32(data: u8[:]) -> u32:
    crc = 0xFFFFFFFF
    for byte in data:
        crc = CRC_TABLE[(crc ^ byte) & 255] ^ crc >> 8
    return crc ^ 0xFFFFFFFF


@case(lambda rng: [ints(rng, 0, 256, 200, np.uint8)])
def adler32(data: u8[:]) -> u32:
    a, b = 1, 0
    for byte in data:
        a = (a + byte) % 65521
        b = (b + a) % 65521
    return b << 16 | a


@case(lambda rng: [ints(rng, -9, 9, 12), 3])
def horner(coefficients: i32[:], x: i32) -> i32:
    value = 0
    for c in coefficients:
        value = value * x + c
    return value


@case(lambda rng: [ints(rng, 1, 999, 60), ints(rng, 1, 999, 60), blank(60)])
def gcds(a: i32[:], b: i32[:], out: i32[:]) -> None:
    for i in range(len(a)):
        x, y = a[i], b[i]
        while y:
            x, y = y, x % y
        out[i] = x


@case(lambda rng: [np.ones(200, np.uint8)])
def sieve(is_prime: u8[:]) -> i32:
    count = 0
    for p in range(2, 15):
        if is_prime[p]:
            for multiple in range(p * p, len(is_prime), p):
                is_prime[multiple] = 0
    for p in range(2, len(is_prime)):
        count += is_prime[p]
    return count


@case(lambda rng: [ints(rng, 1, 20, 8), ints(rng, 1, 99, 8), blank(60)])
def knapsack(weight: i32[:], value: i32[:], best: i32[:]) -> i32:
    for item in range(len(weight)):
        for room in range(len(best) - 1, weight[item] - 1, -1):
            best[room] = max(best[room], best[room - weight[item]] + value[item])
    return best[-1]


@case(lambda rng: [ints(rng, 0, 4, 14, np.uint8), ints(rng, 0, 4, 30, np.uint8), blank((15, 31), np.int16)])
def longest_common(a: u8[:], b: u8[:], table: i16[:, :]) -> i16:
    for i in range(1, len(a) + 1):
        for j in range(1, len(b) + 1):
            if a[i - 1] == b[j - 1]:
                table[i, j] = table[i - 1, j - 1] + 1
            else:
                table[i, j] = max(table[i - 1, j], table[i, j - 1])
    return table[len(a), len(b)]


@case(lambda rng: [ints(rng, 1, 99, (7, 7))])
def floyd_warshall(dist: i32[:, :]) -> None:
    n = len(dist)
    for k in range(n):
        for i in range(n):
            for j in range(n):
                if dist[i, k] + dist[k, j] < dist[i, j]:
                    dist[i, j] = dist[i, k] + dist[k, j]


@case(lambda rng: [*edges(rng), ints(rng, 1, 20, 300), ints(rng, 0, 999, 40)])
def relax_edges(source: i32[:], sink: i32[:], weight: i32[:], dist: i32[:]) -> bool:
    changed = False
    for u, v, w in zip(source, sink, weight):  # noqa: B905
        if dist[u] + w < dist[v]:
            dist[v] = dist[u] + w
            changed = True
    return changed


@case(lambda rng: [*edges(rng), blank(40)])
def degrees(source: i32[:], sink: i32[:], degree: i32[:]) -> None:
    for e in range(len(source)):
        degree[source[e]] += 1
        degree[sink[e]] += 1


@case(lambda rng: [*edges(rng), ints(rng, -9, 9, 300), ints(rng, -9, 9, 40), blank(40)])
def coo_spmv(row: i32[:], col: i32[:], value: i32[:], x: i32[:], y: i32[:]) -> None:
    for k in range(len(value)):
        y[row[k]] += value[k] * x[col[k]]


@case(lambda rng: [ints(rng, 0, 999, 16)])
def bubble_sort(a: i32[:]) -> None:
    for done in range(len(a)):
        for j in range(len(a) - 1 - done):
            if a[j] > a[j + 1]:
                a[j], a[j + 1] = a[j + 1], a[j]


@case(lambda rng: [np.sort(ints(rng, 0, 999, 150)), np.sort(ints(rng, 0, 999, 150)), blank(300)])
def merge(a: i32[:], b: i32[:], out: i32[:]) -> None:
    i = j = 0
    while i < len(a) and j < len(b):
        if a[i] <= b[j]:
            out[i + j] = a[i]
            i += 1
        else:
            out[i + j] = b[j]
            j += 1
    while i < len(a):
        out[i + j] = a[i]
        i += 1
    while j < len(b):
        out[i + j] = b[j]
        j += 1


@case(lambda rng: [ints(rng, 0, 2, 100, np.uint8), ints(rng, 0, 2, 4, np.uint8)])
def count_matches(text: u8[:], pattern: u8[:]) -> i32:
    count = 0
    for start in range(len(text) - len(pattern) + 1):
        if all(text[start + j] == pattern[j] for j in range(len(pattern))):
            count += 1
    return count


@case(lambda rng: [ints(rng, 0, 256, (12, 30), np.uint8), blank((12, 30), np.uint8)])
def equalise(image: u8[:, :], out: u8[:, :]) -> None:
    counts = zeros(256, u16)
    for row in image:
        for pixel in row:
            counts[pixel] += 1
    for level in range(1, 256):
        counts[level] += counts[level - 1]
    for y in range(image.shape[0]):
        for x in range(image.shape[1]):
            out[y, x] = counts[image[y, x]] * 255 // counts[255]


@case(lambda rng: [ints(rng, -99, 99, (40, 3), np.int16), ints(rng, -99, 99, (4, 3), np.int16), blank(40, np.uint8)])
def nearest_centre(points: i16[:, 3], centres: i16[:, 3], label: u8[:]) -> None:
    for p, point in enumerate(points):
        best = 1 << 40
        for c, centre in enumerate(centres):
            distance = sum((point[d] - centre[d]) * (point[d] - centre[d]) for d in range(3))
            if distance < best:
                best = distance
                label[p] = c


@case(lambda rng: [ints(rng, 0, 99, (12, 30)), blank((12, 30), np.int64)])
def integral_image(image: i32[:, :], total: i64[:, :]) -> None:
    for y in range(image.shape[0]):
        across = 0
        for x in range(image.shape[1]):
            across += image[y, x]
            total[y, x] = across + (total[y - 1, x] if y > 0 else 0)


@case(lambda rng: [ints(rng, 0, 99, 300), ints(rng, 0, 99, 15), blank(20), 15])
def flat_matvec(matrix: i32[:], v: i32[:], out: i32[:], n: i32) -> None:
    for i in range(len(out)):
        out[i] = 0
        for j in range(n):
            out[i] += matrix[i * n + j] * v[j]
