"""The `dae` command."""

import sys
import warnings

import typer

from dae.cli.build import build, explain
from dae.cli.run import run
from dae.cli.synth import synth
from dae.errors import CompileError, DaeError

app = typer.Typer(
    help="Compile plain Python kernels to decoupled access-execute Verilog.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (build, run, explain, synth):
    app.command()(command)


def main() -> None:
    run_command(app)


def run_command(command: typer.Typer) -> None:
    """Shows errors and warnings as a compiler does, with no traceback."""
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_: print(f"warning: {message}", file=sys.stderr)
        try:
            command()
        except DaeError as error:
            sys.stdout.flush()
            located = isinstance(error, CompileError) and error.span
            sys.exit(str(error) if located else f"error: {error}")
