"""Arguments and options that several commands share."""

from typing import Annotated

import typer

KernelArgument = Annotated[
    str, typer.Argument(metavar="KERNEL", help="FILE.py:NAME, or a bundled example such as gemm.", show_default=False)
]
TargetOption = Annotated[
    str | None, typer.Option("--target", metavar="PRESET|FILE.toml", help="The hardware to build for.")
]
