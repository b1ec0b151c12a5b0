"""Icarus Verilog."""

from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from dae.tools.run import run_tool


def simulate(
    folder: str | Path,
    sources: Iterable[str | Path],
    top: str,
    timeout: float = 600,
    plusargs: Iterable[str] = (),
    on_line: Callable[[str], None] | None = None,
) -> str:
    """Compiles `sources`, which are relative to `folder`, runs `top` there, and returns the log.

    `$fatal` raises `ToolFailed`. `$error` and a missing `$readmemh` file do not, so look for the bench's PASS line.
    """
    with TemporaryDirectory(prefix="dae-icarus-") as scratch:
        compiled = Path(scratch, "bench.vvp")
        run_tool(["iverilog", "-g2005", "-s", top, "-o", compiled, *sources], cwd=folder, timeout=timeout)
        return run_tool(["vvp", "-n", compiled, *plusargs], cwd=folder, timeout=timeout, on_line=on_line)
