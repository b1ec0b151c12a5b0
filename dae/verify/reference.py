"""Runs a kernel's own Python, with the meaning that the hardware must match.

This is the oracle, so it shares nothing with the operator table or with the lowering.
"""

import builtins
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from dae.errors import CompileError
from dae.frontend.source import find_definition, is_library
from dae.frontend.types import KernelFunction, zeros
from dae.ir.integers import IntType
from dae.verify.reference_array import IntArray, low_bits
from dae.verify.reference_watch import ADOPT, WATCH, watched_code

_LIMIT = 1 << 63


class WideValueWarning(RuntimeWarning):
    """A value past 64 bits was used where its high bits matter, so the hardware may give another answer."""


def run_reference(function: FunctionType, arguments: Mapping[str, Any], results: Sequence[IntType]) -> tuple[int, ...]:
    """Updates the arrays in place, and gives the results wrapped to their types. `arguments` are in order."""
    run = _Run(function)
    given = {name: IntArray(value) if isinstance(value, np.ndarray) else value for name, value in arguments.items()}
    names, positional = list(given), function.__code__.co_argcount
    returned = run.rebuilt(function)(
        *(given[n] for n in names[:positional]), **{n: given[n] for n in names[positional:]}
    )
    values = () if returned is None else (returned,) if isinstance(returned, int) else returned
    return tuple(
        bool(run.watch(value)) if kind.bits == 1 else low_bits(value, kind.bits, kind.signed)
        for value, kind in zip(values, results, strict=True)
    )


class _Run:
    """One call. It gives the user's functions their own view of the names that they use."""

    def __init__(self, kernel: FunctionType) -> None:
        self._kernel = kernel
        self._warned: set[tuple[str, int]] = set()
        self._adopted: dict[int, tuple[object, object]] = {}  # holds each original, so that its id is not reused
        for plain in (abs, bool, divmod):
            self._adopted[id(plain)] = plain, self._watching_arguments(plain)
        for reduction in (min, max, any, all):
            self._adopted[id(reduction)] = reduction, self._watching_items(reduction)
        self._adopted[id(range)] = range, self._range
        self._adopted[id(zeros)] = zeros, zeros

    def watch(self, value: Any) -> Any:
        if type(value) is int and not -_LIMIT <= value < _LIMIT:
            self._warn(value)
        return value

    def _warn(self, value: int) -> None:
        frame: Any = sys._getframe()
        while frame and WATCH not in frame.f_globals:
            frame = frame.f_back
        code = frame.f_code if frame else self._kernel.__code__
        place = code.co_filename, frame.f_lineno if frame else code.co_firstlineno
        if place not in self._warned:
            self._warned.add(place)
            message = (
                f"a value of {max(value, ~value).bit_length() + 1} bits is used where its high bits matter, and the "
                "hardware keeps only 64: wrap it first, with i64(...) or a mask"
            )
            warnings.warn_explicit(message, WideValueWarning, *place)

    def adopt(self, thing: Any) -> Any:
        """Something from outside a kernel, as the kernel sees it."""
        if type(thing) is int:
            return thing
        if id(thing) in self._adopted:
            return self._adopted[id(thing)][1]
        if isinstance(thing, np.generic | np.ndarray):
            return IntArray(thing) if isinstance(thing, np.ndarray) and thing.ndim else thing.item()
        if isinstance(thing, KernelFunction):
            return self.adopt(thing.function)
        if type(thing) is tuple and len(thing) <= 4:  # such as a shape, which is not worth keeping
            return tuple(map(self.adopt, thing))
        if isinstance(thing, FunctionType) and WATCH not in thing.__globals__ and not is_library(thing):
            self._adopted[id(thing)] = thing, self._on_demand(thing)
        elif isinstance(thing, list | tuple | dict):
            self._adopted[id(thing)] = thing, thing  # in case it holds itself
            self._adopted[id(thing)] = thing, self._contents(thing)
        else:
            return thing
        return self._adopted[id(thing)][1]

    def _contents(self, things: Any) -> Any:
        if isinstance(things, dict):
            return {key: self.adopt(value) for key, value in things.items()} if type(things) is dict else things
        items = map(self.adopt, things)
        return (
            things._make(items) if hasattr(things, "_make") else list(items) if type(things) is list else tuple(items)
        )

    def _on_demand(self, function: FunctionType) -> Callable[..., Any]:
        made: list[FunctionType] = []

        def helper(*args: Any, **kwargs: Any) -> Any:
            if not made:
                made.append(function)  # a function with no source can still run, though unwatched
                with suppress(CompileError):
                    made[0] = self.rebuilt(function)
            return made[0](*args, **kwargs)

        self._adopted[id(helper)] = helper, helper
        return helper

    def rebuilt(self, function: FunctionType) -> FunctionType:
        source, node = find_definition(function)
        code = watched_code(node, source.file)
        outer = vars(builtins) | function.__globals__
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):  # not set yet
                outer[name] = cell.cell_contents
        names = {name: self.adopt(outer[name]) for name in _global_names(code) if name in outer}
        names |= {WATCH: self.watch, ADOPT: self.adopt, "__builtins__": builtins}
        twin = FunctionType(code, names, function.__name__, self.adopt(function.__defaults__))
        twin.__kwdefaults__ = self.adopt(function.__kwdefaults__)
        return twin

    def _watching_arguments(self, function: Callable[..., Any]) -> Callable[..., Any]:
        return lambda *args: function(*map(self.watch, args))

    def _watching_items(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def watching(*args: Any, **options: Any) -> Any:
            items = args[0] if len(args) == 1 else args
            if key := options.pop("key", None):
                return function(items, key=lambda item: self.watch(key(item)), **options)
            return function(map(self.watch, items), **options)

        return watching

    def _range(self, *args: int) -> range:
        made = range(*map(self.watch, args))
        for distance in (made.stop - made.start, made.start - made.stop):
            self.watch(distance + abs(made.step) - 1)
        if abs(made.step) > 1:
            self.watch(made.stop + made.step)
        return made


def _global_names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _global_names(constant)
