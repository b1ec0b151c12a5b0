"""`sum`, `min`, `max`, `any`, `all` and `in`."""

import operator
from collections.abc import Callable
from functools import reduce

from dae.frontend import arithmetic, views
from dae.frontend.constants import fold
from dae.frontend.context import Context
from dae.frontend.iteration import each, unpack
from dae.frontend.values import NONE, Range, Static, Value, View, constant, is_constant
from dae.ir.cells import FALSE, TRUE, Const, Operand
from dae.ir.integers import ANY

_LONGEST_SPELLED_OUT = 64


def total(context: Context, iterable: Value, /, start: Value = FALSE) -> Value:
    if isinstance(iterable, tuple):
        return reduce(lambda a, b: context.op("add", a, b), map(context.integer, iterable), context.integer(start))
    so_far = (object(), "<sum>")
    context.flow.set(so_far, context.integer(start))

    def add(item: Value) -> None:
        context.flow.set(so_far, context.op("add", context.integer(context.read(so_far)), context.integer(item)))

    each(context, iterable, add, [so_far])
    result = context.read(so_far)
    context.flow.forget(so_far[0])
    return result


def extreme(name: str, context: Context, /, *args: Value, default: Value | None = None, key: Value = NONE) -> Value:
    """`name` is "min" or "max"."""
    if not args or (len(args) > 1 and default is not None):
        raise context.refusal(f"these are not arguments that `{name}` takes", "give one iterable, or several integers")
    items = args if len(args) > 1 else args[0]
    if isinstance(items, tuple) and items and key == NONE:
        return reduce(lambda a, b: context.op(name, a, b), (arithmetic.word(context, item) for item in items))
    best, seen = _search(context, name, items, key)
    if default is not None:
        return context.op("mux", seen, best, context.integer(default))
    context.check(seen, ValueError, f"{name}() of an empty sequence")
    return best


def _search(context: Context, name: str, items: Value, key: Value) -> tuple[Operand, Operand]:
    """The best item, and whether there was one. Starting from the worst possible score keeps the recurrence short."""
    flow, op, hindsight, place, owner = context.flow, context.op, context.hindsight, context.place, object()
    record, holder, seen = (owner, f"<{name}>"), (owner, "<best>"), (owner, "<seen>")
    scores = hindsight.ranges.get(place, ANY)
    flow.set(record, Const(scores.high if name == "min" else scores.low))
    flow.set(holder, FALSE)
    flow.set(seen, FALSE)

    def held(variable: tuple[object, str]) -> Operand:
        return context.integer(context.read(variable))

    def consider(item: Value) -> None:
        score = context.integer(item if key == NONE else context.call(key, [item], {}))
        found = context.builder.range(score)
        wider = found.join(hindsight.ranges.get(place, found))
        hindsight.ranges[place] = wider
        hindsight.grew |= wider != scores
        if key != NONE:
            better = op("lt" if name == "min" else "gt", score, held(record))
            takes = context.builder.any_of(op("eq", held(seen), FALSE), better)
            flow.set(holder, op("mux", takes, context.integer(item), held(holder)))
        flow.set(record, op(name, held(record), score))
        flow.set(seen, TRUE)

    each(context, items, consider, [record, holder, seen])
    best = held(record if key == NONE else holder)
    some = (
        op("gt", views.length(context, items), FALSE) if isinstance(items, View) else context.builder.truth(held(seen))
    )
    flow.forget(owner)
    return best, some


def exists(context: Context, items: Value, holds: Callable[[Value], Operand]) -> Operand:
    """Stops at the first item that `holds`, as Python does."""
    if isinstance(items, tuple):
        return context.builder.any_of(*map(holds, items))
    flow, found = context.flow, (object(), "<found>")
    with flow.label() as done:

        def look(item: Value) -> None:
            truth = holds(item)
            flow.set(found, TRUE)
            flow.jump_if(truth, done)
            flow.forget(found[0])

        each(context, items, look, [])
        flow.set(found, FALSE)
    result = context.integer(context.read(found))
    flow.forget(found[0])
    return result


def any_true(context: Context, iterable: Value, /) -> Value:
    return exists(context, iterable, lambda item: arithmetic.truth(context, item))


def all_true(context: Context, iterable: Value, /) -> Value:
    negate = context.builder.negate
    return negate(exists(context, iterable, lambda item: negate(arithmetic.truth(context, item))))


def contains(context: Context, items: Value, wanted: Value) -> Operand:
    op = context.op
    if is_constant(items) and is_constant(wanted):
        if isinstance(numbers := constant(items), range) and isinstance(wanted, Const):  # quick at any length
            return TRUE if wanted.c in numbers else FALSE
        return arithmetic.truth(context, fold(context, operator.contains, items, wanted))
    number = arithmetic.word(context, wanted)
    if isinstance(items, Range) and items.step == TRUE:
        return context.builder.all_of(op("le", items.start, number), op("lt", number, items.stop))
    if isinstance(items, Static):
        things = constant(items)
        if isinstance(things, bytes | bytearray):
            context.check(op("ult", number, Const(256)), ValueError, "byte must be in range(0, 256)")
        spelled = tuple(unpack(context, items))
        items = spelled if len(spelled) <= _LONGEST_SPELLED_OUT else views.indexable(context, spelled)
    return exists(context, items, lambda item: op("eq", number, arithmetic.word(context, item)))
