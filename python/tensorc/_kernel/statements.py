"""Runs a function's statements, and so adds them to the kernel being built.

The builder's regions have no exits. A run-time `if` that may return therefore takes
all that follows it into its branches:

    if done:                if done:
        return a                result = a
    x += 1          ==>     else:
    return x                    x += 1
                                result = x
"""

import ast
import functools
from collections import deque
from collections.abc import Callable, Iterable
from typing import Any

from .. import language as tl
from ..language._tensor import call, is_number, tensor, to_tensor, to_tensors
from . import regions
from .expressions import Evaluator
from .regions import Carried, Scope
from .source import Place, Source
from .trace import Trace

# A statement, or the binding of an unrolled loop's variable.
Step = ast.stmt | Callable[[], None]
_HINTS = "multiple_of", "max_contiguous", "max_constancy"


def _is_constexpr(annotation: ast.expr) -> bool:
    return "constexpr" in ast.unparse(annotation)


def _assigned(body: list[ast.stmt]) -> set[str]:
    """The names that may get new run-time values."""
    names, constants = set(), {"_"}
    for node in (node for statement in body for node in ast.walk(statement)):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, ast.AnnAssign) and _is_constexpr(node.annotation):
            constants.add(ast.unparse(node.target))
    return names - constants


def _as_variable(value: Any) -> Any:
    return to_tensor(value) if is_number(value) else value


class Frame(Evaluator):
    def __init__(self, trace: Trace, source: Source, scope: Scope) -> None:
        super().__init__(trace, source, scope)
        self._steps: deque[Step] = deque()
        self._result: Any = None
        self._loops = 0

    def run(self, steps: Iterable[Step], scope: Scope) -> Any:
        """What the steps return. They leave their variables in `self.scope`."""
        outer, self._steps, self.scope = self._steps, deque(steps), dict(scope)
        while self._steps:
            step = self._steps.popleft()
            self.visit(step) if isinstance(step, ast.stmt) else step()
        result, self._result, self._steps = self._result, None, outer
        return result

    def _continue_with(self, steps: list[Any]) -> None:
        self._steps.extendleft(reversed(steps))

    def _return(self, result: Any) -> None:
        self._result = result
        self._steps.clear()

    def visit_Pass(self, node: ast.Pass) -> None:
        pass

    def visit_Expr(self, node: ast.Expr) -> None:
        value = self.visit(node.value)
        match node.value:
            # In Triton, these also mark their operand.
            case ast.Call(ast.Attribute(attr=name), [ast.Name() as x, *_]):
                if name in _HINTS and isinstance(self.scope.get(x.id), tensor):
                    self.bind(x, value)

    def visit_Assign(self, node: ast.Assign) -> None:
        value = self.visit(node.value)
        for target in node.targets:
            self.bind(target, value, _as_variable)

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        value = self.operate(node.op, node.target, node.value)
        self.bind(node.target, value, _as_variable)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> None:
        if node.value is not None:
            convert = None if _is_constexpr(node.annotation) else _as_variable
            self.bind(node.target, self.visit(node.value), convert)

    def visit_Assert(self, node: ast.Assert) -> None:
        condition = self.visit(node.test)
        message = self.visit(node.msg) if node.msg else ast.unparse(node.test)
        if isinstance(condition, tensor):
            tl.device_assert(condition, message)
        elif not condition:
            tl.device_assert(False, message)

    def visit_Return(self, node: ast.Return) -> None:
        if self._loops:
            raise SyntaxError("a run-time loop cannot have a 'return'")
        self._return(self.visit_optional(node.value))

    def visit_If(self, node: ast.If) -> None:
        condition, scope = self.visit(node.test), self.scope
        if not isinstance(condition, tensor):
            return self._continue_with(node.body if condition else node.orelse)
        branches = node.body, node.orelse
        if not self._loops and any(isinstance(n, ast.Return) for n in ast.walk(node)):
            rest = self._steps
            runs = (functools.partial(self.run, [*it, *rest], scope) for it in branches)
            return self._return(regions.choose(condition, *runs))

        def scope_after(body: list[ast.stmt]) -> Scope:
            self.run(body, scope)
            return {name: it for name, it in self.scope.items() if name != "_"}

        runs = (functools.partial(scope_after, it) for it in branches)
        self.scope = regions.branch(condition, *runs)

    def _finish_loop(
        self, node: ast.For | ast.While, carried: Carried, scope: Scope
    ) -> None:
        self._loops += 1
        self.run(node.body, scope)
        self._loops -= 1
        self.scope = carried.end(self.scope)
        self._continue_with(node.orelse)

    def visit_For(self, node: ast.For) -> None:
        items = self.visit(node.iter)
        if not isinstance(items, tl.range):
            steps: list[Step] = []
            for item in items:
                steps += functools.partial(self.bind, node.target, item), *node.body
            return self._continue_with(steps + node.orelse)
        if not isinstance(node.target, ast.Name):
            raise SyntaxError("the index of a run-time loop must be one name")
        carried = Carried(self.scope, _assigned(node.body) - {node.target.id})
        bounds = to_tensors((items.start, items.end, items.step))
        begin = self.trace.builder.begin_for
        index, *values = call(begin, *bounds, items.num_stages, carried.initial)
        scope = carried.scope_with(values) | {node.target.id: index}
        self._finish_loop(node, carried, scope)

    def visit_While(self, node: ast.While) -> None:
        carried, builder = Carried(self.scope, _assigned(node.body)), self.trace.builder
        self.scope = carried.scope_with(call(builder.begin_while, carried.initial))
        values = call(builder.begin_while_body, to_tensor(self.visit(node.test)))
        self._finish_loop(node, carried, carried.scope_with(values))


def inline(trace: Trace, source: Source, arguments: Scope) -> Any:
    """Adds one call of a function to the kernel, and gives its result."""
    trace.places.append(Place(source, source.definition))
    result = Frame(trace, source, arguments).run(source.definition.body, arguments)
    trace.places.pop()
    trace.move_to(trace.places[-1])
    return result
