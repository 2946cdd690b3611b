"""Takes Python's values, tuples included, into and out of the builder's regions."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ..language._tensor import builder, call, is_number, tensor, to_tensor

Scope = dict[str, Any]


def _is_data(value: object) -> bool:
    return isinstance(value, tensor) or is_number(value)


def _are_alike_sequences(first: object, second: Any) -> bool:
    is_sequence = isinstance(first, tuple | list) and isinstance(second, tuple | list)
    return is_sequence and len(first) == len(second)  # type: ignore[arg-type]


def _is_same(first: object, second: object) -> bool:
    if isinstance(first, tensor) or type(first) is not type(second):
        return first is second
    # Unlike equality, this tells the two zeros apart.
    return repr(first) == repr(second) if is_number(first) else first == second


def rebuild(like: Any, items: Iterable[Any]) -> Any:
    """A list, a tuple or a named tuple, as `like` is."""
    return getattr(like, "_make", type(like))(items)


class Join:
    """The places where two versions of some values differ, which a region yields.

    For `(x, 1, None)` and `(y, 1, None)` there is one, with `x` and `y`. The function
    that `add` returns makes `(z, 1, None)` of the region's result `z`.
    """

    def __init__(self, keeps_equal: bool) -> None:
        self._keeps_equal = keeps_equal
        self.names: list[str] = []
        self.firsts: list[tensor] = []
        self.seconds: list[tensor] = []

    def add(self, name: str, first: Any, second: Any) -> Callable[[Iterator[Any]], Any]:
        if _are_alike_sequences(first, second):
            parts = [
                self.add(f"{name}[{index}]", *pair)
                for index, pair in enumerate(zip(first, second, strict=True))
            ]
            return lambda results: rebuild(first, [part(results) for part in parts])
        is_data = _is_data(first) and _is_data(second)
        if (self._keeps_equal or not is_data) and _is_same(first, second):
            return lambda results: first
        if not is_data:
            raise TypeError(
                f"'{name}' would be {first!r} or {second!r}, but only numbers and "
                "tensors can depend on a run-time condition"
            )
        self.names.append(name)
        self.firsts.append(to_tensor(first))
        self.seconds.append(to_tensor(second))
        return next


def branch(
    condition: tensor, if_true: Callable[[], Scope], if_false: Callable[[], Scope]
) -> Scope:
    """The names that both branches give, with the values of the one that runs."""
    call(builder().begin_if, condition)
    first = if_true()
    call(builder().begin_else)
    second = if_false()
    join = Join(keeps_equal=True)
    makers = {it: join.add(it, first[it], second[it]) for it in first if it in second}
    results = iter(call(builder().end_if, join.firsts, join.seconds, join.names))
    return {name: make(results) for name, make in makers.items()}


def choose(
    condition: tensor, if_true: Callable[[], Any], if_false: Callable[[], Any]
) -> Any:
    name = "the result"
    return branch(condition, lambda: {name: if_true()}, lambda: {name: if_false()})[
        name
    ]


class Carried:
    """The variables that a loop assigns, of those that it finds defined."""

    def __init__(self, scope: Scope, assigned: set[str]) -> None:
        self._before, self._join = scope, Join(keeps_equal=False)
        self._makers = {
            name: self._join.add(name, value, value)
            for name, value in scope.items()
            if name in assigned
        }
        self.initial = self._join.firsts

    def scope_with(self, values: Iterable[tensor]) -> Scope:
        rest = iter(values)
        return self._before | {name: make(rest) for name, make in self._makers.items()}

    def end(self, scope: Scope) -> Scope:
        """Ends the loop's body, whose scope this is, and gives the scope after it."""
        join = Join(keeps_equal=False)
        for name in self._makers:
            join.add(name, self._before[name], scope[name])
        return self.scope_with(call(builder().end, join.seconds, join.names))
