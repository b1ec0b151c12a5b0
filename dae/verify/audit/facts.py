"""The contents of schedule.json."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

FORMAT = 1
TOP = -1


@dataclass(frozen=True)
class Operand:
    role: str
    bits: int
    cell: int | None = None
    constant: int | None = None


@dataclass(frozen=True)
class Cell:
    kind: str
    stage: int
    scope: int
    bits: int
    operands: tuple[Operand, ...]
    place: str = ""
    text: str = ""
    entries: int = 0
    resource: str = ""
    server: str = ""
    unit_bits: int = 0
    credits: int = 0

    def sources(self, *roles: str) -> list[int]:
        """The cells among its operands: those in these roles, or else all."""
        return [each.cell for each in self.operands if each.cell is not None and (not roles or each.role in roles)]


@dataclass(frozen=True)
class Stage:
    lane: int
    entry: str
    depth: int
    nest: list[int]


@dataclass(frozen=True)
class Order:
    first: int
    second: int
    backward: bool


@dataclass(frozen=True)
class Window:
    gate: int
    release: int
    loop: int
    limit: int


@dataclass(frozen=True)
class Target:
    agu: bool
    clock_mhz: int
    memory_latency: int
    queue_depth: int | None


@dataclass(frozen=True)
class Facts:
    kernel: str
    target: Target
    stages: tuple[Stage, ...]
    cells: tuple[Cell, ...]
    orders: tuple[Order, ...]
    windows: tuple[Window, ...]

    @staticmethod
    def of(saved: Mapping[str, Any]) -> Facts:
        cells = [cell | {"operands": tuple(Operand(**each) for each in cell["operands"])} for cell in saved["cells"]]
        return Facts(
            saved["kernel"],
            Target(**saved["target"]),
            tuple(Stage(**stage) for stage in saved["stages"]),
            tuple(Cell(**cell) for cell in cells),
            tuple(Order(**order) for order in saved["orders"]),
            tuple(Window(**window) for window in saved["windows"]),
        )

    def each(self, *kinds: str) -> list[tuple[int, Cell]]:
        return [(k, cell) for k, cell in enumerate(self.cells) if cell.kind in kinds]

    @cached_property
    def ends(self) -> dict[int, int]:
        return {cell.scope: k for k, cell in self.each("end")}

    @cached_property
    def rings(self) -> dict[int, int]:
        """Each ring's `end`."""
        return {k: self.ends[k] for k, _ in self.each("walk")}

    @cached_property
    def users(self) -> list[list[int]]:
        users: list[list[int]] = [[] for _ in self.cells]
        for k, cell in enumerate(self.cells):
            for source in cell.sources():
                users[source].append(k)
        return users

    @cached_property
    def sites(self) -> Counter[str]:
        """How many cells use each port or unit."""
        return Counter(cell.resource for cell in self.cells if cell.resource)

    @cached_property
    def requests(self) -> dict[str, list[int]]:
        """The cells that send to each port or unit from a stage. A stream sends by itself."""
        requests: dict[str, list[int]] = {}
        for k, cell in self.each("read", "write", "compute"):
            requests.setdefault(cell.resource, []).append(k)
        return requests

    def ring_of(self, k: int) -> int | None:
        return next((ring for ring, end in self.rings.items() if ring <= k <= end), None)

    def next_lane(self, stage: int) -> int:
        """The first stage of the next lane, or one past the last stage."""
        later = (n for n in range(stage, len(self.stages)) if self.stages[n].lane > self.stages[stage].lane)
        return next(later, len(self.stages))

    def describe(self, k: int) -> str:
        cell = self.cells[k]
        return f"%{k} {cell.kind}" + (f" `{cell.text}` ({cell.place})" if cell.place else "")
