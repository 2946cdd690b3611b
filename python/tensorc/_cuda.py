"""The few CUDA driver calls that choose a GPU and order its streams."""

import ctypes
import functools
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import byref, c_char_p, c_void_p

_STREAM_NON_BLOCKING = 1
_EVENT_DISABLE_TIMING = 2


@functools.cache
def _driver() -> ctypes.CDLL:
    return ctypes.CDLL("libcuda.so.1")


def _call(function: str, *arguments: object) -> None:
    if status := getattr(_driver(), function)(*arguments):
        name = c_char_p()
        _driver().cuGetErrorName(status, byref(name))
        raise RuntimeError(f"{function} failed: {(name.value or b'').decode()}")


@functools.cache
def _primary_context(gpu: int) -> c_void_p:
    context = c_void_p()
    _call("cuDevicePrimaryCtxRetain", byref(context), gpu)
    return context


@contextmanager
def current_gpu(gpu: int) -> Iterator[None]:
    _call("cuCtxPushCurrent_v2", _primary_context(gpu))
    try:
        yield
    finally:
        _call("cuCtxPopCurrent_v2", byref(c_void_p()))


@contextmanager
def awaited(gpu: int) -> Iterator[None]:
    """Ends once the GPU has finished all its work."""
    with current_gpu(gpu):
        yield
        _call("cuCtxSynchronize")


def create_stream(gpu: int) -> int:
    stream = c_void_p()
    with current_gpu(gpu):
        _call("cuStreamCreate", byref(stream), _STREAM_NON_BLOCKING)
    return stream.value or 0


def order_streams(gpu: int, first: int, then: int) -> None:
    """Makes later work on `then` wait for the work that is on `first` now."""
    event = c_void_p()
    with current_gpu(gpu):
        _call("cuEventCreate", byref(event), _EVENT_DISABLE_TIMING)
        try:
            _call("cuEventRecord", event, c_void_p(first))
            _call("cuStreamWaitEvent", c_void_p(then), event, 0)
        finally:
            _call("cuEventDestroy_v2", event)
