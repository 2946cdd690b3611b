"""Nested tuples, lists and dictionaries, as flat lists of their leaves."""

from collections.abc import Callable, Iterable
from typing import Any


def map_leaves(function: Callable[[Any], Any], tree: Any) -> Any:
    """None is an empty tree, and a dictionary goes by its sorted keys, as in JAX."""
    if isinstance(tree, dict):
        mapped = {key: map_leaves(function, tree[key]) for key in sorted(tree)}
        return {key: mapped[key] for key in tree}
    if isinstance(tree, tuple | list):
        items = [map_leaves(function, item) for item in tree]
        return getattr(tree, "_make", type(tree))(items)
    return None if tree is None else function(tree)


def leaves_of(tree: Any) -> list[Any]:
    leaves: list[Any] = []
    map_leaves(leaves.append, tree)
    return leaves


def with_leaves(tree: Any, leaves: Iterable[Any]) -> Any:
    rest = iter(leaves)
    return map_leaves(lambda _: next(rest), tree)


def leaves_like(model: Any, tree: Any, name: str) -> list[Any]:
    """The leaves of `tree`, which must be nested as `model` is."""
    expected, actual = (map_leaves(lambda _: "*", each) for each in (model, tree))
    if expected != actual:
        raise TypeError(f"{name} must be nested as {expected}, not as {actual}")
    return leaves_of(tree)
