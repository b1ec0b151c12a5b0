"""Refuses a kernel that needs more than its target has."""

from dae.errors import CompileError
from dae.ir.cells import Access, Load, Lookup, Loop, Op, Store
from dae.ir.program import Program
from dae.target import FabricTarget

MOST_SITES = 256  # of one array that is written: the order of every pair of them has to be settled


def scratchpad_bytes(program: Program) -> int:
    return sum(array.scratchpad_bytes for array in program.arrays)


def check_shape(program: Program, target: FabricTarget) -> None:
    for k, loop in program.each(Loop):
        if len(program.nests[k]) > target.loop_depth:
            message = f"loops nest more than {target.loop_depth} deep here, which is the target's `loop_depth`"
            raise CompileError(message, loop.span, "merge two of the loops, or raise `loop_depth`")
    for cell in program.cells:
        if isinstance(cell, Op | Lookup | Load | Store):
            target.require(cell.op if isinstance(cell, Op) else type(cell).__name__, cell.span)
    _check_sites(program)
    if (needed := scratchpad_bytes(program)) > target.scratchpad_bytes:
        largest = max((array for array in program.arrays if array.local), key=lambda array: array.size)
        message = f"local arrays take {needed} bytes, and the target's `scratchpad_bytes` is {target.scratchpad_bytes}"
        raise CompileError(message, largest.span, "pass the array as an argument, or raise `scratchpad_bytes`")


def _check_sites(program: Program) -> None:
    for array in {store.array for _, store in program.each(Store)}:
        sites = [cell for _, cell in program.each(Access) if cell.array == array]
        if len(sites) > MOST_SITES:
            message = f"`{program.arrays[array].name}` is read or written in more than {MOST_SITES} places"
            raise CompileError(message, sites[MOST_SITES].span, "write the repeated statements as a loop")
