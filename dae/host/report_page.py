"""Gathers what the HTML report shows, and writes it."""

from pathlib import Path

from dae.errors import DaeError
from dae.host.audit import audit_schedule
from dae.host.build import Build
from dae.host.output import replace_file
from dae.host.synthesis_records import recall_synthesis
from dae.ir.program import Program
from dae.report.measured import Measured
from dae.report.page import Subject, render_page
from dae.report.synthesis import Circuit

_SIGNATURE = b'<meta name="generator" content="dae">'  # as in page.html
_SIGNED_WITHIN = 256


def report_page(written: Program, built: Build, run: Measured) -> str:
    audit, synthesis = audit_schedule(built.schedule), recall_synthesis(Circuit.bare(built.design))
    subject = Subject(written, built.schedule, built.design, built.mapping, built.search, audit, synthesis)
    return render_page(subject, run)


def write_page(path: Path, page: str) -> None:
    """Replaces only a file that is a report."""
    try:
        if path.exists() and not _is_report(path):
            raise DaeError(f"{path} is in the way, and is not a report\n  help: move it, or use another --report")
        replace_file(path, page)
    except OSError as error:
        raise DaeError(f"cannot write {path}: {error.strerror}\n  help: use --report FILE, or --report none") from None


def _is_report(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return _SIGNATURE in file.read(_SIGNED_WITHIN)
