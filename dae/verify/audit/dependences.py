"""The rules of docs/timing.md on what follows what, and the times that they give."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, NamedTuple

import networkx as nx

from dae.verify.audit import delays
from dae.verify.audit.facts import TOP, Cell, Facts

Rule = Literal["value", "register", "same stage", "next stage", "next lane"]
_REGISTERED = ("answer", "acknowledgement", "counter", "recall", "mul")


class Moment(NamedTuple):
    stage: int
    ns: float = 0.0


Starts = Mapping[int, Moment]


class Dependences:
    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.after: list[list[tuple[int, Rule]]] = [[] for _ in facts.cells]
        self.recurrences: list[tuple[int, int]] = []  # the cell that takes something, and the one that gives it back
        for k, cell in enumerate(facts.cells):
            self._operands(k, cell)
        self._nesting()
        self._memory()
        self._rings()
        graph: nx.DiGraph[int] = nx.DiGraph()
        graph.add_nodes_from(range(len(facts.cells)))
        graph.add_edges_from((j, k) for k, rules in enumerate(self.after) for j, _ in rules)
        if not nx.is_directed_acyclic_graph(graph):
            raise ValueError("its cells depend on one another in a circle")
        self.order = list(nx.lexicographical_topological_sort(graph))
        graph.add_edges_from((release, gate) for gate, release in self.recurrences)
        self.circuits = {k: cells for cells in nx.strongly_connected_components(graph) if len(cells) > 1 for k in cells}
        self.delays = [0.0 if self._circulates(c) else delays.delay(facts, c) for c in facts.cells]
        self.actual: dict[int, Moment] = {}
        for k in self.order:
            self.actual[k] = self.within(k, facts.cells[k].stage, self.actual)

    def ready(self, k: int, start: Moment) -> Moment:
        cell = self.facts.cells[k]
        if cell.kind in _REGISTERED:
            return Moment(start.stage + 1)
        if cell.entries > (256 if k in self.circuits else 64):
            return Moment(start.stage + 1, delays.BLOCK_RAM)
        return Moment(start.stage, start.ns + self.delays[k])

    def bounds(self, k: int, starts: Starts) -> list[tuple[Moment, int]]:
        """The earliest moment that each cell before it allows, with that cell."""
        bounds = [(self._bound(j, rule, starts[j]), j) for j, rule in self.after[k]]
        if self.facts.cells[k].kind in ("loop", "walk"):
            return [(Moment(moment.stage + 1), j) for moment, j in bounds or [(Moment(0), k)]]
        return bounds

    def earliest(self, k: int, starts: Starts) -> Moment:
        moment = max((moment for moment, _ in self.bounds(k, starts)), default=Moment(0))
        while self.is_shut(k, moment.stage):
            moment = Moment(moment.stage + 1)
        return moment

    def within(self, k: int, stage: int, starts: Starts) -> Moment:
        """When in that stage it would start."""
        return Moment(stage, max((at.ns for at, _ in self.bounds(k, starts) if at.stage == stage), default=0.0))

    def is_shut(self, k: int, stage: int) -> bool:
        """A ring's stages take only its own cells."""
        cells = self.facts.cells
        rings = self.facts.rings.items()
        return any(cells[ring].stage <= stage <= cells[end].stage and not ring <= k <= end for ring, end in rings)

    def _bound(self, j: int, rule: Rule, start: Moment) -> Moment:
        if rule == "next lane":
            return Moment(self.facts.next_lane(start.stage))
        if rule in ("same stage", "next stage"):
            return Moment(start.stage + (rule == "next stage"))
        ready = self.ready(j, start)
        return Moment(ready.stage + 1) if rule == "register" and ready.ns else ready

    def _circulates(self, cell: Cell) -> bool:
        return cell.kind == "carry" and cell.scope in self.facts.rings

    def _operands(self, k: int, cell: Cell) -> None:
        facts = self.facts
        self.after[k] += [(j, "value") for j in cell.sources()]
        self.after[k] += [(j, "register") for j in cell.sources("want", "asked", "failed")]
        self.after[k] += [(j, "next lane") for j in cell.sources("request", "reserves")]
        for stream in cell.sources("stream"):
            self.after[cell.scope].append((stream, "next lane"))
        for j in cell.sources("next"):
            if facts.cells[j].scope in facts.rings:
                self.after[k].append((facts.ends[facts.cells[j].scope], "next lane"))
        if cell.scope not in facts.rings:
            self.recurrences += [(j, k) for j in cell.sources("carry", "peek", "recall")]

    def _nesting(self) -> None:
        open_loops, check = [TOP], None
        ended: dict[int, int] = {}  # in each scope, the `end` of its latest loop
        for k, cell in enumerate(self.facts.cells):
            if cell.kind == "end":
                open_loops.pop()
                ended[open_loops[-1]] = k
            if (around := open_loops[-1]) != TOP:
                self.after[k].append((around, "value"))
                self.after[self.facts.ends[around]].append((k, "value"))
            if cell.kind in ("loop", "walk"):
                open_loops.append(k)
                if around in ended:
                    self.after[k].append((ended[around], "same stage" if around == TOP else "next lane"))
            if cell.kind in ("check", "end") and check is not None:
                self.after[k].append((check, "same stage"))
            check = k if cell.kind == "check" else check

    def _memory(self) -> None:
        facts = self.facts
        complete = {j: k for k, cell in enumerate(facts.cells) for j in cell.sources("request")}
        for k, step in facts.each("step"):
            complete[facts.cells[step.sources("peek")[0]].sources("stream")[0]] = k
        for order in facts.orders:
            first, second = order.first, order.second
            writes = facts.cells[first].kind == facts.cells[second].kind == "write"
            self.after[second].append((first, "next stage") if writes else (complete[first], "same stage"))
            if order.backward:
                gate, ring = facts.ring_of(first), facts.ring_of(second)
                release = facts.ends[ring] if ring is not None else second if writes else complete[second]
                self.recurrences.append((first if gate is None else gate, release))

    def _rings(self) -> None:
        cells = self.facts.cells
        for ring, end in self.facts.rings.items():
            before = [k for k, cell in enumerate(cells) if cell.stage < cells[ring].stage and not ring <= k <= end]
            self.after[ring] += [(k, "value") for k in before]
