"""Predicts a plan's cycles without lowering it.

Loops and ports work at once, each doing one thing a cycle, so a nest takes as long as the busiest of them. To that
comes the time that one token takes to cross the pipeline, and whatever has to wait for something else to finish.
"""

from collections import Counter
from collections.abc import Hashable
from typing import NamedTuple

from dae.ir.cells import Check, Op, Store, Val
from dae.ir.program import TOP
from dae.mapper.plan import Plan
from dae.mapper.staging import Fill, is_double

Work = Counter[Hashable]  # the cycles for which each loop and each port is busy

MEAN_ERROR, WORST_ERROR = 0.02, 0.05  # as benchmarks/cost_model.py measures them

_START = 0  # cycles, from `start` to the first loop and from the last answer to `done`
_TRIP = 5  # what a trip to memory takes beyond the memory's latency
_WRITE = 2  # likewise, for a write that nothing waits for but `done`
_LOCAL_TRIP = 1 + _TRIP
_SLOW_OPS = {"mul": 1.5, "add": 0.3, "sub": 0.3, "min": 0.5, "max": 0.5, "lt": 0.3, "ult": 0.3, "mux": 0.15}
_DIVISIONS = ("floordiv", "mod")


class Cost(NamedTuple):
    busy: int
    latency: int

    @property
    def cycles(self) -> int:
        return self.busy + self.latency


def price(plan: Plan) -> Cost:
    costs = [price_root(plan, root) for root in plan.nest.children[TOP]]
    return Cost(sum(cost.busy for cost in costs), sum(cost.latency for cost in costs) + _START)


def price_root(plan: Plan, root: int) -> Cost:
    model = _Model(plan)
    work = model.loop(root)
    for each in plan.requests:
        if not each.path and root in plan.nest.program.nest(each.access) and not each.fill:
            work[each.array, each.write] += each.each_tile
    busy = _busiest(work)
    return Cost(busy + model.once, model.crossing(root, None))


def _busiest(work: Work) -> int:
    return max(work.values(), default=0)


def _times(work: Work, count: int) -> Work:
    return Counter({user: cycles * count for user, cycles in work.items()})


class _Model:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.nest, self.tiling = plan, plan.nest, plan.tiling
        self.once = 0  # cycles that nothing overlaps, and that do not repeat

    def loop(self, k: int) -> Work:
        """The work of one instance of a loop."""
        parts = [self._filled(child) for child in self.nest.children[k]]
        if self._waits_for_memory(k):
            crossings = sum(self.crossing(child, None) for child in self.nest.children[k])
            parts = [Counter({("in turn", k): sum(map(_busiest, parts)) + crossings})]
        return (
            self._repeated(k, None, sum(parts, Counter()))
            if self.nest.program.parent(k) != TOP
            else self._root(k, parts)
        )

    def _root(self, k: int, parts: list[Work]) -> Work:
        for fill in self._fills(k):
            self.once += _busiest(self._fill(fill)) + self.crossing(k, fill)
        return self._repeated(k, None, sum(parts, Counter()))

    def _waits_for_memory(self, k: int) -> bool:
        scopes = self.nest.program.scopes
        return any(scopes[x] != scopes[y] for x, y in self.nest.carried[k])

    def _repeated(self, k: int, fill: Fill | None, body: Work) -> Work:
        pace = self.tiling[k].pace
        tile = _times(body, pace) + Counter({(fill, k): pace})
        for each in self.plan.requests:
            if each.path and each.path[-1] == k and (each.fill == fill or (each.fill and k < each.fill.across)):
                tile[each.array, each.write] += each.each_tile
        return _times(tile, self.tiling.tiles(k))

    def _fills(self, across: int) -> list[Fill]:
        return [fill for fill in self.plan.fills if fill.across == across]

    def _fill(self, fill: Fill) -> Work:
        work: Work = Counter()
        for loop in reversed(fill.loops):
            work = self._repeated(loop, fill, work)
        return work

    def _filled(self, k: int) -> Work:
        """A loop, with the fills that come before it."""
        work, fills = self.loop(k), self._fills(k)
        if not fills:
            return work
        filling = sum(map(self._fill, fills), Counter[Hashable]())
        turnaround = 2 * _LOCAL_TRIP + self._trips(k, None) * (self.plan.target.memory_latency + _TRIP)
        in_turn = _busiest(filling) + _busiest(work) + turnaround
        self.once += sum(self.crossing(k, fill) for fill in fills)
        if not self.tiling.depth(self.nest.program.nests[k][:-1]):
            self.once += sum(_busiest(self._fill(fill)) for fill in fills)
            return work
        if not is_double(self.tiling, fills[0]):
            return work + filling + Counter({("in turn", k): in_turn})
        both = work + filling + Counter({("in turn", k): in_turn // 2})
        self.once += max(0, _busiest(filling) + _busiest(work) - _busiest(both))
        return both

    def _cells(self, loop: int, fill: Fill | None) -> list[int]:
        return (
            list(fill.cells) if fill else [k for k in range(loop, self.nest.program.ends[loop]) if k in self.plan.live]
        )

    def _longest(self, loop: int, fill: Fill | None, weights: dict[int, float]) -> float:
        reached: dict[int, float] = {}
        for k in self._cells(loop, fill):
            sources = () if k in self.plan.staged and not fill else self.nest.needs(k)
            before = max((reached.get(each.k, 0.0) for each in sources if isinstance(each, Val)), default=0.0)
            reached[k] = before + weights.get(k, 0.0)
        return max(reached.values(), default=0.0)

    def _is_external(self, k: int, fill: Fill | None) -> bool:
        staged = k in self.plan.staged and not fill
        return not staged and not self.nest.program.arrays[self.nest.accesses[k].array].local

    def _trips(self, loop: int, fill: Fill | None) -> int:
        return int(self._longest(loop, fill, {k: 1.0 for k in self.nest.loads if self._is_external(k, fill)}))

    def crossing(self, loop: int, fill: Fill | None) -> int:
        """The cycles that one token takes to pass through a nest, or through a fill."""
        nest, tiling, latency = self.nest, self.tiling, self.plan.target.memory_latency
        program, cells = nest.program, self._cells(loop, fill)
        weights: dict[int, float] = {}
        for k in cells:
            cell = program.cells[k]
            if k in nest.loads:
                weights[k] = latency + _TRIP if self._is_external(k, fill) else _LOCAL_TRIP
            elif isinstance(cell, Store):
                weights[k] = latency + _WRITE if self._is_external(k, fill) else _LOCAL_TRIP
            elif isinstance(cell, Op) and cell.op in _DIVISIONS:
                weights[k] = nest.range(cell.args[0]).type.bits
            elif isinstance(cell, Op):
                weights[k] = _SLOW_OPS.get(cell.op, 0.0)
            elif k in program.nexts.values():
                weights[k] = 0.5 + 0.3 * (tiling[program.scopes[k]].size - 1).bit_length()
        loops = fill.loops if fill else [k for k in cells if k in nest.loops]
        sites: Counter[tuple[int, bool]] = Counter()
        for each in self.plan.requests:
            if each.fill == fill and (fill or loop in each.path):
                sites[each.array, each.write] += each.sites
        queued = sum(max((n - 1 for (_, w), n in sites.items() if w == write), default=0) for write in (False, True))
        checks = any(isinstance(program.cells[k], Check) for k in cells)
        stages = tiling.depth(loops) + queued + checks + (_LOCAL_TRIP if fill else 0)
        return round(self._longest(loop, fill, weights) + stages)
