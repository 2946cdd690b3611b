"""Decorators that choose some of a kernel's arguments at each launch."""

import functools
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

from .. import _cuda
from .._libraries import owner_of
from .arguments import TensorDescriptor

Named = dict[str, Any]
# A candidate is launched in ever longer batches, until one takes this long.
_ENOUGH_SECONDS = 5e-3


@dataclass
class Config:
    """A candidate for `autotune`. `pre_hook` gets the arguments before each launch."""

    kwargs: Named
    num_warps: int = 4
    num_stages: int = 3
    num_ctas: int = 1
    pre_hook: Callable[[Named], object] | None = None

    def all_kwargs(self) -> Named:
        options = "num_warps", "num_stages", "num_ctas"
        return {name: getattr(self, name) for name in options} | self.kwargs


class Heuristics:
    def __init__(self, fn: Any, values: Mapping[str, Callable[[Named], Any]]) -> None:
        self.fn, self.arg_names, self._values = fn, fn.arg_names, values

    def __getitem__(self, grid: object) -> Callable[..., None]:
        return functools.partial(self._launch, grid)

    def _launch(self, grid: object, /, *arguments: Any, **keywords: Any) -> None:
        named = dict(zip(self.arg_names, arguments, strict=False))
        for name, compute in self._values.items():
            keywords[name] = compute(named | keywords)
        self.fn[grid](*arguments, **keywords)


def _arrays(named: Named) -> list[Any]:
    values = (it.base if type(it) is TensorDescriptor else it for it in named.values())
    return [value for value in values if hasattr(value, "__dlpack__")]


def _gpu_of(arrays: list[Any]) -> int | None:
    gpus = (library.gpu_of(it) for it in arrays if (library := owner_of(it)))
    return next((gpu for gpu in gpus if gpu is not None), None)


def _batch_seconds(launch: Callable[[], None], count: int, gpu: int | None) -> float:
    start = time.perf_counter()
    with nullcontext() if gpu is None else _cuda.awaited(gpu):
        for _ in range(count):
            launch()
    return time.perf_counter() - start


def _seconds(launch: Callable[[], None], gpu: int | None) -> float:
    count = 1
    # This compiles, and waits for earlier work.
    _batch_seconds(launch, count, gpu)
    while (seconds := _batch_seconds(launch, count, gpu)) < _ENOUGH_SECONDS:
        count *= 4
    return min(seconds, _batch_seconds(launch, count, gpu)) / count


class Autotuner:
    """`cache` has the chosen Config for each key, and `best_config` the latest."""

    def __init__(
        self,
        fn: Any,
        configs: Sequence[Config],
        key: Sequence[str],
        reset_to_zero: Sequence[str],
        restore_value: Sequence[str],
        prune: Callable[..., Sequence[Config]] | None,
    ) -> None:
        if unknown := {*key, *reset_to_zero, *restore_value} - set(fn.arg_names):
            raise ValueError(f"the kernel has no parameter '{min(unknown)}'")
        self.fn, self.arg_names, self._key = fn, fn.arg_names, key
        self._zeroed, self._restored = reset_to_zero, restore_value
        self._prune = prune
        self.configs = list(configs) or [Config({})]
        self.cache: dict[tuple[object, ...], Config] = {}
        self.best_config: Config | None = None

    def __getitem__(self, grid: object) -> Callable[..., None]:
        return functools.partial(self._launch, grid)

    def _launch(self, grid: object, /, *arguments: Any, **keywords: Any) -> None:
        named = dict(zip(self.arg_names, arguments, strict=False)) | keywords

        def launch(config: Config) -> None:
            if config.pre_hook:
                config.pre_hook(named | config.all_kwargs())
            self.fn[grid](*arguments, **keywords, **config.all_kwargs())

        types = ((type(it), it.dtype) for it in _arrays(named))
        key = *map(named.get, (*self._key, "target")), *types
        if key not in self.cache:
            configs: Sequence[Config] = self.configs
            if self._prune:
                configs = self._prune(configs, named, **keywords)
            self.cache[key] = self._tune(configs, launch, named)
        self.best_config = self.cache[key]
        launch(self.cache[key])

    def _tune(
        self, configs: Sequence[Config], launch: Callable[[Config], None], named: Named
    ) -> Config:
        if not configs:
            raise ValueError("early_config_prune has left no candidate")
        if len(configs) == 1:
            return configs[0]
        restored = [named[name] for name in self._restored]
        copies = [it.clone() if hasattr(it, "clone") else it.copy() for it in restored]
        resets = [*zip(restored, copies, strict=True)]
        resets += [(named[name], 0) for name in self._zeroed]

        def reset() -> None:
            for array, value in resets:
                array[...] = value

        def attempt(config: Config) -> None:
            reset()
            launch(config)

        times, refusals, gpu = [], [], _gpu_of(_arrays(named))
        try:
            for config in configs:
                try:
                    seconds = _seconds(functools.partial(attempt, config), gpu)
                    times.append((seconds, config))
                # A candidate may fail a static assertion, or need too much memory.
                except (ValueError, MemoryError) as error:
                    refusals.append(error)
        finally:
            reset()
        if not times:
            raise refusals[0]
        return min(times, key=lambda timed: timed[0])[1]


def heuristics(
    values: Mapping[str, Callable[[Named], Any]],
) -> Callable[[Any], Heuristics]:
    """Computes the named arguments, in order, from the others."""
    return lambda fn: Heuristics(fn, values)


def autotune(
    configs: Sequence[Config],
    key: Sequence[str],
    prune_configs_by: Mapping[str, Any] | None = None,
    reset_to_zero: Sequence[str] | None = None,
    restore_value: Sequence[str] | None = None,
    *,
    warmup: object = None,
    rep: object = None,
    use_cuda_graph: object = None,
    cache_results: object = None,
) -> Callable[[Any], Autotuner]:
    """Times the candidates whenever the arguments in `key`, or the dtypes, are new.

    That runs the kernel many times, so name the arrays that it updates. The last four
    options are Triton's, and have no effect.
    """
    updated = reset_to_zero or (), restore_value or ()
    prune = (prune_configs_by or {}).get("early_config_prune")
    return lambda fn: Autotuner(fn, configs, key, *updated, prune)
