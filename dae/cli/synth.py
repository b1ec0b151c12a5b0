"""`dae synth`."""

from typing import Annotated

import typer

from dae.cli.options import KernelArgument, TargetOption
from dae.host.build import Bus, build_kernel
from dae.host.loading import load_kernel
from dae.target import load_target


def synth(
    kernel: KernelArgument,
    target: TargetOption = None,
    bus: Annotated[Bus, typer.Option(help="Measure the bare design, or the design in its AXI4 shell.")] = "native",
    seeds: Annotated[int, typer.Option(min=1, max=99, help="Place this many times, and show the median.")] = 1,
) -> None:
    """Show a kernel's size and placed clock rate on an ECP5, and its size on a Xilinx 7-series."""
    from rich.console import Console  # the other commands start sooner without these

    from dae.report.synthesis import Circuit, count_xilinx, measure_ecp5, synthesis_table

    fabric = load_target(target)
    design = build_kernel(load_kernel(kernel), fabric).design
    circuit = Circuit.in_axi_shell(design, fabric) if bus == "axi4" else Circuit.bare(design)
    with Console(stderr=True).status("placing and routing on the ECP5") as status:
        ecp5 = measure_ecp5(circuit, range(1, seeds + 1))
        status.update("synthesising for the 7-series")
        xilinx = count_xilinx(circuit)
    Console().print(synthesis_table(circuit.top, ecp5, xilinx))
