"""The `dae` command."""

import sys

import typer

from dae.cli.build import build, explain
from dae.errors import CompileError, DaeError

app = typer.Typer(
    help="Compile plain Python kernels to decoupled access-execute Verilog.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (build, explain):
    app.command()(command)


def main() -> None:
    try:
        app(prog_name="dae")
    except DaeError as error:
        located = isinstance(error, CompileError) and error.span
        sys.exit(str(error) if located else f"error: {error}")
