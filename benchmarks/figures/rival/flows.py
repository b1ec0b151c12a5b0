"""The Stream API's dataflow graph for each kernel. The styles differ in what they connect its sources and sinks to."""

from typing import Any

from benchmarks.figures.rival.rig import Rig

# The sizes and strides with which a product of 16 by 16 matrices walks its operands, innermost first.
A_WALK, B_WALK = ((16, 1), (16, 0), (16, 16)), ((16, 16), (16, 1), (16, 0))


def gemm(rig: Rig) -> Any:
    flow = rig.stream()
    total, whole = flow.ReduceAddValid(flow.source("a") * flow.source("b"), 16)
    flow.sink(total, "c", when=whole)
    return flow


def gather(rig: Rig) -> Any:
    flow = rig.stream()
    flow.sink(flow.read_RAM("table", flow.source("index")), "out")
    return flow


def spmv_row(rig: Rig) -> Any:
    """Gives every partial sum. Sent to one address, they leave the last."""
    flow = rig.stream()
    flow.sink(flow.ReduceAdd(flow.source("value") * flow.read_RAM("x", flow.source("column"))), "y")
    return flow


def saxpy(rig: Rig) -> Any:
    flow = rig.stream()
    flow.sink(flow.source("y") + flow.parameter("a") * flow.source("x"), "sum")
    return flow


def forwarded_histogram(rig: Rig) -> Any:
    """A bin's read misses the two updates before it, so this adds them back where the keys match."""
    flow = rig.stream()
    key, position = flow.source("keys"), flow.Counter()
    last, second_last = (flow.Land(key == key.prev(back), position >= back) for back in (1, 2))
    step = flow.Mux(last, flow.Mux(second_last, 3, 2), flow.Mux(second_last, 2, 1))
    aligned_key, aligned_step = flow.Sync(key, step)
    flow.write_RAM("updated", aligned_key, flow.read_RAM("bins", aligned_key) + aligned_step)
    return flow
