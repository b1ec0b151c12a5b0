"""A kernel on one set of data in both its forms: what `dae run` measures, and the folder that it can leave."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from dae.host.arguments import ir_arguments
from dae.host.build import Build, build_kernel
from dae.host.comparison import TIME_LIMIT, PythonRun, checked_run
from dae.host.kernel import Kernel
from dae.host.playback import Played, Progress, Simulator, play
from dae.host.simulation import Form, target_for
from dae.mapper.mapping import Mapping
from dae.rtl.bench_vectors import Expected, Run, Timing, bench_files
from dae.target import FabricTarget

Forms = Literal["decoupled", "coupled", "both"]
ProgressDisplay = Callable[[str], AbstractContextManager[Progress]]

_BASELINE_CYCLES = {"icarus": 1_000_000, "verilator": 20_000_000}  # past these, the baseline runs only on request
_HOSTILE_LATENCY, _HOSTILE_STALL = 8, 0.125


@dataclass(frozen=True)
class Trial:
    kernel: Kernel
    target: FabricTarget
    python: PythonRun
    timing: Timing
    sim: Simulator
    display: ProgressDisplay
    mapping: Mapping | None = None  # of the main form

    def measure(self, forms: Forms | None, vcd: Path | None) -> tuple[Build, dict[Form, Played]]:
        """The first form is the main one: the build and the waves are its own."""
        main: Form = "coupled" if forms == "coupled" or not self.target.agu else "decoupled"
        built = build_kernel(self.kernel, target_for(main, self.target), self.mapping)
        played = {main: self._checked(main, built, vcd)}
        if main == "decoupled" and (forms == "both" or (forms is None and self._baseline_is_short(played[main]))):
            baseline = build_kernel(self.kernel, target_for("coupled", self.target))
            played["coupled"] = self._checked("coupled", baseline, None)
        return built, played

    def ideal_cycles(self, built: Build) -> int:
        inputs, memories = ir_arguments(self.kernel.program, self.python.arguments)
        return built.schedule.ideal_cycles(inputs, memories, self.timing.latency)

    def write(self, folder: Path, built: Build, played: Played) -> None:
        """The design, and a bench that repeats this run and adds a hostile one. It is seen to pass first."""
        expected = Expected(self.python.arrays, self.python.results, played.error_cause)
        hostile = Timing(_HOSTILE_LATENCY, _HOSTILE_STALL, self.timing.seed + 1)
        most = 64 * played.cycles + 100_000
        runs = [Run(self.python.arguments, t, expected, most, played.cycles + 20_000) for t in (self.timing, hostile)]
        with self.display("the written bench") as progress:
            play(built.design, runs, self.sim, progress=progress, timeout=TIME_LIMIT)
        built.write(folder, extras=bench_files(built.design, runs))

    def _checked(self, form: Form, built: Build, vcd: Path | None) -> Played:
        with self.display(form) as progress:
            return checked_run(built, self.python, self.timing, self.sim, vcd, progress)

    def _baseline_is_short(self, decoupled: Played) -> bool:
        reads = max((use.reads for use in decoupled.counters.ports.values()), default=0)
        return max(decoupled.cycles, reads * self.timing.latency) <= _BASELINE_CYCLES[self.sim]
