"""Accesses that move through an array together, such as the taps of a stencil, and what they save by it."""

from dataclasses import dataclass
from functools import cached_property

from dae.ir.cells import Const, Val
from dae.ir.integers import IntType
from dae.ir.program import TOP, Array
from dae.mapper.staging import Fill
from dae.mapper.words import Atom, Layout, Word

_CHUNK_BITS = 32
_WIDEST_GAP, _MOST_WORDS = 4, 64  # bound what is added to a window


@dataclass(frozen=True, eq=False)
class Window:
    """Its layouts differ only in their offsets, so a word that two of them touch is asked for once."""

    array: int
    layouts: tuple[Layout, ...]
    fill: Fill | None
    has_lines: bool

    @property
    def loop(self) -> int:
        return self.layouts[0].level.loop

    @cached_property
    def words(self) -> list[Word]:
        """With line buffers, a row reads as far ahead as the row above it, which takes its words over."""
        words = set[Word]().union(*(layout.words for layout in self.layouts))
        waiting = sorted(words)
        while waiting and self._rows is not None:
            below = self._moved(waiting.pop(), self._rows, 1)
            gap = next((n for n in range(_WIDEST_GAP) if self._moved(below, self.loop, -n) in words), 0)
            if len(words) < _MOST_WORDS:
                added = [self._moved(below, self.loop, -n) for n in range(gap)]
                words.update(added)
                waiting += added
        return sorted(words)

    @cached_property
    def slid(self) -> dict[Word, Word]:
        """The words that the last tile had, and which of its words each was."""
        return self._donors(self.loop, self.words) if self._slides else {}

    @cached_property
    def lined(self) -> dict[Word, Word]:
        """Likewise for the row before, which line buffers keep."""
        return {} if self._rows is None else self._donors(self._rows, [w for w in self.words if w not in self.slid])

    @cached_property
    def _rows(self) -> int | None:
        """The loop that moves it from row to row, if line buffers are wanted and can follow that."""
        tiling, terms = self.layouts[0].tiling, self.layouts[0].terms
        nest = tiling.nest
        if not (self.has_lines and self._slides) or (rows := nest.program.parent(self.loop)) == TOP:
            return None
        others = [atom.value for axis in terms for atom, _ in axis if atom.value != Val(rows)]
        steady = rows not in nest.varying(*others, *nest.loops[self.loop].operands)
        plain = tiling[rows].pace == 1 and not tiling.is_one_tile(rows)
        return rows if steady and plain and self.array not in nest.stored[rows] else None

    @property
    def chunks(self) -> list[range]:
        """The lanes that each line buffer of a word holds. A hazard unit needs a plain element, not a wide word."""
        lanes = self.layouts[0].lanes
        size = min(lanes, max(1, _CHUNK_BITS // self._source.element.bits))
        return [range(first, first + size) for first in range(0, lanes, size)]

    @property
    def line(self) -> Array:
        tiling, source, size = self.layouts[0].tiling, self._source, len(self.chunks[0])
        reach = max(tiling.nest.reach(layout.access, self.loop) for layout in self.layouts)
        length = -(-(reach + tiling.skew(self.loop)) // tiling[self.loop].size)
        element = source.element if size == 1 else IntType(size * source.element.bits, signed=False)
        return Array(f"{source.name}_line", element, (Const(length),), True, source.span)

    @property
    def _source(self) -> Array:
        return self.layouts[0].tiling.nest.program.arrays[self.array]

    @cached_property
    def _slides(self) -> bool:
        """Whether the words are known from counters alone as each tile starts."""
        layout = self.layouts[0]
        nest, values = layout.tiling.nest, (atom.value for terms in layout.terms for atom, _ in terms)
        if self.fill or self.loop == TOP or layout.level.beat or not layout.aligned or layout.apart:
            return False
        direct = not any(each.access in nest.indirect for each in self.layouts)
        return direct and not any(nest.program.inside(value, self.loop) and value != Val(self.loop) for value in values)

    def _donors(self, loop: int, words: list[Word]) -> dict[Word, Word]:
        ahead, known = {word: self._moved(word, loop, 1) for word in words}, set(self.words)
        return {word: donor for word, donor in ahead.items() if donor != word and donor in known}

    def _moved(self, word: Word, loop: int, tiles: int) -> Word:
        steps = (dict(terms).get(Atom(Val(loop)), 0) for terms in self.layouts[0].terms)
        return Word((), tuple(offset + tiles * step for offset, step in zip(word.offsets, steps, strict=True)))
