"""The arguments that say how to compile: precision, tune and memory_limit."""

from typing import Any, NamedTuple

import numpy as np

from ._arguments import check_limit

_PRECISIONS = ("ieee", "tf32", "tf32x3")


class Settings(NamedTuple):
    """As the native module takes them."""

    precision: int = 0
    tune: bool = False
    memory_limit: int | None = None

    def within(self, limit: int) -> "Settings":
        given = self.memory_limit
        return self._replace(memory_limit=limit if given is None else min(given, limit))


DEFAULTS = Settings()


def parse_settings(precision: Any, tune: Any, memory_limit: Any) -> Settings:
    if precision not in _PRECISIONS:
        names = ", ".join(map(repr, _PRECISIONS))
        raise ValueError(f"precision is {precision!r}, but the valid names are {names}")
    if not isinstance(tune, int | np.bool_):
        raise TypeError(f"tune must be True or False, not {tune!r}")
    if memory_limit is not None:
        memory_limit = int(min(check_limit(memory_limit, "memory_limit"), 2**63))
    return Settings(_PRECISIONS.index(precision), bool(tune), memory_limit)
