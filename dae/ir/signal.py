"""A value as Verilog sees it. The operator table writes its Verilog forms in terms of these."""

from __future__ import annotations

from dataclasses import dataclass

from dae.ir.integers import Interval


def literal(value: int, width: int) -> str:
    low = value & ((1 << width) - 1)
    if width == 1:
        return f"1'b{low}"
    return f"{width}'d{low}" if low < 1 << 16 else f"{width}'h{low:x}"


@dataclass(eq=False)
class Signal:
    """A plain unsigned vector, or a constant. `signed` says how it extends.

    Every operand is extended or cut explicitly, so Verilog's own width and sign rules never come into play.
    """

    name: str
    width: int
    signed: bool = False
    constant: int | None = None
    read: int = 0  # a mask of the bits used so far, so that the rest can be declared unused

    @staticmethod
    def of(value: int) -> Signal:
        kind = Interval(value, value).type
        return Signal("", kind.bits, kind.signed, value)

    def bits(self, low: int, count: int) -> str:
        """`count` bits from `low` upwards, of the value extended without end."""
        if self.constant is not None:
            return literal(self.constant >> low, count)
        own = max(0, min(count, self.width - low))
        if own == count:
            return self._slice(low, count)
        padding = literal(0, count - own)
        if self.signed:
            sign = self._slice(self.width - 1, 1)
            padding = sign if count - own == 1 else f"{{{count - own}{{{sign}}}}}"
        return f"{{{padding}, {self._slice(low, own)}}}" if own else padding

    def fit(self, width: int) -> str:
        return self.bits(0, width)

    @property
    def whole(self) -> str:
        return self.bits(0, self.width)

    def __str__(self) -> str:
        return self.whole

    def unread(self) -> list[str]:
        """Slices that cover the bits that nothing has used."""
        slices, low = [], 0
        while low < self.width:
            count = 0
            while low + count < self.width and not self.read >> (low + count) & 1:
                count += 1
            if count:
                slices.append(self._slice(low, count))
            low += count + 1
        return slices

    def _slice(self, low: int, count: int) -> str:
        self.read |= ((1 << count) - 1) << low
        if count == self.width:
            return self.name
        return f"{self.name}[{low}]" if count == 1 else f"{self.name}[{low + count - 1}:{low}]"
