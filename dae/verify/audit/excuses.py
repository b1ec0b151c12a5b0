"""Why a cell cannot, or should not, be in an earlier stage. Each excuse is worked out again from the facts."""

from collections import ChainMap, Counter

from dae.verify.audit.delays import budget
from dae.verify.audit.dependences import Dependences, Moment, Starts
from dae.verify.audit.facts import TOP
from dae.verify.audit.findings import Excuse

_ROUNDING = 1e-6
_HAVE_NO_VALUE = (
    *("read", "write", "compute", "open", "reserve", "acknowledgement", "commit"),
    *("check", "loop", "walk", "end", "next", "step", "stop"),
)


class Excuses:
    def __init__(self, dependences: Dependences, cycles: list[int]) -> None:
        self.dependences, self.facts, self.cycles = dependences, dependences.facts, cycles
        self._pace: dict[int, int] = {}  # for each scope, the cycles between iterations that its busiest unit needs
        for requests in self.facts.requests.values():
            for scope, count in Counter(self.facts.cells[k].scope for k in requests).items():
                self._pace[scope] = max(count, self._pace.get(scope, 1))

    def why_not(self, k: int, stage: int) -> Excuse | None:
        actual = self.dependences.actual
        if self.overruns(k, self.dependences.within(k, stage, actual), -_ROUNDING):
            return "clock budget"
        if self.is_busy(k, stage, actual):
            return "busy unit"
        if self._widens_queues(k, stage):
            return "sunk"
        return "occupied register" if self._lengthens_recurrence(k, stage) else None

    def overruns(self, k: int, start: Moment, tolerance: float = _ROUNDING) -> bool:
        """A cell that is slower than the clock by itself can do no better than to start a stage."""
        delay = self.dependences.delays[k]
        return bool(start.ns and delay) and start.ns + delay > budget(self.facts) + tolerance

    def is_busy(self, k: int, stage: int, starts: Starts) -> bool:
        """Another request has the unit in this stage, or has it for an iteration that is a whole number ahead."""
        cell, stages = self.facts.cells[k], self.facts.stages
        rivals = self.facts.requests.get(cell.resource, []) if cell.kind != "open" else []
        for j in rivals:
            apart, in_step = starts[j].stage - stage, self.facts.cells[j].scope == cell.scope
            same_lane = stage < len(stages) and stages[self.facts.cells[j].stage].lane == stages[stage].lane
            if j != k and same_lane and (apart == 0 or (in_step and apart % self._pace[cell.scope] == 0)):
                return True
        return False

    def _widens_queues(self, k: int, stage: int) -> bool:
        """In the queues that it would then cross, its value takes at least the room that its operands give up."""
        cells, stages = self.facts.cells, self.facts.stages
        cell = cells[k]
        queues = [n for n in range(stage + 1, cell.stage + 1) if stages[n].entry in ("queue", "reorder")]
        if not queues or cell.kind in _HAVE_NO_VALUE or cell.scope == TOP:
            return False
        carried = {j for j in cell.sources() if cells[j].scope != TOP and cells[j].kind not in _HAVE_NO_VALUE}
        carried |= {j for j in cell.sources("args", "index", "position", "values") if cells[j].kind == "loop"}
        last_use = {j: max((cells[u].stage for u in self.facts.users[j] if u != k), default=0) for j in carried}
        freed = [sum(cells[j].bits for j in carried if last_use[j] < n) for n in queues]
        return sum((cell.bits - bits) * stages[n].depth for n, bits in zip(queues, freed, strict=True)) >= 0

    def _lengthens_recurrence(self, k: int, stage: int) -> bool:
        """It takes what an iteration must give back, and moving it up, alone or with its circuit, holds that longer."""
        actual, circuit = self.dependences.actual, self.dependences.circuits.get(k, set())
        recurrences = [(gate, release) for gate, release in self.dependences.recurrences if gate in circuit]
        gates, by = {gate for gate, _ in recurrences}, actual[k].stage - stage
        if k not in gates:
            return False
        for moved in ({k}, gates):
            trial = self._replaced(circuit, {gate: actual[gate].stage - by * (gate in moved) for gate in gates})
            no_longer = all(self._held(trial, *each) <= self._held(actual, *each) for each in recurrences)
            if no_longer and trial[k].stage < actual[k].stage:
                return False
        return True

    def _held(self, starts: Starts, gate: int, release: int) -> int:
        last = len(self.cycles) - 1
        return self.cycles[min(starts[release].stage, last)] - self.cycles[min(starts[gate].stage, last)]

    def _replaced(self, cells: set[int], floors: dict[int, int]) -> Starts:
        """These cells as early as they can be, with all others where they are."""
        dependences = self.dependences
        starts = ChainMap({}, dependences.actual)
        for k in (k for k in dependences.order if k in cells):
            start = max(dependences.earliest(k, starts), Moment(floors.get(k, 0)))
            while (
                self.overruns(k, start) or self.is_busy(k, start.stage, starts) or dependences.is_shut(k, start.stage)
            ):
                start = Moment(start.stage + 1)
            starts[k] = start
        return starts
