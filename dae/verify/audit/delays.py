"""The delay table of docs/timing.md, in nanoseconds."""

from math import ceil, log2

from dae.verify.audit.facts import Cell, Facts

LUT = 0.8
BLOCK_RAM = 4.0
_REGISTER = 1.2
_FIXED = {"mux": 1.0, "carry": 1.0, "commit": 1.0, "stop": 1.0, "step": 2.5}
_UNTIMED = (
    *("sext", "pack", "loop", "walk", "end", "next", "final", "check"),
    *("answer", "acknowledgement", "reserve", "recall", "open", "peek"),
)


def budget(facts: Facts) -> float:
    return 1000 / facts.target.clock_mhz - _REGISTER


def _chain(bits: int) -> float:
    return LUT if bits <= 2 else 1.3 + 0.03 * bits


def _tree(inputs: int) -> float:
    return LUT * max(1, ceil(log2(inputs) / 2))


def delay(facts: Facts, cell: Cell) -> float:
    if cell.kind in _UNTIMED:
        return 0.0
    if cell.kind in _FIXED:
        return _FIXED[cell.kind]
    match cell.kind:
        case "read" | "write" | "compute":
            return LUT if len(facts.requests[cell.resource]) > 1 else 0.0
        case "counter":
            return _FIXED["mux"] + _chain(cell.bits)
        case "lookup":
            return LUT * max(1, min((cell.entries - 1).bit_length(), 8) - 4)
        case "lane":
            return LUT * cell.operands[1].bits if cell.sources("position") else 0.0
    return _operator(cell)


def _operator(cell: Cell) -> float:
    first, last, widest = cell.operands[0], cell.operands[-1], max(each.bits for each in cell.operands)
    match cell.kind:
        case "add" | "sub":
            return _chain(cell.bits)
        case "and" | "or" | "xor":
            wiring = first.constant is not None or last.constant is not None
            return 0.0 if wiring else LUT / 2 if cell.bits == 1 else LUT
        case "lt" | "le" | "gt" | "ge" | "ult":
            return 0.0 if last.constant == 0 else _chain(widest) + 0.2
        case "eq" | "ne":
            return _tree(2 * widest if last.constant is None else widest)
        case "min" | "max" | "abs":
            return 1.2 if last.constant == 0 else _chain(widest) + 1.4
        case "shl" | "shr" | "ushr":
            return 0.5 + 1.3 * _tree(max(cell.bits, first.bits)) if last.constant is None else 0.0
        case "mul":
            return 4.8 if min(cell.bits, widest) <= 18 else 7.2 if cell.bits <= 36 else 10.0
        case "popcount" | "bitlen":
            return float(first.bits.bit_length())
    raise ValueError(f"the timing model has no cell `{cell.kind}`")
