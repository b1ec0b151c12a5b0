"""Gives every cell a lane, a stage in that lane, and a time within the stage's clock period."""

from __future__ import annotations

from typing import NamedTuple

import networkx as nx

from dae.ir.cells import Carry, Lane, Lookup, Loop, Op, Val
from dae.ir.operators import LUT_NS, OPERATORS
from dae.passes.widths import Widths
from dae.schedule.cells import Answer, Commit, Counter, MemoryRequest, Open, Recall, Step, Stop, Write
from dae.schedule.graph import Constraints, Feedback, Gap

REGISTER_NS = 1.2  # clock to output, and setup
_RAM_NS = 4.0  # more than a register, from a block RAM's clock to its output
_LARGEST_LOGIC_ROM = {False: 64, True: 256}  # in a cycle, a block RAM would cost an iteration its place
_SETUP_NS: dict[type, float] = {Carry: 1.0, Commit: 1.0, Stop: 1.0, Step: 2.5}


class Time(NamedTuple):
    lane: int
    stage: int
    ns: float = 0.0

    def next_stage(self) -> Time:
        return Time(self.lane, self.stage + 1)


START = Time(0, 0)


class Placement:
    """As soon as possible, except that the cells of a cycle wait for its inputs, so that the cycle stays short."""

    def __init__(self, constraints: Constraints, widths: Widths, period_ns: float, floors: dict[int, int]) -> None:
        self.constraints, self.program, self.graph = constraints, constraints.program, constraints.graph
        self.widths, self.budget, self.floors = widths, period_ns - REGISTER_NS, floors
        self.start: dict[int, Time] = {}
        self.ready: dict[int, Time] = {}
        self.cycle_lanes: dict[int, int] = {}  # for a cell in a cycle, the lane where the cycle begins
        self.sharers: dict[tuple[int, bool], list[int]] = {}
        for k, cell in self.program.each(MemoryRequest):
            if not isinstance(cell, Open):
                self.sharers.setdefault((cell.array, isinstance(cell, Write)), []).append(k)
        self._place_all(set(self.graph), constraints.feedbacks, START)

    def _place_all(self, cells: set[int], feedbacks: list[Feedback], floor: Time) -> None:
        joined = nx.DiGraph(self.graph.subgraph(cells))
        joined.add_edges_from((each.release, each.gate) for each in feedbacks)
        components = nx.condensation(joined)
        members = {node: components.nodes[node]["members"] for node in components}
        for node in nx.lexicographical_topological_sort(components, key=lambda node: min(members[node])):
            if len(members[node]) == 1:
                self._place(min(members[node]), floor)
            else:
                self._place_cycle(members[node], [f for f in feedbacks if {f.gate, f.release} <= members[node]], floor)

    def _place_cycle(self, cells: set[int], feedbacks: list[Feedback], floor: Time) -> None:
        """The cycles of inner loops come round more often, so they are kept short first."""

        def rank(feedback: Feedback) -> tuple[int, bool]:
            return len(self.program.nests[feedback.loop]), feedback.order is None

        inputs = [self._earliest(j, k) for k in cells for j in self.graph.predecessors(k) if j not in cells]
        latest = max([floor, *inputs])
        inner = [each for each in feedbacks if rank(each) > min(map(rank, feedbacks))]

        def attempt(begin: Time) -> tuple[int, int]:
            for k in cells:
                self.start.pop(k, None)
            self._place_all(cells, inner, begin)
            spans = [(self.start[each.gate], self.start[each.release]) for each in feedbacks]
            return sum(b.lane - a.lane for a, b in spans), sum(b.stage - a.stage for a, b in spans)

        begins = dict.fromkeys(cells, latest.lane)
        self.cycle_lanes |= begins
        here = Time(latest.lane, latest.stage)
        span = attempt(here)
        if latest.ns and span[0] == 0 and span[1] and attempt(here.next_stage()) >= span:
            attempt(here)
        self.cycle_lanes |= begins

    def _earliest(self, first: int, second: int) -> Time:
        gap, start, ready = self.graph[first][second]["gap"], self.start[first], self.ready[first]
        if gap == Gap.NEXT_LANE:
            return Time(start.lane + 1, 0)
        if gap == Gap.NEXT_STAGE:
            return start.next_stage()
        if gap == Gap.SAME_STAGE:
            return Time(start.lane, start.stage)
        return ready.next_stage() if gap == Gap.REGISTERED and ready.ns else ready

    def _place(self, k: int, floor: Time) -> None:
        cell = self.program.cells[k]
        if self.constraints.is_ring_state(k):
            self.start[k] = self.ready[k] = self.start[self.program.scopes[k]]
            return
        time = max([floor, Time(self.floors.get(k, 0), 0), *(self._earliest(j, k) for j in self.graph.predecessors(k))])
        delay = self._delay(k)
        if isinstance(cell, Loop) or (time.ns and delay and time.ns + delay > self.budget):
            time = time.next_stage()
        while any(self.start.get(j, START)[:2] == time[:2] for j in self._rivals(k) if j in self.start):
            time = time.next_stage()
        self.start[k] = time
        self.ready[k] = time._replace(ns=time.ns + delay)
        if isinstance(cell, Answer | Counter | Recall):
            self.ready[k] = time.next_stage()
        elif isinstance(cell, Lookup) and len(cell.table) > _LARGEST_LOGIC_ROM[k in self.cycle_lanes]:
            self.ready[k] = time.next_stage()._replace(ns=_RAM_NS)
        elif isinstance(cell, Op) and cell.op == "mul":
            self.ready[k] = time.next_stage()

    def _rivals(self, k: int) -> list[int]:
        """A port takes one request a cycle, so its sites need different stages."""
        return next((sites for sites in self.sharers.values() if k in sites), [])

    def _delay(self, k: int) -> float:
        cell, ranges = self.program.cells[k], self.widths.ranges
        if isinstance(cell, Op):
            return cell.operator.delay(self.widths.type(k).bits, *map(ranges.range, cell.args))
        if isinstance(cell, Lane):
            return LUT_NS * ranges.range(cell.position).type.bits * isinstance(cell.position, Val)
        if isinstance(cell, Lookup):
            return LUT_NS * max(1, min(cell.index_bits, 8) - 4)
        if isinstance(cell, Counter):
            return 1.0 + OPERATORS["add"].delay(self.widths.type(k).bits, ranges.range(Val(k)))
        if isinstance(cell, MemoryRequest):
            return LUT_NS * (len(self._rivals(k)) > 1)
        return _SETUP_NS.get(type(cell), 0.0)
