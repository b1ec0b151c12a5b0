"""Verilog forms for the operator table. Each gives at least the low `width` bits of the result."""

from collections.abc import Callable
from typing import NamedTuple

from dae.ir.integers import WORD_BITS
from dae.ir.signal import Signal, literal


class Expression(NamedTuple):
    text: str
    width: int  # of the text; where it is less than was asked for, the value extends with zeros


Form = Callable[..., Expression]


def _common_width(a: Signal, b: Signal) -> int:
    if a.signed == b.signed:
        return max(a.width, b.width)
    return max(operand.width + (not operand.signed) for operand in (a, b))


def _test(symbol: str, a: Signal, b: Signal) -> str:
    if symbol == "<" and b.constant == 0:
        return a.bits(WORD_BITS - 1, 1)
    width = _common_width(a, b)
    if (a.signed or b.signed) and symbol not in ("==", "!="):
        return f"$signed({a.fit(width)}) {symbol} $signed({b.fit(width)})"
    return f"{a.fit(width)} {symbol} {b.fit(width)}"


def infix(symbol: str) -> Form:
    def form(width: int, a: Signal, b: Signal) -> Expression:
        if symbol == "+" and b.constant is not None and b.constant < 0:
            return Expression(f"{a.fit(width)} - {literal(-b.constant, width)}", width)
        return Expression(f"{a.fit(width)} {symbol} {b.fit(width)}", width)

    return form


def xor(width: int, a: Signal, b: Signal) -> Expression:
    if b.constant is not None and ~b.constant % (1 << width) == 0:
        return Expression(f"~{a.fit(width)}", width)
    return infix("^")(width, a, b)


def product(width: int, a: Signal, b: Signal) -> Expression:
    """Marked signed, so that synthesis sees the sign extensions for what they are and drops them."""
    if a.signed or b.signed:
        return Expression(f"$signed({a.fit(width)}) * $signed({b.fit(width)})", width)
    return infix("*")(width, a, b)


def compare(symbol: str) -> Form:
    return lambda _width, a, b: Expression(_test(symbol, a, b), 1)


def ult(_width: int, a: Signal, b: Signal) -> Expression:
    width = _common_width(a, b)
    return Expression(f"{a.fit(width)} < {b.fit(width)}", 1)


def mux(width: int, truth: Signal, then: Signal, otherwise: Signal) -> Expression:
    return Expression(f"{truth.fit(1)} ? {then.fit(width)} : {otherwise.fit(width)}", width)


def select(test: Form | None) -> Form:
    def form(width: int, a: Signal, b: Signal, then: Signal, otherwise: Signal) -> Expression:
        assert test is not None
        return Expression(f"{test(1, a, b).text} ? {then.fit(width)} : {otherwise.fit(width)}", width)

    return form


def extreme(smaller: bool) -> Form:
    """Written with `<` for both, since a comparison with zero is then only a sign bit."""
    return lambda width, a, b: select(compare("<"))(width, a, b, *((a, b) if smaller else (b, a)))


def abs_(width: int, a: Signal) -> Expression:
    return Expression(f"{a.bits(WORD_BITS - 1, 1)} ? -{a.fit(width)} : {a.fit(width)}", width)


def sext(width: int, a: Signal, bits: Signal) -> Expression:
    assert bits.constant is not None
    extension = width - bits.constant
    if extension <= 0:
        return Expression(a.fit(width), width)
    return Expression(f"{{{{{extension}{{{a.bits(bits.constant - 1, 1)}}}}}, {a.fit(bits.constant)}}}", width)


def _constant_count(by: Signal) -> int | None:
    return by.constant if by.constant is None or 0 <= by.constant < WORD_BITS else WORD_BITS


def _count(by: Signal) -> str:
    """Seven bits, so that any count of 64 or more, or a negative one, reads as 64 or more."""
    if by.width > 7:
        return f"{{|{by.bits(6, by.width - 6)}, {by.fit(6)}}}"
    return by.fit(7) if by.signed else by.whole


def shl(width: int, a: Signal, by: Signal) -> Expression:
    count = _constant_count(by)
    if count is None:
        return Expression(f"{a.fit(width)} << {_count(by)}", width)
    if count >= width:
        return Expression(literal(0, width), width)
    return Expression(f"{{{a.fit(width - count)}, {literal(0, count)}}}" if count else a.fit(width), width)


def shr(width: int, a: Signal, by: Signal) -> Expression:
    count = _constant_count(by)
    if count is not None:
        return Expression(a.bits(count, width), width)
    width = max(width, a.width)
    shifted = f"$signed({a.fit(width)}) >>>" if a.signed else f"{a.fit(width)} >>"
    return Expression(f"{shifted} {_count(by)}", width)


def ushr(width: int, a: Signal, by: Signal) -> Expression:
    count = _constant_count(by)
    if not a.signed:
        return shr(width, a, by)
    if count is None or count == WORD_BITS:
        return Expression(f"{a.fit(WORD_BITS)} >> {_count(by) if count is None else count}", WORD_BITS)
    kept = min(width, WORD_BITS - count)
    return Expression(a.bits(count, kept), kept)


def _word_bits(a: Signal) -> list[str]:
    return [a.bits(k, 1) for k in range(WORD_BITS if a.signed else a.width)]


def popcount(width: int, a: Signal) -> Expression:
    terms = [f"{{{literal(0, width - 1)}, {bit}}}" if width > 1 else bit for bit in _word_bits(a)]
    while len(terms) > 1:
        terms = [f"({' + '.join(terms[k : k + 2])})" for k in range(0, len(terms), 2)]
    return Expression(terms[0], width)


def bitlen(width: int, a: Signal) -> Expression:
    """A binary search for the highest one, so that its depth is logarithmic."""

    def search(low: int, count: int) -> str:
        if count == 0:
            return literal(low, width)
        half = count // 2
        above = search(low + half + 1, count - half - 1)
        return f"(|{a.bits(low + half, count - half)} ? {above} : {search(low, half)})"

    return Expression(search(0, WORD_BITS if a.signed else a.width), width)
