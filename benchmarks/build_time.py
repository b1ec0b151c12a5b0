"""Time and peak memory of `dae build` for every example, each in a fresh process. Exits 1 if a goal is missed."""

import sys
from tempfile import TemporaryDirectory

from benchmarks._measure import measure
from dae.examples import EXAMPLE_NAMES

SECONDS, GEMM_SECONDS, GEMM_MEGABYTES = 2.0, 1.0, 150
TRIES = 3


def main() -> int:
    print(f"dae build, best of {TRIES}; goals: {SECONDS:g} s, and for gemm {GEMM_SECONDS:g} s and {GEMM_MEGABYTES} MB")
    missed = False
    for name in EXAMPLE_NAMES:
        with TemporaryDirectory() as folder:
            best = min(measure(["build", name, "-o", folder]) for _ in range(TRIES))
        met = best.seconds < SECONDS
        if name == "gemm":
            met = best.seconds < GEMM_SECONDS and best.megabytes < GEMM_MEGABYTES
        print(f"{name:16}{best.seconds:6.2f} s{best.megabytes:6.0f} MB  {'ok' if met else 'MISSED'}")
        missed |= not met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
