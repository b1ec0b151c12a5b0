"""`dae verify`."""

from pathlib import Path
from typing import Annotated

import typer

from dae.cli.options import KernelArgument, TargetOption
from dae.cli.run import start_trial
from dae.host.playback import Simulator
from dae.host.simulation import timing_for
from dae.host.verification import verify_in_tiers
from dae.target import load_target


def verify(
    kernel: KernelArgument,
    data: Annotated[
        Path | None, typer.Option(metavar="FILE", help="An .npz with an entry for each parameter. Made up if left out.")
    ] = None,
    target: TargetOption = None,
    seed: Annotated[int, typer.Option(help="For made-up data and random timing.")] = 0,
    sim: Annotated[Simulator, typer.Option(help="Verilator is slower to start, and far faster after.")] = "icarus",
) -> None:
    """Check that a kernel is legal, that its IR equals Python, and that its RTL runs under hostile timing."""
    fabric = load_target(target)
    trial = start_trial(kernel, fabric, timing_for(fabric, seed=seed), data, sim)
    print(f"{trial.kernel.name} on {trial.origin}")
    for line in verify_in_tiers(trial):
        print(line, flush=True)
    if raised := trial.python.raised:
        print(f"note: this data raises {type(raised).__name__} in Python and in hardware, so no output was compared")
    print(f"PASS {trial.kernel.name}: legal, equal, runs")
