"""Absolute time: the cycle in which a lone token leaves each stage, if memory is as the target says."""

from dae.verify.audit.facts import Cell, Facts

QUEUE = 3
_ENTRY = {"start": 0, "register": 1, "repeat": 1, "ring": 1, "queue": QUEUE, "reorder": 3}
_PORT, _ANSWER_QUEUE, _COUNTED, _SEARCH, _PREFETCH = 1, 2, 1, 9, 2
_LAUNCH, _FINISH = 1, 2


def round_trip(facts: Facts, request: Cell) -> int:
    """From the cycle in which a request is sent to that in which its answer is back at its site."""
    served = {"memory": max(1, facts.target.memory_latency), "ram": 1, "multiplier": 1, "divider": request.unit_bits}
    steering = facts.sites[request.resource] > 1
    return _PORT + served[request.server] + steering


def _awaited(facts: Facts, cell: Cell) -> list[tuple[int, int]]:
    """The stages that start what a cell waits for, and the cycles that each takes."""
    requests = [facts.cells[k] for k in cell.sources("request")]
    streams = [facts.cells[k] for k in cell.sources("stream")]
    queued = _COUNTED if cell.kind == "acknowledgement" else _ANSWER_QUEUE
    return [
        *((each.stage, round_trip(facts, each) + queued) for each in requests),
        *((each.stage, _PREFETCH + round_trip(facts, each) + _ANSWER_QUEUE) for each in streams),
        *((facts.cells[k].stage, _SEARCH) for k in cell.sources("reserves")),
    ]


def stage_cycles(facts: Facts) -> list[int]:
    waits: list[list[tuple[int, int]]] = [[] for _ in facts.stages]
    for cell in facts.cells:
        waits[cell.stage] += _awaited(facts, cell)
    cycles: list[int] = []
    for n, stage in enumerate(facts.stages):
        arrives = cycles[-1] + _ENTRY[stage.entry] if n else 0
        cycles.append(max([arrives, *(cycles[since] + takes for since, takes in waits[n] if since < n)]))
    return cycles


def run_cycles(facts: Facts, cycles: list[int]) -> int:
    """From `start` to `done`, which also waits for the writes that no token waits for."""
    acknowledged = [cycles[cell.stage] + round_trip(facts, cell) for _, cell in facts.each("write") if cell.credits]
    return _LAUNCH + max([cycles[-1], *acknowledged]) + _FINISH
