"""What kernels are written with: the integer types, and `zeros`."""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from dae.errors import CompileError
from dae.ir.integers import IntType

ELEMENT_TYPES = "i8, u8, i16, u16, i32, u32, i64"


def dtype_of(element: IntType) -> np.dtype[Any]:
    return np.dtype(f"{'int' if element.signed else 'uint'}{element.bits}")


@dataclass(frozen=True, repr=False)
class ScalarType:
    """`i32` annotates a scalar, `i32[4, :]` an array, and `i32(x)` wraps a value."""

    element: IntType

    def __repr__(self) -> str:
        return str(self.element)

    def __call__(self, value: SupportsIndex) -> int:
        return self.element.wrap(operator.index(value))

    def __getitem__(self, shape: object) -> ArrayType:
        return ArrayType(self.element, shape if isinstance(shape, tuple) else (shape,))

    __iter__ = None  # or Python would iterate for ever through `__getitem__`


@dataclass(frozen=True, repr=False)
class ArrayType:
    """The shape is as the user wrote it. It is checked with the signature, where an error can have a place."""

    element: IntType
    shape: tuple[object, ...]

    def __repr__(self) -> str:
        return f"{self.element}[{', '.join(':' if extent == slice(None) else str(extent) for extent in self.shape)}]"

    def __getitem__(self, more: object) -> NoReturn:
        meant = ArrayType(self.element, (*self.shape, more))
        raise CompileError("an array's extents go in one pair of brackets", help=f"write `{meant}`")


class KernelFunction:
    """What `@kernel` makes. Another kernel may call it, as the plain function that it holds."""

    function: Callable[..., Any]


i8 = ScalarType(IntType(8, signed=True))
u8 = ScalarType(IntType(8, signed=False))
i16 = ScalarType(IntType(16, signed=True))
u16 = ScalarType(IntType(16, signed=False))
i32 = ScalarType(IntType(32, signed=True))
u32 = ScalarType(IntType(32, signed=False))
i64 = ScalarType(IntType(64, signed=True))


def zeros(shape: int | tuple[int, ...], type: ScalarType) -> NDArray[Any]:
    """In a kernel, an on-chip array of constant shape that is cleared each time the line runs."""
    return np.zeros(shape, dtype_of(type.element))
