"""Evaluates expressions: constants as Python does, and tensors with the builder."""

import ast
import builtins
import functools
import operator
import types
from collections.abc import Callable, Iterable
from typing import Any

from .. import language as tl
from .._jit import Jitted
from ..language._tensor import tensor
from . import regions
from .source import Place, Source
from .trace import Trace, is_ours


def _logical_not(x: Any) -> Any:
    return x.__not__() if isinstance(x, tensor) else not x


_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
    ast.Invert: operator.invert,
    ast.Not: _logical_not,
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.MatMult: operator.matmul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Is: operator.is_,
    ast.IsNot: operator.is_not,
    ast.In: lambda item, items: item in items,
    ast.NotIn: lambda item, items: item not in items,
}


def _extreme(of_constants: Any, of_tensors: Any) -> Callable[..., Any]:
    def apply(*items: Any, **options: Any) -> Any:
        if len(items) == 1:
            items = tuple(items[0])
        if not any(isinstance(item, tensor) for item in items):
            return of_constants(items, **options)
        return functools.reduce(functools.partial(of_tensors, **options), items)

    return apply


_BUILTINS = {
    "min": _extreme(min, tl.minimum),
    "max": _extreme(max, tl.maximum),
    "print": tl.device_print,
    "range": tl.range,
}


def _connect(items: Iterable[Any], is_and: bool) -> Any:
    """A constant that decides the result ends the evaluation; tensors cannot."""
    tensors = []
    for item in items:
        if isinstance(item, tensor):
            tensors.append(item)
        elif bool(item) != is_and:
            return item
    connective = tensor.logical_and if is_and else tensor.logical_or
    return functools.reduce(connective, tensors) if tensors else item


class Evaluator:
    """One call of a function. A method for a kind of node has that kind's name."""

    def __init__(self, trace: Trace, source: Source, scope: dict[str, Any]) -> None:
        self.trace, self.source, self.scope = trace, source, scope

    def move_to(self, node: ast.expr | ast.stmt) -> None:
        self.trace.move_to(Place(self.source, node))

    def visit(self, node: ast.expr | ast.stmt) -> Any:
        """Afterwards the trace is back at the enclosing node, unless this raises."""
        enclosing = self.trace.places[-1]
        self.move_to(node)
        visitor = getattr(self, f"visit_{type(node).__name__}", None)
        if visitor is None:
            raise SyntaxError(f"a kernel cannot have Python's {type(node).__name__}")
        result = visitor(node)
        self.trace.move_to(enclosing)
        return result

    def visit_all(self, nodes: Iterable[ast.expr]) -> list[Any]:
        values: list[Any] = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                values += self.visit(node.value)
            else:
                values.append(self.visit(node))
        return values

    def visit_optional(self, node: ast.expr | None) -> Any:
        return None if node is None else self.visit(node)

    def bind(self, target: ast.expr, value: Any, convert: Any = None) -> None:
        if isinstance(target, ast.Name):
            self.scope[target.id] = convert(value) if convert else value
        elif isinstance(target, ast.Tuple | ast.List):
            if len(items := list(value)) != len(target.elts):
                raise ValueError(
                    f"expected {len(target.elts)} values to unpack, got {len(items)}"
                )
            for element, item in zip(target.elts, items, strict=True):
                self.bind(element, item, convert)
        else:
            raise SyntaxError("values are immutable, so only names can be assigned")

    def visit_Constant(self, node: ast.Constant) -> Any:
        return node.value

    def visit_Name(self, node: ast.Name) -> Any:
        name, function = node.id, self.source.function
        code = function.__code__
        if name in self.scope:
            return self.scope[name]
        if name in code.co_freevars and function.__closure__:
            cell = function.__closure__[code.co_freevars.index(name)]
            return self.trace.read(cell, "cell_contents")
        if name in code.co_varnames + code.co_cellvars:
            raise NameError(
                f"'{name}' has no value here; one that a run-time loop or only one "
                "branch gives it ends there"
            )
        if name in function.__globals__:
            return self.trace.read(function.__globals__, name)
        if not hasattr(builtins, name):
            raise NameError(f"'{name}' is not defined")
        return _BUILTINS.get(name) or getattr(builtins, name)

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        owner = self.visit(node.value)
        # In Triton, a constant is wrapped in an object with this attribute.
        if node.attr == "value" and not hasattr(owner, "value"):
            return owner
        return self.trace.attribute(owner, node.attr)

    def visit_Tuple(self, node: ast.Tuple) -> Any:
        return tuple(self.visit_all(node.elts))

    def visit_List(self, node: ast.List) -> Any:
        return self.visit_all(node.elts)

    def visit_ListComp(self, node: ast.ListComp) -> Any:
        clause, *others = node.generators
        if others:
            raise SyntaxError("a kernel's comprehension can have only one 'for'")
        inner, items = Evaluator(self.trace, self.source, dict(self.scope)), []
        for item in self.visit(clause.iter):
            inner.bind(clause.target, item)
            if all(map(inner.visit, clause.ifs)):
                items.append(inner.visit(node.elt))
        return items

    def visit_JoinedStr(self, node: ast.JoinedStr) -> Any:
        return "".join(self.visit_all(node.values))

    def visit_FormattedValue(self, node: ast.FormattedValue) -> Any:
        conversion = "" if node.conversion < 0 else f"!{chr(node.conversion)}"
        specification = self.visit_optional(node.format_spec) or ""
        if isinstance(value := self.visit(node.value), tensor):
            raise TypeError("an f-string takes constants; to print x, pass it apart")
        return f"{{{conversion}:{specification}}}".format(value)

    def visit_Slice(self, node: ast.Slice) -> Any:
        return slice(*map(self.visit_optional, (node.lower, node.upper, node.step)))

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        return self.visit(node.value)[self.visit(node.slice)]

    def operate(self, op: ast.AST, *operands: ast.expr) -> Any:
        return _OPERATORS[type(op)](*map(self.visit, operands))

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Any:
        return self.operate(node.op, node.operand)

    def visit_BinOp(self, node: ast.BinOp) -> Any:
        return self.operate(node.op, node.left, node.right)

    def visit_Compare(self, node: ast.Compare) -> Any:
        values = self.visit_all([node.left, *node.comparators])
        comparisons = (_OPERATORS[type(op)] for op in node.ops)
        return _connect(map(operator.call, comparisons, values, values[1:]), True)

    def visit_BoolOp(self, node: ast.BoolOp) -> Any:
        return _connect(map(self.visit, node.values), isinstance(node.op, ast.And))

    def visit_IfExp(self, node: ast.IfExp) -> Any:
        condition = self.visit(node.test)
        if not isinstance(condition, tensor):
            return self.visit(node.body if condition else node.orelse)
        return regions.choose(
            condition, lambda: self.visit(node.body), lambda: self.visit(node.orelse)
        )

    def visit_Call(self, node: ast.Call) -> Any:
        function, arguments = self.visit(node.func), self.visit_all(node.args)
        keywords: dict[str, Any] = {}
        for keyword in node.keywords:
            value = self.visit(keyword.value)
            keywords |= {keyword.arg: value} if keyword.arg else value
        if isinstance(function, Jitted):
            raise TypeError("a kernel's helper needs @tensorc.kernel, not @tensorc.jit")
        # What such a function reads is not watched for changes.
        is_python = isinstance(function, types.FunctionType | types.MethodType)
        if is_python and not is_ours(function):
            raise TypeError(f"to call {function.__name__}, make it a @tensorc.kernel")
        return function(*arguments, **keywords)
