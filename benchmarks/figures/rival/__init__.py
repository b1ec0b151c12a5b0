"""The compared kernels as Veriloggen designs, in each of several styles."""

from collections.abc import Callable, Mapping

from benchmarks.figures.axi_bench import Arguments, Block
from benchmarks.figures.rival import copied, plain, streamed
from benchmarks.figures.rival.rig import Rig

Design = Callable[[Rig], None]

# For each style and kernel, the ways to write it. The quickest that gives the right answer counts.
STYLES: Mapping[str, Mapping[str, tuple[Design, ...]]] = {
    "plain": plain.DESIGNS,
    "copied": copied.DESIGNS,
    "streamed": streamed.DESIGNS,
}


def rival_block(design: Design, arguments: Arguments) -> Block:
    rig = Rig(arguments)
    design(rig)
    return rig.finish()
