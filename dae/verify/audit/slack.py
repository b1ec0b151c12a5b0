"""Each operation's slack. A root is later than its own inputs make it; an inheritor is late only because they are."""

from dataclasses import dataclass, replace

from dae.verify.audit.dependences import Dependences, Moment
from dae.verify.audit.excuses import Excuses
from dae.verify.audit.facts import Facts
from dae.verify.audit.findings import Finding


@dataclass(frozen=True)
class Operation:
    """`earliest` is the cycle that its dependences alone allow, with every cell before it at its own earliest."""

    issue: int
    earliest: int
    root: int | None  # the cell that its slack comes from, which may be itself

    @property
    def slack(self) -> int:
        return self.issue - self.earliest


def audit_operations(dependences: Dependences, cycles: list[int]) -> tuple[list[Operation], list[Finding]]:
    excuses, actual = Excuses(dependences, cycles), dependences.actual
    earliest: dict[int, Moment] = {}
    findings: dict[int, Finding] = {}
    roots: dict[int, int] = {}
    for k in dependences.order:
        earliest[k] = dependences.earliest(k, earliest)
        if finding := _too_early(excuses, k) or _too_late(excuses, k):
            findings[k], roots[k] = finding, k
        elif earliest[k].stage < actual[k].stage:
            causes = [(at.stage, roots[j]) for at, j in dependences.bounds(k, actual) if j in roots]
            if causes:  # of those that bind equally, one with no excuse
                _, roots[k] = max(causes, key=lambda cause: (cause[0], not findings[cause[1]].excuses))
    inheritors: dict[int, list[int]] = {k: [] for k in findings}
    for k, root in sorted(roots.items()):
        inheritors[root] += [k] * (k != root)
    operations = [
        Operation(cycles[actual[k].stage], _cycle(cycles, earliest[k].stage), roots.get(k)) for k in sorted(actual)
    ]
    return operations, [replace(findings[k], inheritors=tuple(inheritors[k])) for k in sorted(findings)]


def _cycle(cycles: list[int], stage: int) -> int:
    """A broken schedule may need stages past its last."""
    return cycles[stage] if stage < len(cycles) else cycles[-1] + stage - len(cycles) + 1


def _too_early(excuses: Excuses, k: int) -> Finding | None:
    dependences, facts = excuses.dependences, excuses.facts
    start, allowed = dependences.actual[k], dependences.earliest(k, dependences.actual).stage
    if allowed > start.stage:
        problem = f"what it follows allows cycle {_cycle(excuses.cycles, allowed)}"
    elif dependences.is_shut(k, start.stage):
        problem = "that stage is in a ring"
    elif excuses.overruns(k, start):
        problem = f"its logic ends {start.ns + dependences.delays[k]:.1f} ns into the cycle"
    elif excuses.is_busy(k, start.stage, dependences.actual):
        problem = "its unit is busy then"
    else:
        return None
    return Finding(
        "negative slack", f"{facts.describe(k)} issues in cycle {excuses.cycles[start.stage]}, but {problem}", k
    )


def _too_late(excuses: Excuses, k: int) -> Finding | None:
    dependences, facts, cycles = excuses.dependences, excuses.facts, excuses.cycles
    issue = facts.cells[k].stage
    earlier = range(dependences.earliest(k, dependences.actual).stage, issue)
    reasons = {stage: excuses.why_not(k, stage) for stage in earlier if not dependences.is_shut(k, stage)}
    if not reasons:
        return None
    free = [stage for stage, reason in reasons.items() if reason is None]
    could = min(free or reasons)
    message = f"{facts.describe(k)} issues in cycle {cycles[issue]}, and its inputs allow cycle {cycles[could]}"
    excused = () if free else tuple(dict.fromkeys(reason for reason in reasons.values() if reason))
    return Finding("edge" if _is_at_edge(facts, k, could) else "late", message, k, excused)


def _is_at_edge(facts: Facts, k: int, could: int) -> bool:
    """It starts or ends a loop, or has been put off past the start or the end of one."""
    cell = facts.cells[k]
    return cell.kind in ("loop", "walk", "end", "final") or facts.stages[could].nest != facts.stages[cell.stage].nest
