"""The hardware that a design is built for."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class FabricTarget:
    agu: bool = True
    memory_latency: int = 64
    port_bits: int = 32
    multipliers: int = 16
    scratchpad_bytes: int = 16384
    clock_mhz: int = 125
    read_ahead: bool = True
    queue_depth: int | None = None
    loop_depth: int = 8
    heap_words: int = 65536
    operators: frozenset[str] | None = None
    axi_data_bits: int = 64
    axi_address_bits: int = 64
    axi_outstanding: int = 128
    axi_masters: str | tuple[tuple[str, ...], ...] = "shared"


def load_target(target: "FabricTarget | str | None") -> FabricTarget:
    return target if isinstance(target, FabricTarget) else FabricTarget()
