"""A sweep's results, each kept under a hash of everything that decides it."""

import hashlib
import json
import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from dae.errors import DaeError
from dae.host.comparison import PythonRun
from dae.target import FabricTarget
from dae.tools import yosys
from dae.tools.run import run_tool

FORMAT = 1

Record = dict[str, Any]


def digest(*parts: object) -> str:
    """Of JSON's values, and of sets of them."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=sorted).encode()).hexdigest()


@cache
def toolchain() -> str:
    """Stands for the compiler's own source and for Yosys's release."""
    release = run_tool([yosys.TOOL, "-V"]).split()[:2]
    return digest(release, *(list(_sources(Path(str(files(package))))) for package in ("dae", "dae.fabric")))


def _sources(root: Path) -> Iterator[tuple[str, str]]:
    for path in sorted(root.rglob("*")):
        name = path.relative_to(root)
        # An installation puts these two under `dae`, and a checkout does not.
        if path.suffix in (".py", ".v", ".cpp") and name.parts[0] not in ("examples", "fabric"):
            yield name.as_posix(), hashlib.sha256(path.read_bytes()).hexdigest()


def run_digest(python: PythonRun) -> str:
    """The IR holds the kernel with its helpers and constants. Its names and lines are in the Verilog, so they count."""
    origins = [repr((cell.name, cell.span)) for cell in python.program.cells]
    data = {
        name: [np.shape(value), hashlib.sha256(np.asarray(value).tobytes()).hexdigest()]
        for name, value in python.arguments.items()
    }
    return digest(repr(python.program), origins, data)


def point_key(tools: str, run: str, target: FabricTarget) -> str:
    return digest(tools, run, asdict(target))


@dataclass(frozen=True)
class Cache:
    folder: Path

    def get(self, key: str) -> Record | None:
        """A file that is damaged, or of another format, counts as missing."""
        try:
            kept = json.loads((self.folder / f"{key}.json").read_bytes())
        except (OSError, ValueError):
            return None
        match kept:
            case {"format": version, "record": dict(record)} if version == FORMAT:
                return record
        return None

    def put(self, key: str, record: Record) -> None:
        """By a rename, so that an interruption leaves no half of it."""
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(dir=self.folder) as aside:
                Path(aside, key).write_bytes(json.dumps({"format": FORMAT, "record": record}).encode())
                os.replace(Path(aside, key), self.folder / f"{key}.json")
        except OSError as error:
            raise DaeError(f"cannot keep results in {self.folder}: {error.strerror}") from None
