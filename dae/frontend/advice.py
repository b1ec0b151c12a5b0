"""What to write instead of the things that people bring from ordinary Python, NumPy and Verilog."""

import math

from dae.frontend.values import Static, Value, View, describe

ZEROS = "use `zeros(shape, type)` from dae, as in `zeros(256, u32)`"
ONE_KIND = (
    "keep it to one kind: use -1 or a flag in place of None, and IntEnum in place of Enum; "
    "call `zeros` before a loop that keeps its array"
)
ATTRIBUTES = (
    "an array has `.shape`, `.size` and `.ndim`, and an integer `.bit_count()` and `.bit_length()`; "
    "write anything else as a loop, or with `sum`, `min`, `max`, `any` or `all`"
)

# By the name of a function or a method.
INSTEAD_OF = {
    "print": "remove it, or put it under a module constant that is False when you build",
    "pow": "multiply in a loop, or write `1 << n` for a power of two",
    "float": "scale to fixed point",
    "round": "add half the divisor before `//` or `>>`",
    "clip": "write `min(max(x, low), high)`",
    "bin": "use `x.bit_count()`, `x.bit_length()`, or shifts and masks",
    "product": "write nested loops",
    **dict.fromkeys(("zeros", "empty", "zeros_like"), ZEROS),
    **dict.fromkeys(("append", "pop", "popleft"), "nothing grows in hardware: keep a count beside a `zeros` array"),
    **dict.fromkeys(
        ("get", "add"), "there are no run-time dicts or sets: index a `zeros` array by the key, or its hash"
    ),
    **{name: f"write Python's own `{name}(...)`" for name in ("sum", "min", "max", "any", "all")},
    **{
        f"{kind}{bits}": f"wrap it with `{kind[0]}{bits}(x)` from dae"
        for kind in ("int", "uint")
        for bits in (8, 16, 32)
    },
}


def not_an_integer(value: Value) -> tuple[str, str]:
    """A refusal's message and its help."""
    message = f"expected an integer, not {describe(value)}"
    match value:
        case Static(float(number)):
            scale = "scale to fixed point, as in `x * 3 >> 2` for `x * 0.75`, or convert a constant with `int(...)`"
            advice = (
                "use the largest or smallest value of the type, such as `2**31 - 1`" if math.isinf(number) else scale
            )
            return f"{number!r} is a float, and a kernel computes only with integers", advice
        case Static(str(text) | bytes(text)) if len(text) == 1:
            return message, f"write `ord({text!r})`"
        case View():
            return message, "loop over it, and use one element at a time"
    return message, "use an integer here"
