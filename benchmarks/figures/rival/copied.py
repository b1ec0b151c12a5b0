"""One master copies every array on chip by DMA, a stream computes, and the master copies the result back."""

from benchmarks.figures.rival import flows
from benchmarks.figures.rival.flows import A_WALK, B_WALK
from benchmarks.figures.rival.rig import Rig


def gemm(rig: Rig) -> None:
    bus, flow, (a, b, c) = rig.master("gmem"), flows.gemm(rig), rig.given("a", "b", "c")
    ram_a, ram_b, ram_c = map(rig.ram, "abc")

    def run() -> None:
        bus.dma_read_async(ram_a, 0, a, 256)
        bus.dma_read_async(ram_b, 0, b, 256)
        flow.set_source_pattern("a", ram_a, 0, A_WALK)
        flow.set_source_pattern("b", ram_b, 0, B_WALK)
        flow.set_sink("c", ram_c, 0, 256)
        bus.dma_wait_read()
        flow.run()
        flow.join()
        bus.dma_write_async(ram_c, 0, c, 256)

    rig.thread(run).extend(rig.fsm)


def gather(rig: Rig) -> None:
    bus, flow, (index, table, out) = rig.master("gmem"), flows.gather(rig), rig.given("index", "table", "out")
    count, entries = rig.length("out"), rig.length("table")
    ram_index, ram_table, ram_out = map(rig.ram, ("index", "table", "out"))

    def run() -> None:
        bus.dma_read_async(ram_index, 0, index, count)
        bus.dma_read_async(ram_table, 0, table, entries)
        flow.set_source("index", ram_index, 0, count)
        flow.set_read_RAM("table", ram_table)
        flow.set_sink("out", ram_out, 0, count)
        bus.dma_wait_read()
        flow.run()
        flow.join()
        bus.dma_write_async(ram_out, 0, out, count)

    rig.thread(run).extend(rig.fsm)


def spmv(rig: Rig) -> None:
    """The matrix is square. Each row is set up while the one before it runs."""
    bus, flow, rows, entries = rig.master("gmem"), flows.spmv_row(rig), rig.length("y"), rig.length("value")
    row_start, column, value, x, y = rig.given("row_start", "column", "value", "x", "y")
    ram_start, ram_column, ram_value, ram_x = map(rig.ram, ("row_start", "column", "value", "x"))
    ram_y = rig.ram("y", ports=2)

    def run() -> None:
        bus.dma_read_async(ram_start, 0, row_start, rows + 1)
        bus.dma_read_async(ram_column, 0, column, entries)
        bus.dma_read_async(ram_value, 0, value, entries)
        bus.dma_read_async(ram_x, 0, x, rows)
        flow.set_read_RAM("x", ram_x)
        bus.dma_wait_read()
        begin = ram_start.read(0)
        for row in range(rows):
            end = ram_start.read(row + 1)
            if end == begin:
                ram_y.write(row, 0, port=1)
                continue
            flow.set_source("column", ram_column, begin, end - begin)
            flow.set_source("value", ram_value, begin, end - begin)
            flow.set_sink("y", ram_y, row, end - begin, 0)
            flow.source_join_and_run()
            begin = end
        flow.join()
        bus.dma_write_async(ram_y, 0, y, rows)

    rig.thread(run).extend(rig.fsm)


def histogram_by_read_modify_write(rig: Rig) -> None:
    bus, flow, (keys, bins), count = rig.master("gmem"), rig.stream(), rig.given("keys", "bins"), rig.length("keys")
    ram_keys, ram_bins = rig.ram("keys"), rig.ram("bins", ports=2)
    key = flow.source("keys")
    flow.read_modify_write_RAM("bins", (key,), key, flow.Add, (1,))

    def run() -> None:
        bus.dma_read_async(ram_keys, 0, keys, count)
        bus.dma_read_async(ram_bins, 0, bins, 64)
        flow.set_source("keys", ram_keys, 0, count)
        flow.set_read_modify_write_RAM("bins", ram_bins, read_ports=(0,), write_port=1)
        bus.dma_wait_read()
        flow.run()
        flow.join()
        bus.dma_write_async(ram_bins, 0, bins, 64)

    rig.thread(run).extend(rig.fsm)


def histogram_by_loop(rig: Rig) -> None:
    bus, (keys, bins), count = rig.master("gmem"), rig.given("keys", "bins"), rig.length("keys")
    ram_keys, ram_bins = rig.ram("keys"), rig.ram("bins")

    def run() -> None:
        bus.dma_read_async(ram_keys, 0, keys, count)
        bus.dma_read(ram_bins, 0, bins, 64)
        for i in range(count):
            key = ram_keys.read(i)
            ram_bins.write(key, ram_bins.read(key) + 1)
        bus.dma_write_async(ram_bins, 0, bins, 64)

    rig.thread(run).extend(rig.fsm)


def saxpy(rig: Rig) -> None:
    bus, flow, (a, x, y), count = rig.master("gmem"), flows.saxpy(rig), rig.given("a", "x", "y"), rig.length("x")
    ram_x, ram_y, ram_sum = rig.ram("x"), rig.ram("y"), rig.ram("y", name="sum")

    def run() -> None:
        bus.dma_read_async(ram_x, 0, x, count)
        bus.dma_read_async(ram_y, 0, y, count)
        flow.set_parameter("a", a)
        flow.set_source("x", ram_x, 0, count)
        flow.set_source("y", ram_y, 0, count)
        flow.set_sink("sum", ram_sum, 0, count)
        bus.dma_wait_read()
        flow.run()
        flow.join()
        bus.dma_write_async(ram_sum, 0, y, count)

    rig.thread(run).extend(rig.fsm)


DESIGNS = {
    "gemm": (gemm,),
    "gather": (gather,),
    "spmv": (spmv,),
    "histogram": (histogram_by_read_modify_write, histogram_by_loop),
    "saxpy": (saxpy,),
}
