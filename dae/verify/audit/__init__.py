"""Judges how tight a saved schedule is. It knows the hardware from docs/timing.md, and nothing of the scheduler."""

from dataclasses import dataclass

from dae.verify.audit.boundaries import audit_boundaries
from dae.verify.audit.cycles import run_cycles, stage_cycles
from dae.verify.audit.dependences import Dependences
from dae.verify.audit.facts import Facts
from dae.verify.audit.findings import Finding
from dae.verify.audit.slack import Operation, audit_operations


@dataclass(frozen=True)
class Audit:
    facts: Facts
    operations: tuple[Operation, ...]  # one for each cell
    findings: tuple[Finding, ...]
    cycles: int  # of a run in which every loop has one iteration

    @property
    def unexcused(self) -> list[Finding]:
        return [finding for finding in self.findings if not finding.excuses]


def audit(facts: Facts) -> Audit:
    dependences, cycles = Dependences(facts), stage_cycles(facts)
    operations, findings = audit_operations(dependences, cycles)
    findings += audit_boundaries(dependences, cycles)
    return Audit(facts, tuple(operations), tuple(findings), run_cycles(facts, cycles))
