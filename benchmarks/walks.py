"""Five pointer chases against their bound.

That is the busiest port's accesses, plus one latency for each trip of the longest walk.
Both terms are counted in a plain Python run of the kernel, not by the compiler.
"""

import sys
from collections import Counter
from typing import Any

import numpy as np

from benchmarks._walk_kernels import WALKS, Walk
from dae import FabricTarget

LATENCY = 100
GOAL = 1.2


class _Traced:
    """An array that logs its accesses."""

    def __init__(self, name: str, data: Any, log: list[str]) -> None:
        self.name, self.data, self.log, self.shape = name, data, log, data.shape

    def __len__(self) -> int:
        return len(self.data)

    def __getitem__(self, index: Any) -> int:
        self.log.append(self.name)
        return int(self.data[index])

    def __setitem__(self, index: Any, value: int) -> None:
        self.log.append(f"{self.name}=")


def bound(walk: Walk, arguments: dict[str, Any]) -> int:
    log: list[str] = []
    walk.kernel.function(**{name: _Traced(name, data, log) for name, data in arguments.items()})
    longest = current = 0
    for name in log:
        current = 0 if name == walk.starts else current + (name in walk.steps)
        longest = max(longest, current)
    return max(Counter(log).values()) + (longest // walk.reads_a_trip + walk.other_trips) * LATENCY


def main() -> int:
    missed = 0
    print(f"{'walk':18}{'cycles':>8}{'bound':>8}{'ratio':>7}   (goal {GOAL}, latency {LATENCY})")
    for name, walk in WALKS.items():
        arguments = walk.make_data(np.random.default_rng(1), 1500)
        cycles = walk.kernel.simulate(**arguments, target=FabricTarget(memory_latency=LATENCY)).cycles
        limit = bound(walk, arguments)
        print(f"{name:18}{cycles:8}{limit:8}{cycles / limit:7.2f}", flush=True)
        missed += cycles > GOAL * limit
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
