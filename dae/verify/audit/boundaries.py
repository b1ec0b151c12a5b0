"""What lies between the operations: the ends of lanes, and the depth of everything that holds work in flight."""

from collections.abc import Iterator
from itertools import pairwise

from dae.verify.audit.cycles import QUEUE, round_trip
from dae.verify.audit.dependences import Dependences
from dae.verify.audit.facts import TOP, Facts
from dae.verify.audit.findings import Finding

_CREDIT_RETURN = 2
_MARGIN = 12  # entries that may be spent on memory's jitter, before rounding up to a power of two
_MOST_LAPS = 16  # of finished walks that may wait behind a long one


def audit_boundaries(dependences: Dependences, cycles: list[int]) -> list[Finding]:
    facts = dependences.facts
    heads = [n for n, stage in enumerate(facts.stages) if n == 0 or stage.lane != facts.stages[n - 1].lane]
    lanes = [range(head, stop) for head, stop in pairwise([*heads, len(facts.stages)])]
    return [
        *_drains(dependences, lanes, cycles),
        *_needless_queues(dependences, lanes),
        *_queues(facts, lanes, cycles),
        *_credits(facts, cycles),
        *_rings_and_windows(facts, cycles),
    ]


def _drains(dependences: Dependences, lanes: list[range], cycles: list[int]) -> Iterator[Finding]:
    """A lane ends where its last value is ready. The last lane has one stage more, which hands over the results."""
    for number, lane in enumerate(lanes):
        ready = [dependences.ready(k, start).stage for k, start in dependences.actual.items() if start.stage in lane]
        needed = max(lane[0], max(ready, default=0) + (lane is lanes[-1]))
        if lane[-1] > needed:
            message = f"lane {number} drains until cycle {cycles[lane[-1]]}, and could end in cycle {cycles[needed]}"
            yield Finding("drain", message)


def _needless_queues(dependences: Dependences, lanes: list[range]) -> Iterator[Finding]:
    cells, stages = dependences.facts.cells, dependences.facts.stages
    awaited = {stages[cells[j].stage].lane for rules in dependences.after for j, rule in rules if rule == "next lane"}
    for number, lane in enumerate(lanes[1:], 1):
        if stages[lane[0]].entry == "queue" and number - 1 not in awaited:
            yield Finding(
                "needless queue", f"lane {number} has a queue, but lane {number - 1} starts nothing to wait for"
            )


def _queues(facts: Facts, lanes: list[range], cycles: list[int]) -> Iterator[Finding]:
    """A wait anywhere in a lane backs up into its queue."""
    for number, lane in enumerate(lanes):
        head = facts.stages[lane[0]]
        if head.entry == "queue":
            stay = cycles[lane[-1]] - cycles[lane[0] - 1] - (len(lane) - 1)
            yield from _sized(facts, f"the queue to lane {number}", head.depth, stay + 1 if head.nest else 1)


def _credits(facts: Facts, cycles: list[int]) -> Iterator[Finding]:
    for k, cell in enumerate(facts.cells):
        if not cell.credits or cell.kind == "walk":
            continue
        request = next(iter(cell.sources("request")), k)
        sent = facts.cells[request].stage
        away = round_trip(facts, cell) - 1 if request == k else cycles[cell.stage] - cycles[sent]
        walking = sum(stage.depth for stage in facts.stages[sent + 1 : cell.stage + 1] if stage.entry == "reorder")
        needed = 1 if cell.scope == TOP else away + walking + _CREDIT_RETURN
        yield from _sized(facts, f"the credits of {facts.describe(request)}", cell.credits, needed, cell=k)


def _rings_and_windows(facts: Facts, cycles: list[int]) -> Iterator[Finding]:
    for ring, end in facts.rings.items():
        head, tail = facts.cells[ring].stage, facts.cells[end].stage
        if tail + 1 < len(facts.stages):
            lap = cycles[tail] - cycles[head] + QUEUE + 1
            walk, slots = facts.describe(ring), facts.stages[tail + 1].depth
            yield from _sized(facts, f"the ring of {walk}", facts.cells[ring].credits, lap)
            yield from _sized(facts, f"the way out of {walk}", slots, lap, _MOST_LAPS)
    for window in facts.windows:
        between = facts.stages[window.gate + 1 : window.release + 1]
        walking = sum(stage.depth for stage in between if stage.entry == "reorder")
        needed = cycles[window.release] - cycles[window.gate] + walking + 1
        yield from _sized(facts, f"a hazard unit's window in {facts.describe(window.loop)}", window.limit, needed)


def _sized(
    facts: Facts, what: str, has: int, needed: int, times: int = 1, cell: int | None = None
) -> Iterator[Finding]:
    """`needed` keeps one token a cycle moving. Where there is only ever one token, there is no jitter to cover."""
    most = 2 if needed == 1 else 1 << (times * (needed + _MARGIN) - 1).bit_length()
    message = f"{what}: {has} entries, where the latency needs {needed}"
    limit = facts.target.queue_depth
    if has > most:
        yield Finding("deep", message, cell)
    elif has < needed:
        limited = not facts.target.agu or (limit is not None and 2 * has > limit)
        yield Finding("shallow", message, cell, ("target's limit",) if limited else ())
