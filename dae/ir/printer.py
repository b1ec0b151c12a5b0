"""The IR as text, for tests and for people who work on the compiler."""

from dae.ir.cells import Access, Check, Const, End, In, Loop, Op, Operand
from dae.ir.program import Program


def _operand(program: Program, operand: Operand) -> str:
    if isinstance(operand, Const):
        return str(operand.c)
    if isinstance(operand, In):
        return program.signature.inputs[operand.k].label
    return f"%{operand.k}"


def show_cell(program: Program, k: int) -> str:
    cell = program.cells[k]
    words = [cell.op if isinstance(cell, Op) else type(cell).__name__.lower()]
    if isinstance(cell, Access):
        words.append(program.arrays[cell.array].name)
    if isinstance(cell, Check):
        words.append(cell.fault.exception.__name__)
    words.append(", ".join(_operand(program, operand) for operand in cell.operands))
    return f"%{k} = {' '.join(words)}" + (f"  ; {cell.name}" if cell.name else "")


def show(program: Program) -> str:
    lines = [f"{program.signature.name}({', '.join(program.signature.parameters)}):"]
    for k, cell in enumerate(program.cells):
        lines.append("  " * (len(program.nest(k)) + (not isinstance(cell, Loop | End))) + show_cell(program, k))
    lines += [f"  return {result.type} {_operand(program, result.value)}" for result in program.results]
    return "\n".join(lines) + "\n"
