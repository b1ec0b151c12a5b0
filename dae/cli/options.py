"""Arguments and options that several commands share."""

from typing import Annotated

import typer

KernelArgument = Annotated[
    str, typer.Argument(metavar="KERNEL", help="FILE.py:NAME, or a bundled example such as gemm.", show_default=False)
]
MappingOption = Annotated[
    str | None,
    typer.Option(
        "--mapping", metavar="FILE|none", help="A mapping that `dae map -o` saved, or none. Picked if left out."
    ),
]
TargetOption = Annotated[
    str | None, typer.Option("--target", metavar="PRESET|FILE.toml", help="The hardware to build for.")
]
