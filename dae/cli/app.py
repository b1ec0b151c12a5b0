"""The `dae` command."""

import gc
import sys
import warnings

import typer

from dae.cli.audit import audit
from dae.cli.build import build, explain
from dae.cli.map import map_kernel
from dae.cli.run import run
from dae.cli.sweep import sweep
from dae.cli.synth import synth
from dae.cli.verify import verify
from dae.errors import CompileError, DaeError

app = typer.Typer(
    help="Compile plain Python kernels to decoupled access-execute Verilog.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (build, run, explain, verify, audit, synth, sweep):
    app.command()(command)
app.command("map")(map_kernel)


def main() -> None:
    gc.freeze()  # the modules live as long as the command, so collections need not walk them
    gc.set_threshold(50_000)  # passes make many small objects, and few cycles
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
