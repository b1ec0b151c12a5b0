"""`dae build` and `dae explain`."""

from pathlib import Path
from typing import Annotated

import typer

from dae.cli.options import KernelArgument, TargetOption
from dae.host.build import Bus, build_kernel
from dae.host.loading import load_kernel
from dae.report import explain as explanation
from dae.schedule.pipeline import schedule_program
from dae.target import load_target


def build(
    kernel: KernelArgument,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write to.")],
    target: TargetOption = None,
    bus: Annotated[Bus, typer.Option(help="A port for each array, or AXI4 with registers and drivers.")] = "native",
) -> None:
    """Write a kernel's pipelined Verilog, and a manifest."""
    built = build_kernel(load_kernel(kernel), load_target(target))
    loops = explanation.summary(built.schedule)
    top = built.write(output, bus)
    print(*loops, f"wrote {top} to {output}", sep="\n")


def explain(kernel: KernelArgument, target: TargetOption = None) -> None:
    """Show each loop's lanes, its queues, the cycles between its iterations, and why."""
    print(explanation.explain(schedule_program(load_kernel(kernel).program, load_target(target))).rstrip("\n"))
