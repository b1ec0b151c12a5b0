"""An audit as text."""

from dae.report.explain import counted
from dae.verify.audit import Audit
from dae.verify.audit.findings import Finding


def describe_operations(audit: Audit) -> list[str]:
    lines = ["issue  earliest  slack  operation"]
    for k, each in sorted(enumerate(audit.operations), key=lambda pair: pair[1].issue):
        source = "" if each.root is None else ", a root" if each.root == k else f", inherited from %{each.root}"
        lines.append(f"{each.issue:5}{each.earliest:10}{each.slack:7}  {audit.facts.describe(k)}{source}")
    return lines


def describe_findings(audit: Audit) -> list[str]:
    """What is not excused comes last, next to the verdict."""
    return [line for finding in sorted(audit.findings, key=lambda each: not each.excuses) for line in _lines(finding)]


def verdict(audit: Audit) -> str:
    unexcused = len(audit.unexcused)
    counts = f"{counted(len(audit.operations), 'operation')}; findings: {len(audit.findings) - unexcused} excused"
    return f"{'FAIL' if unexcused else 'PASS'} {audit.facts.kernel}: {counts}, {unexcused} unexcused"


def _lines(finding: Finding) -> list[str]:
    heading = f"excused ({', '.join(finding.excuses)})" if finding.excuses else finding.kind
    lines = [f"{heading}: {finding.message}"]
    if finding.inheritors:
        lines.append(f"  so these are late too: {', '.join(f'%{k}' for k in finding.inheritors)}")
    if finding.kind == "negative slack":
        lines.append("  note: the timing model and the schedule disagree, so one of them is at fault")
    return lines
