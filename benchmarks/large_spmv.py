"""An spmv of a million nonzeros, built, simulated under Verilator and checked from a cold cache.

Exits 1 if it takes a minute or a gigabyte.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks._measure import measure

ROWS, NONZEROS = 125_000, 1_000_000
SECONDS, MEGABYTES = 60, 1000


def save_matrix(path: Path) -> None:
    rng = np.random.default_rng(0)
    lengths = np.bincount(rng.integers(0, ROWS, NONZEROS), minlength=ROWS)
    np.savez(
        path,
        row_start=np.cumsum([0, *lengths]),
        column=rng.integers(0, ROWS, NONZEROS),
        value=rng.integers(1, 1000, NONZEROS),
        x=rng.integers(-1000, 1000, ROWS),
        y=np.zeros(ROWS, np.int32),
    )


def main() -> int:
    with TemporaryDirectory() as folder:
        data = Path(folder, "matrix.npz")
        save_matrix(data)
        options = ["--data", str(data), "--sim", "verilator", "--report", str(Path(folder, "report.html"))]
        run = measure(["run", "spmv", *options], XDG_CACHE_HOME=folder)
    met = run.seconds < SECONDS and run.megabytes < MEGABYTES
    print(run.output)
    print(
        f"{run.seconds:.1f} s, {run.megabytes:.0f} MB; goals: {SECONDS} s, {MEGABYTES} MB  {'ok' if met else 'MISSED'}"
    )
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
