"""A compiler from plain Python kernels to decoupled access-execute Verilog."""

from dae.errors import CompileError, DaeError
from dae.frontend.types import i8, i16, i32, i64, u8, u16, u32, zeros
from dae.host.einsum import einsum
from dae.host.kernel import kernel
from dae.ir.body import Arith, Body, Func, HeapAlloc, HeapRead, HeapWrite, Select, is_heap_cell
from dae.ir.cells import Const, In, Val
from dae.rtl.body_benches import emit_dae_stateful_testbench, emit_dae_testbench
from dae.rtl.combinational import emit_dae_verilog
from dae.rtl.sequenced import emit_dae_stateful_verilog
from dae.schedule.decouple import DaeSchedule, coupled_critical_depth, decouple_access, eval_coupled, eval_dae
from dae.schedule.for_target import schedule_for_target
from dae.target import FabricTarget

__all__ = [
    "Arith", "Body", "CompileError", "Const", "DaeError", "DaeSchedule", "FabricTarget", "Func", "HeapAlloc",
    "HeapRead", "HeapWrite", "In", "Select", "Val", "coupled_critical_depth", "decouple_access", "einsum",
    "emit_dae_stateful_testbench", "emit_dae_stateful_verilog", "emit_dae_testbench", "emit_dae_verilog",
    "eval_coupled", "eval_dae", "i8", "i16", "i32", "i64", "is_heap_cell", "kernel", "schedule_for_target", "u8",
    "u16", "u32", "zeros",
]  # fmt: skip
