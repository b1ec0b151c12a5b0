"""One small kernel for each timing primitive. An audit of any of them must find nothing unexcused."""

from dae import i32, kernel, u8, u16, u32, zeros

SQUARES = tuple(n * n % 251 for n in range(256))


@kernel
def logic(a: i32, b: i32) -> i32:
    return a + b


@kernel
def product(a: i32, b: i32) -> i32:
    return a * b


@kernel
def rom(a: u8) -> i32:
    return SQUARES[a]


@kernel
def divider(a: u16, b: u8) -> u16:
    return a // (b | 1)


@kernel
def read(a: u8, x: i32[256]) -> i32:
    return x[a]


@kernel
def write(a: u8, x: i32[256]) -> None:
    x[a] = 1


@kernel
def shared_port(a: u8, x: u8[256]) -> u8:
    return x[x[a]]


@kernel
def local_ram(a: u8, b: u8) -> i32:
    held = zeros(2, i32)
    for i in range(a):
        held[i & 1] = b
    return held[b & 1]


@kernel
def repeat(x: i32[:], out: i32[:]) -> None:
    for i in range(len(x)):
        out[i] = x[i]


@kernel
def hazard(keys: u8[:], counts: u32[256]) -> None:
    for key in keys:
        counts[key] += 1


@kernel
def ring(starts: u8[:], links: u8[256]) -> i32:
    total = 0
    for at in starts:
        while True:
            at = links[at]
            total += 1
            if not at:
                break
    return total


@kernel
def stream(x: u8[:], a: u8) -> i32:
    i = 0
    for _ in range(a):
        if x[i] < a:
            i += 1
    return i


RIGID = (logic, product, rom, divider, read, write, shared_port, local_ram, repeat, hazard, ring, stream)
