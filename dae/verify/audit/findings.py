"""What the audit reports."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["late", "edge", "drain", "needless queue", "deep", "shallow", "negative slack"]
Excuse = Literal["busy unit", "occupied register", "clock budget", "sunk", "target's limit"]


@dataclass(frozen=True)
class Finding:
    """It is excused only if every cycle or entry of it is. `inheritors` are the cells that are late only by this."""

    kind: Kind
    message: str
    cell: int | None = None
    excuses: tuple[Excuse, ...] = ()
    inheritors: tuple[int, ...] = ()
