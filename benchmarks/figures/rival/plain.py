"""The kernel's own loops, with a bus access for each subscript."""

from benchmarks.figures.rival.rig import Rig


def gemm(rig: Rig) -> None:
    bus, (a, b, c) = rig.master("gmem"), rig.given("a", "b", "c")

    def run() -> None:
        for row in range(16):
            for col in range(16):
                total = 0
                for k in range(16):
                    total += bus.read(a + 64 * row + 4 * k) * bus.read(b + 64 * k + 4 * col)
                bus.write(c + 64 * row + 4 * col, total)

    rig.thread(run).extend(rig.fsm)


def gather(rig: Rig) -> None:
    bus, (index, table, out), count = rig.master("gmem"), rig.given("index", "table", "out"), rig.length("out")

    def run() -> None:
        for i in range(count):
            bus.write(out + 4 * i, bus.read(table + 4 * bus.read(index + 4 * i)))

    rig.thread(run).extend(rig.fsm)


def spmv(rig: Rig) -> None:
    bus, rows = rig.master("gmem"), rig.length("y")
    row_start, column, value, x, y = rig.given("row_start", "column", "value", "x", "y")

    def run() -> None:
        end = bus.read(row_start)
        for row in range(rows):
            begin = end
            end = bus.read(row_start + 4 * row + 4)
            total = 0
            for entry in range(begin, end):
                total += bus.read(value + 4 * entry) * bus.read(x + 4 * bus.read(column + 4 * entry))
            bus.write(y + 4 * row, total)

    rig.thread(run).extend(rig.fsm)


def histogram(rig: Rig) -> None:
    bus, (keys, bins), count = rig.master("gmem"), rig.given("keys", "bins"), rig.length("keys")

    def run() -> None:
        for i in range(count):
            address = bins + 4 * bus.read(keys + 4 * i)
            bus.write(address, bus.read(address) + 1)  # with no fence, which this memory forgives

    rig.thread(run).extend(rig.fsm)


def saxpy(rig: Rig) -> None:
    bus, (a, x, y), count = rig.master("gmem"), rig.given("a", "x", "y"), rig.length("x")

    def run() -> None:
        for i in range(count):
            bus.write(y + 4 * i, bus.read(y + 4 * i) + a * bus.read(x + 4 * i))

    rig.thread(run).extend(rig.fsm)


DESIGNS = {design.__name__: (design,) for design in (gemm, gather, spmv, histogram, saxpy)}
