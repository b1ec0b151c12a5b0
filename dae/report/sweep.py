"""A sweep's points and their Pareto front, as a table and as CSV."""

import csv
import io
import json
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass
from functools import cached_property

import numpy as np

from dae.report.synthesis import XilinxCounts
from dae.target import FabricTarget

RESOURCES = {"luts": "LUTs", "flip_flops": "FFs", "rams": "RAMs", "dsps": "DSPs"}  # by field of `XilinxCounts`


@dataclass(frozen=True)
class Point:
    """With no `failure` it has all its figures. With one, it has those that were measured before it."""

    target: FabricTarget
    cycles: int | None = None
    mapping: str = ""
    area: XilinxCounts | None = None
    failure: str = ""

    @property
    def costs(self) -> tuple[int | None, ...]:
        return self.cycles, *(astuple(self.area) if self.area else [None] * len(RESOURCES))


def undominated(costs: Sequence[Sequence[int | None]]) -> list[bool]:
    """For each row, whether no other is as low in every column and lower in one. Rows with a gap are left out."""
    whole = np.array([row for row in costs if None not in row])
    return [None not in row and not ((whole <= row).all(1) & (whole < row).any(1)).any() for row in costs]


@dataclass(frozen=True)
class SweepReport:
    """Points are numbered from 1, in the same way in the table, the CSV and the plot."""

    kernel: str
    varied: Sequence[str]
    points: Sequence[Point]

    @cached_property
    def on_front(self) -> list[bool]:
        return undominated([point.costs for point in self.points])

    def settings(self, point: Point) -> list[str]:
        """As a target file has them."""
        return [json.dumps(getattr(point.target, key), default=sorted) for key in self.varied]

    def csv(self) -> str:
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(["point", *self.varied, "cycles", *RESOURCES, "front", "mapping", "failure"])
        for k, point in enumerate(self.points):
            front = json.dumps(self.on_front[k])
            writer.writerow([k + 1, *self.settings(point), *point.costs, front, point.mapping, point.failure])
        return text.getvalue()

    def table(self) -> Iterator[str]:
        """Never narrowed to fit a terminal, since that would cut figures short."""
        rows = [(["point", *self.varied, "cycles", *RESOURCES.values(), "front"], "mapping")]
        for k, point in enumerate(self.points):
            figures = ["-" if cost is None else f"{cost:,}" for cost in point.costs]
            note = f"failed: {point.failure}" if point.failure else point.mapping
            rows.append(([str(k + 1), *self.settings(point), *figures, "*" * self.on_front[k]], note))
        widths = [max(map(len, column)) for column in zip(*(cells for cells, _ in rows), strict=True)]
        for cells, note in rows:
            yield "  ".join([*map(str.rjust, cells, widths), " ".join(note.split())])
