"""Proofs of the tiles by Yosys, for small parameters. Each also has to fail on a planted fault."""

from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import pytest

from dae.tools.run import run_tool


class Proof(NamedTuple):
    harness: str
    tiles: tuple[str, ...]
    depth: int | None  # the cycles from reset that it covers, or None for all of them, by induction
    fault: tuple[str, str, str]  # a tile, some of its text, and what replaces that


FIFO, CREDITS = ("fifo", "pointer"), ("credits", "semaphore")
QUEUE = ("queue", *FIFO, *CREDITS)
PROOFS = [
    Proof("credits", CREDITS, None, ("semaphore", "ONE_LESS = PERMITS - 1", "ONE_LESS = PERMITS")),
    Proof("port", ("port", *FIFO), None, ("port", "if (free) request <= chosen;", "request <= chosen;")),
    Proof("queue", QUEUE, 16, ("queue", "if (head_free) out_data <=", "out_data <=")),
    pytest.param(
        Proof(
            "hazard",
            ("hazard", "last_writer", *QUEUE),
            18,
            ("last_writer", "entry_counts && entry_stores &&", "entry_counts &&"),
        ),
        marks=pytest.mark.slow_proof,
        id="hazard",
    ),
]
each_proof = pytest.mark.parametrize("proof", PROOFS, ids=lambda proof: proof.harness)


def prove(proof, folder, fault=None):
    sources = {tile: (files("dae.fabric") / "tiles" / f"tile_{tile}.v").read_text() for tile in proof.tiles}
    if fault:
        tile, old, new = fault
        assert old in sources[tile]
        sources[tile] = sources[tile].replace(old, new)
    (folder / "tiles.v").write_text("\n".join(sources.values()))
    (folder / "proof.v").write_text(Path(__file__).with_name(f"{proof.harness}.v").read_text())
    steps = f"-tempinduct-baseonly -maxsteps {proof.depth}" if proof.depth else "-tempinduct -maxsteps 20"
    script = [
        "read_verilog tiles.v; read_verilog -sv -formal proof.v",
        "hierarchy -top proof; proc; flatten; memory -nordff; opt -keepdc -fast; dffunmap",
        f"sat {steps} -prove-asserts",
    ]
    return run_tool(["yosys", "-p", "; ".join(script)], folder, timeout=1800)


@each_proof
def test_a_tile_keeps_its_promise(proof, tmp_path):
    log = prove(proof, tmp_path)
    assert (f"proved base case for {proof.depth} steps: SUCCESS!" if proof.depth else "Induction step proven") in log


@each_proof
def test_a_proof_fails_on_a_planted_fault(proof, tmp_path):
    assert "model found for base case: FAIL!" in prove(proof, tmp_path, proof.fault)
