"""Arrays as a kernel sees them when it runs in Python."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray


def low_bits(value: int, bits: int, signed: bool) -> int:
    low = value % (1 << bits)
    return low - (1 << bits) if signed and low >> (bits - 1) else low


class IntArray:
    """A NumPy array whose elements read as Python ints, and wrap when they are stored."""

    __slots__ = ("_bits", "_data", "_is_flat", "_signed", "ndim", "shape", "size")

    def __init__(self, data: NDArray[Any]) -> None:
        self._data, self._is_flat = np.asarray(data), data.ndim == 1
        self._bits, self._signed = 8 * data.itemsize, data.dtype.kind == "i"
        self.shape, self.size, self.ndim = data.shape, data.size, data.ndim

    def __array__(self, dtype: np.dtype[Any] | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self._data, dtype, copy=copy)

    def __len__(self) -> int:
        return self.shape[0]  # type: ignore[no-any-return]

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, index: Any) -> Any:
        if self._is_flat and type(index) is int and -self.size <= index < self.size:
            return self._data.item(index)
        found = self._data[_plain(index)]
        return IntArray(found) if isinstance(found, np.ndarray) else found.item()

    def __setitem__(self, index: Any, value: Any) -> None:
        self._data[index if type(index) is int and index.bit_length() < 63 else _plain(index)] = self._wrapped(value)

    def _wrapped(self, value: Any) -> Any:
        if isinstance(value, int):
            return low_bits(value, self._bits, self._signed)
        if isinstance(value, IntArray):
            return value._data.astype(self._data.dtype)
        return [self._wrapped(item) for item in value]


def _plain(index: Any) -> Any:
    """NumPy would take a bool as a mask, and would not call a huge index out of range."""
    if isinstance(index, tuple):
        return tuple(map(_plain, index))
    return max(-1 << 62, min(1 << 62, int(index))) if isinstance(index, int) else index
