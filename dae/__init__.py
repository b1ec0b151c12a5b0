"""A compiler from plain Python kernels to decoupled access-execute Verilog."""

import importlib
from typing import Any

_HOMES = {
    "dae.errors": "CompileError DaeError",
    "dae.target": "FabricTarget",
    "dae.ir.cells": "Const In Val",
    "dae.ir.body": "Arith Body Func HeapAlloc HeapRead HeapWrite Select is_heap_cell",
    "dae.frontend.types": "i8 u8 i16 u16 i32 u32 i64 zeros",
    "dae.schedule.decouple": "DaeSchedule coupled_critical_depth decouple_access eval_coupled eval_dae",
    "dae.schedule.for_target": "schedule_for_target",
    "dae.rtl.combinational": "emit_dae_verilog",
    "dae.rtl.sequenced": "emit_dae_stateful_verilog",
    "dae.rtl.body_benches": "emit_dae_testbench emit_dae_stateful_testbench",
    "dae.host.kernel": "kernel",
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names.split():
            return getattr(importlib.import_module(home), name)
    raise AttributeError(name)
