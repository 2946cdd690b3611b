"""A function's text, places in it, and the errors that point there."""

import ast
import functools
import inspect
from collections.abc import Sequence
from types import FunctionType
from typing import Any, NamedTuple


class Source:
    """Read when the function is defined, since the file may change later."""

    def __init__(self, function: FunctionType) -> None:
        self.function, self.file = function, function.__code__.co_filename
        self.signature = inspect.signature(function)
        try:
            self.lines, self.first_line = inspect.getsourcelines(function.__code__)
        except OSError:
            raise TypeError(
                f"the source of {function.__name__} is not in {self.file}; "
                "define a kernel in a file or a notebook"
            ) from None

    @functools.cached_property
    def definition(self) -> ast.FunctionDef:
        """With the file's own lines and columns."""
        text = "".join(self.lines)
        nested = text[0].isspace()
        preamble = "\n" * (self.first_line - 1 - nested) + "if True:\n" * nested
        node: Any = ast.parse(preamble + text).body[0]
        definition: ast.FunctionDef = node.body[0] if nested else node
        return definition


class Place(NamedTuple):
    source: Source
    node: ast.expr | ast.stmt

    def __str__(self) -> str:
        return f"{self.source.file}:{self.node.lineno}:{self.node.col_offset + 1}"

    def excerpt(self) -> str:
        node = self.node
        line = self.source.lines[node.lineno - self.source.first_line].rstrip().encode()
        end = node.end_col_offset if node.end_lineno == node.lineno else None
        before = line[: node.col_offset].decode().lstrip()
        marks = "^" * len(line[node.col_offset : end].decode())
        return f"    {line.decode().lstrip()}\n    {' ' * len(before)}{marks}"


class CompilationError(TypeError, ValueError):
    """A mistake in a kernel's source, at the line `lineno` of the file `filename`."""

    filename: str
    lineno: int

    @classmethod
    def at(cls, places: Sequence[Place], cause: str) -> "CompilationError":
        """`places` are the calls that lead to the mistake, and then the mistake."""
        *calls, last = places
        lines = [f"{last}: {cause.removeprefix(f'{last}: ')}", last.excerpt()]
        # A recursion repeats its calls.
        for call in dict.fromkeys(reversed(calls)):
            lines += f"{call}: called from here", call.excerpt()
        error = cls("\n".join(lines))
        error.filename, error.lineno = last.source.file, last.node.lineno
        return error
