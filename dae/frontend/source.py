"""Finds a function's syntax tree, and turns its nodes into spans."""

import ast
import linecache
import sys
import warnings
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType, FunctionType

from dae.errors import CompileError, Span

Definition = ast.FunctionDef | ast.Lambda
Located = ast.expr | ast.stmt | ast.arg | ast.keyword


@dataclass(frozen=True, eq=False)
class Source:
    file: str
    lines: list[str]

    def span(self, node: Located) -> Span:
        """A node's first line. For a compound statement, only its header."""
        last: Located = node
        if isinstance(node, ast.If | ast.While | ast.For):
            last = node.iter if isinstance(node, ast.For) else node.test
        text = self.lines[node.lineno - 1].rstrip()
        encoded = text.encode()  # the parser counts columns in UTF-8 bytes
        end = last.end_col_offset if last.end_lineno == node.lineno else len(encoded)
        return Span(self.file, node.lineno, len(encoded[: node.col_offset].decode()), len(encoded[:end].decode()), text)


def find_definition(function: FunctionType) -> tuple[Source, Definition]:
    """The tree is shared between callers, so copy it before changing it."""
    code = function.__code__
    linecache.checkcache(code.co_filename)
    lines = linecache.getlines(code.co_filename, function.__globals__)
    if not lines:
        raise CompileError(
            f"the source of `{code.co_name}` cannot be found",
            help="define it in a file or a notebook cell, not with `exec` or at the bare `python` prompt",
        )
    source = Source(code.co_filename, lines)
    found = _definitions("".join(lines)).get((code.co_name, code.co_firstlineno), [])
    if len(found) > 1:
        found = [node for node in found if isinstance(node, ast.Lambda) and _holds(node.body, code)]
    if not found or set(parameter_names(found[-1])) - set(code.co_varnames):
        raise CompileError(
            f"`{code.co_name}` is no longer at {code.co_filename}:{code.co_firstlineno}",
            help="the file has changed since it was imported: import it again",
        )
    node = found[-1]
    if isinstance(node, ast.AsyncFunctionDef):
        raise CompileError("an `async` function cannot become hardware", source.span(node), "write a plain `def`")
    return source, node


def is_library(function: FunctionType) -> bool:
    """Goes by the file too, since a user's module may share its name with a standard one."""
    package = (function.__module__ or "").partition(".")[0]
    standard = package in sys.stdlib_module_names and function.__code__.co_filename.startswith(
        (sys.base_prefix, "<fro")
    )
    return standard or package == "numpy"


def parameter_names(node: Definition | ast.AsyncFunctionDef) -> list[str]:
    given = node.args
    return [arg.arg for arg in (*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg) if arg]


@lru_cache(maxsize=16)
def _definitions(text: str) -> dict[tuple[str, int], list[Definition | ast.AsyncFunctionDef]]:
    """A file's functions by name and first line, as their code objects give those."""
    try:
        with warnings.catch_warnings(action="ignore"):  # Python gave them when it first read the file
            tree = ast.parse(text)
    except SyntaxError:
        return {}
    found: dict[tuple[str, int], list[Definition | ast.AsyncFunctionDef]] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Lambda):
            found.setdefault(("<lambda>", node.lineno), []).append(node)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            first = node.decorator_list[0].lineno if node.decorator_list else node.lineno
            found.setdefault((node.name, first), []).append(node)
    return found


def _holds(body: ast.expr, code: CodeType) -> bool:
    """Tells apart lambdas that share a line."""
    start, end = (body.lineno, body.col_offset), (body.end_lineno or 0, body.end_col_offset or 0)
    places = [(line or 0, column or 0) for line, _, column, last in code.co_positions() if last]
    return any(start <= place < end for place in places) and all(place < end for place in places)
