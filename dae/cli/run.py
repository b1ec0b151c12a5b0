"""`dae run`."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from dae.cli.options import KernelArgument, MappingOption, TargetOption
from dae.cli.policies import OptimizeOption, choose_policy
from dae.cli.progress import shown_progress
from dae.errors import DaeError
from dae.examples import EXAMPLE_NAMES, load_example
from dae.host.arguments import bind_arguments
from dae.host.comparison import PythonRun, run_python
from dae.host.data_files import read_arguments
from dae.host.loading import load_kernel
from dae.host.made_up import make_up_arguments
from dae.host.mapping_files import load_mapping
from dae.host.playback import Simulator
from dae.host.simulation import as_returned, describe_fault, timing_for
from dae.host.trial import Forms, Trial
from dae.report.counters import describe_counters
from dae.report.explain import summary
from dae.report.mapping import describe_choice
from dae.report.policies import Tried
from dae.rtl.bench_vectors import Timing
from dae.target import FabricTarget, load_target

_IDEAL_CYCLES = 300_000  # past this, interpreting the IR to find the ideal takes longer than all else under Verilator


def run(
    kernel: KernelArgument,
    data: Annotated[
        Path | None, typer.Option(metavar="FILE", help="An .npz with an entry for each parameter. Made up if left out.")
    ] = None,
    target: TargetOption = None,
    latency: Annotated[int | None, typer.Option(help="Memory's latency in cycles. The target's if left out.")] = None,
    stall: Annotated[float, typer.Option(help="The chance that a port stalls. Above 0, latency varies too.")] = 0.0,
    seed: Annotated[int, typer.Option(help="For made-up data and random timing.")] = 0,
    form: Annotated[Forms | None, typer.Option(help="If left out: both, unless coupled would take long.")] = None,
    sim: Annotated[Simulator, typer.Option(help="Verilator is slower to start, and far faster after.")] = "icarus",
    vcd: Annotated[Path | None, typer.Option(metavar="FILE", help="Keep the waveforms.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="DIR", help="Keep the design, its bench and its vectors.")
    ] = None,
    mapping: MappingOption = None,
    optimize: OptimizeOption = None,
) -> None:
    """Build a kernel, simulate it against slow memory, and check it against Python."""
    fabric, forced = load_target(target), load_mapping(mapping)
    trial, origin = start_trial(kernel, fabric, timing_for(fabric, latency, stall, seed), data, sim)

    def attempt(each: FabricTarget) -> Tried:
        main: Forms = "coupled" if form == "coupled" else "decoupled"
        built, played = replace(trial, target=each, mapping=forced).measure(main, None)
        return Tried(built.schedule, next(iter(played.values())).cycles)

    chosen = choose_policy(optimize, fabric, attempt)
    report_trial(replace(trial, target=chosen, mapping=forced), origin, form, vcd, output)


def start_trial(
    reference: str, target: FabricTarget, timing: Timing, data: Path | None = None, sim: Simulator = "icarus"
) -> tuple[Trial, str]:
    """Finds the kernel and its arguments, and runs it in Python. Also says where the arguments came from."""
    kernel, seed = load_kernel(reference), timing.seed
    example = load_example(reference) if reference in EXAMPLE_NAMES else None
    if data:
        found = read_arguments(data, kernel.program.signature, example.readers if example else {}, seed)
        origin = f"the data in {data}"
    elif example:
        found, origin = example.data(seed), f"its example data (seed {seed})"
    else:
        found, origin = make_up_arguments(kernel, seed), f"made-up data (seed {seed}; --data FILE.npz gives it yours)"
    python = run_python(kernel, bind_arguments(kernel.program, (), found))
    return Trial(kernel, target, python, timing, sim, shown_progress), origin


def report_trial(
    trial: Trial, origin: str, forms: Forms | None = None, vcd: Path | None = None, output: Path | None = None
) -> None:
    built, played = trial.measure(forms, vcd)
    name, main = trial.kernel.name, next(iter(played.values()))
    if output:
        trial.write(output, built, main)
    print(*describe_choice(built.mapping, built.search), *summary(built.schedule), f"{name} on {origin}", sep="\n")
    print(f"  arguments: {_describe_arguments(trial.python.arguments)}\n  memory: {_describe_timing(trial.timing)}\n")
    if counters := describe_counters(main.counters, main.cycles):
        print(*counters, "", sep="\n")
    for path in filter(None, (vcd, output)):
        print(f"wrote {path}")
    if main.fault:
        problem = f"{name} raises on {origin}, in Python and in hardware alike"
        raise DaeError(f"{problem}\n{main.fault.exception.__name__}: {describe_fault(main.fault)}")
    cycles = {str(form): played[form].cycles for form in sorted(played)}
    if forms == "both" or main.cycles <= _IDEAL_CYCLES or "decoupled" not in played:
        cycles["ideal"] = trial.ideal_cycles(built)
    if left_out := [key for key in (("ideal",) if forms else ("coupled", "ideal")) if key not in cycles]:
        print(f"the {' and '.join(left_out)} cycles would take long to count; --form both counts them anyway")
    print(_verdict(trial.python, cycles))


def _describe_arguments(arguments: Mapping[str, Any]) -> str:
    shown = [
        f"{name}={value}" if isinstance(value, int) else f"{name}{list(value.shape)}"
        for name, value in arguments.items()
    ]
    return ", ".join(shown) or "no arguments"


def _describe_timing(timing: Timing) -> str:
    if not timing.stall:
        return f"latency {timing.latency}"
    return f"random latency around {timing.latency}, stall chance {timing.stall:g}, seed {timing.seed}"


def _verdict(python: PythonRun, cycles: Mapping[str, int]) -> str:
    line = (
        f"PASS {python.program.signature.name}: " + ", ".join(f"{form} {n:,}" for form, n in cycles.items()) + " cycles"
    )
    if "coupled" in cycles and "decoupled" in cycles:
        line += f" ({cycles['coupled'] / cycles['decoupled']:.1f}x faster than coupled)"
    returned = as_returned(python.program, python.results)
    return line if returned is None else f"returned {returned}\n{line}"
