"""Verilator, for long runs. A bench is compiled once, and kept in the user's cache under the hash of its text."""

import hashlib
import json
import os
import shutil
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path

from dae.errors import DaeError
from dae.tools.run import run_tool

_BUILD_SECONDS = 1800
_OPTIONS = ("--cc", "--exe", "--prefix", "Vbench", "-O3", "--x-assign", "0", "--x-initial", "0")
_QUIET = ("-Wno-fatal", "-Wno-lint", "-Wno-style")  # benches are not held to the designs' lint rules
_COMPILER_OPTIONS = ("OPT_FAST=-O2", "OPT_GLOBAL=-O1")


def compile_bench(sources: Mapping[str, str], top: str, waves: bool = False) -> Path:
    """The program that turns the clock of `top`, whose only port is `clk`. `sources` is text by file name."""
    options = [*_OPTIONS, *_QUIET, *["--trace"] * waves]
    toolchain = [run_tool(["verilator", "--version"]), options, _COMPILER_OPTIONS]
    texts = {**sources, "main.cpp": (files("dae.fabric") / "bench" / "main.cpp").read_text(encoding="ascii")}
    cache = user_cache_path("dae-fabric") / "verilator"
    program, runtime = cache / f"bench-{_hash([toolchain, top, texts])}", cache / f"runtime-{_hash(toolchain)}"
    try:
        if not program.exists():
            runtime.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(prefix="dae-verilator-") as scratch:
                _build(Path(scratch), texts, [*options, "--top-module", top], runtime, program)
    except OSError as error:
        raise DaeError(f"cannot keep Verilator's build in {cache}: {error.strerror}") from None
    return program


def _build(scratch: Path, texts: Mapping[str, str], options: list[str], runtime: Path, program: Path) -> None:
    for name, text in texts.items():
        (scratch / name).write_text(text, encoding="utf-8")
    run_tool(["verilator", *options, *texts], cwd=scratch, timeout=_BUILD_SECONDS)
    objects = scratch / "obj_dir"
    for compiled in runtime.glob("*.o"):  # Verilator's own library takes longer to compile than most designs
        shutil.copy(compiled, objects)
    jobs = f"-j{min(os.cpu_count() or 1, 8)}"
    run_tool(["make", jobs, "-f", "Vbench.mk", *_COMPILER_OPTIONS], cwd=objects, timeout=_BUILD_SECONDS)
    for compiled in objects.glob("verilated*.o"):
        _publish(compiled, runtime / compiled.name)
    _publish(objects / "Vbench", program)


def _publish(built: Path, kept: Path) -> None:
    """By a rename, so that another process never finds half of it."""
    with TemporaryDirectory(dir=kept.parent) as aside:
        os.replace(shutil.copy(built, aside), kept)


def _hash(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]
