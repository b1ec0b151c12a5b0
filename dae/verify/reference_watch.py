"""Recompiles a function so that it reports the values whose high bits matter, and computes as it did before."""

import ast
from functools import lru_cache
from types import CodeType

from dae.frontend.source import Definition

WATCH, ADOPT = "<watch>", "<adopt>"  # globals that no user's name can hide
_HIGH_BITS_MATTER = (ast.RShift, ast.FloorDiv, ast.Mod)


@lru_cache(maxsize=256)
def watched_code(node: Definition, file: str) -> CodeType:
    """The function's code, in which every free name is a global."""
    copies: dict[int, ast.AST] = {}
    for part in reversed(list(ast.walk(node))):  # children first, with no recursion
        copies[id(part)] = _rewritten(_copy(part, copies))
    twin = copies[id(node)]
    assert isinstance(twin, Definition)
    twin.args.defaults, twin.args.kw_defaults = [], [None] * len(twin.args.kwonlyargs)
    statement = twin if isinstance(twin, ast.FunctionDef) else ast.copy_location(ast.Expr(twin), twin)
    module = compile(ast.Module([statement], []), file, "exec", dont_inherit=True, optimize=0)  # keeps `assert`
    return next(constant for constant in module.co_consts if isinstance(constant, CodeType))


def _copy(node: ast.AST, copies: dict[int, ast.AST]) -> ast.AST:
    def copied(held: object) -> object:
        return [copied(item) for item in held] if isinstance(held, list) else copies.get(id(held), held)

    return ast.copy_location(type(node)(**{name: copied(held) for name, held in ast.iter_fields(node)}), node)


def _through(function: str, node: ast.expr) -> ast.expr:
    name = ast.copy_location(ast.Name(function, ast.Load()), node)
    return ast.copy_location(ast.Call(name, [node], []), node)


def _watched(node: ast.expr) -> ast.expr:
    """Constants are the compiler's to judge, and a truth value is small."""
    if isinstance(node, ast.Tuple):
        node.elts = [_watched(item) for item in node.elts]
    skipped = ast.Constant | ast.Compare | ast.Slice | ast.Tuple | ast.Starred
    return node if isinstance(node, skipped) else _through(WATCH, node)


def _rewritten(node: ast.AST) -> ast.AST:
    match node:
        case ast.Compare():
            node.left, node.comparators = _watched(node.left), [_watched(each) for each in node.comparators]
        case ast.If() | ast.While() | ast.IfExp() | ast.Assert():
            node.test = _watched(node.test)
        case ast.BoolOp():
            node.values[:-1] = map(_watched, node.values[:-1])
        case ast.UnaryOp(op=ast.Not()):
            node.operand = _watched(node.operand)
        case ast.comprehension():
            node.ifs = [_watched(test) for test in node.ifs]
        case ast.BinOp() if isinstance(node.op, (*_HIGH_BITS_MATTER, ast.LShift)):
            node.left = node.left if isinstance(node.op, ast.LShift) else _watched(node.left)
            node.right = _watched(node.right)
        case ast.AugAssign() if isinstance(node.op, (*_HIGH_BITS_MATTER, ast.LShift)):
            node.value = _watched(node.value)
            if isinstance(node.target, ast.Name) and not isinstance(node.op, ast.LShift):
                old = _watched(ast.copy_location(ast.Name(node.target.id, ast.Load()), node.target))
                new = ast.copy_location(ast.BinOp(old, node.op, node.value), node)
                return ast.copy_location(ast.Assign([node.target], new), node)
        case ast.Subscript():
            node.slice = _watched(node.slice)
        case ast.Slice():
            node.lower, node.upper, node.step = (end and _watched(end) for end in (node.lower, node.upper, node.step))
        case ast.Attribute(attr="bit_count" | "bit_length"):
            node.value = _watched(node.value)
        case ast.Attribute(ctx=ast.Load()) | ast.Call():
            return _through(ADOPT, node)
        case ast.arg():
            node.annotation = None
        case ast.FunctionDef():
            node.returns, node.decorator_list = None, []
    return node
