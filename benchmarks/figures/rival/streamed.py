"""Decoupled by hand. Each array has a master, and all work at once.

An array that is used in order flows through a FIFO while the stream runs. The others are copied on chip.
"""

from benchmarks.figures.rival import flows
from benchmarks.figures.rival.flows import A_WALK, B_WALK
from benchmarks.figures.rival.rig import Rig


def gemm(rig: Rig) -> None:
    flow, (a, b, c) = flows.gemm(rig), rig.given("a", "b", "c")
    bus_a, bus_b, to_c = rig.master("a", writes=False), rig.master("b", writes=False), rig.writer("c")
    ram_a, ram_b = map(rig.ram, "ab")

    def run() -> None:
        bus_a.dma_read_async(ram_a, 0, a, 256)
        bus_b.dma_read_async(ram_b, 0, b, 256)
        to_c.start(c, 256)
        flow.set_source_pattern("a", ram_a, 0, A_WALK)
        flow.set_source_pattern("b", ram_b, 0, B_WALK)
        flow.set_sink_fifo("c", to_c.fifo, 256)
        bus_a.dma_wait_read()
        bus_b.dma_wait_read()
        flow.run()

    rig.thread(run).extend(rig.fsm)


def gather(rig: Rig) -> None:
    flow, (index, table, out) = flows.gather(rig), rig.given("index", "table", "out")
    count, entries, ram_table = rig.length("out"), rig.length("table"), rig.ram("table")
    from_index, bus_table, to_out = rig.reader("index"), rig.master("table", writes=False), rig.writer("out")

    def run() -> None:
        bus_table.dma_read_async(ram_table, 0, table, entries)
        from_index.start(index, count)
        to_out.start(out, count)
        flow.set_source_fifo("index", from_index.fifo, count)
        flow.set_read_RAM("table", ram_table)
        flow.set_sink_fifo("out", to_out.fifo, count)
        bus_table.dma_wait_read()
        flow.run()

    rig.thread(run).extend(rig.fsm)


def spmv(rig: Rig) -> None:
    """The matrix is square, and its first row starts at entry 0."""
    flow, rows, entries = flows.spmv_row(rig), rig.length("y"), rig.length("value")
    row_start, column, value, x, y = rig.given("row_start", "column", "value", "x", "y")
    bus_start, bus_x, bus_y = rig.master("row_start", writes=False), rig.master("x", writes=False), rig.master("y")
    from_column, from_value = rig.reader("column"), rig.reader("value")
    ram_start, ram_x, ram_y = rig.ram("row_start"), rig.ram("x"), rig.ram("y", ports=2)

    def run() -> None:
        bus_start.dma_read_async(ram_start, 0, row_start, rows + 1)
        bus_x.dma_read_async(ram_x, 0, x, rows)
        from_column.start(column, entries)
        from_value.start(value, entries)
        flow.set_read_RAM("x", ram_x)
        bus_start.dma_wait_read()
        bus_x.dma_wait_read()
        begin = 0
        for row in range(rows):
            end = ram_start.read(row + 1)
            if end == begin:
                ram_y.write(row, 0, port=1)
                continue
            flow.set_source_fifo("column", from_column.fifo, end - begin)
            flow.set_source_fifo("value", from_value.fifo, end - begin)
            flow.set_sink("y", ram_y, row, end - begin, 0)
            flow.source_join_and_run()
            begin = end
        flow.join()
        bus_y.dma_write_async(ram_y, 0, y, rows)

    rig.thread(run).extend(rig.fsm)


def histogram(rig: Rig) -> None:
    flow, (keys, bins), count = flows.forwarded_histogram(rig), rig.given("keys", "bins"), rig.length("keys")
    from_keys, bus_bins, ram_bins = rig.reader("keys"), rig.master("bins"), rig.ram("bins", ports=2)

    def run() -> None:
        bus_bins.dma_read_async(ram_bins, 0, bins, 64)
        from_keys.start(keys, count)
        flow.set_source_fifo("keys", from_keys.fifo, count)
        flow.set_read_RAM("bins", ram_bins, port=0)
        flow.set_write_RAM("updated", ram_bins, port=1)
        bus_bins.dma_wait_read()
        flow.run()
        flow.join()
        bus_bins.dma_write_async(ram_bins, 0, bins, 64)

    rig.thread(run).extend(rig.fsm)


def saxpy(rig: Rig) -> None:
    flow, (a, x, y), count = flows.saxpy(rig), rig.given("a", "x", "y"), rig.length("x")
    from_x, from_y, to_y = rig.reader("x"), rig.reader("y"), rig.writer("y")

    def run() -> None:
        from_x.start(x, count)
        from_y.start(y, count)
        to_y.start(y, count)
        flow.set_parameter("a", a)
        flow.set_source_fifo("x", from_x.fifo, count)
        flow.set_source_fifo("y", from_y.fifo, count)
        flow.set_sink_fifo("sum", to_y.fifo, count)
        flow.run()

    rig.thread(run).extend(rig.fsm)


DESIGNS = {design.__name__: (design,) for design in (gemm, gather, spmv, histogram, saxpy)}
