"""How each loop is split. Iteration `(tile * pace + beat) * unroll + copy` runs in that tile, beat and copy."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import NamedTuple

from dae.ir.cells import Const
from dae.mapper.nest import Nest

Point = Mapping[int, int]  # a copy of each loop; 0 where it is not named


class Split(NamedTuple):
    unroll: int = 1
    pace: int = 1

    @property
    def size(self) -> int:
        return self.unroll * self.pace


UNSPLIT = Split()


@dataclass(frozen=True)
class Tiling:
    nest: Nest
    splits: Mapping[int, Split]

    def __getitem__(self, loop: int) -> Split:
        return self.splits.get(loop, UNSPLIT)

    def tiles(self, loop: int) -> int:
        """Typically."""
        return -(-self.nest.trips[loop] // self[loop].size)

    def is_one_tile(self, loop: int) -> bool:
        """If so, no loop over tiles is built."""
        trips = self.nest.loops[loop].trips
        return isinstance(trips, Const) and trips.c <= self[loop].size

    def depth(self, loops: Iterable[int]) -> int:
        """How many loops are built for these."""
        return sum((not self.is_one_tile(loop)) + (self[loop].pace > 1) for loop in loops)

    def unrolled(self, loops: Iterable[int]) -> tuple[int, ...]:
        return tuple(loop for loop in loops if self[loop].unroll > 1)

    def copies(self, loops: Iterable[int]) -> int:
        return prod(self[loop].unroll for loop in loops)

    def points(self, loops: Iterable[int]) -> list[dict[int, int]]:
        spread = self.unrolled(loops)
        return [dict(zip(spread, at, strict=True)) for at in product(*(range(self[loop].unroll) for loop in spread))]
