"""PyTorch tensors. The extension reads plain ones itself, where PyTorch lets it."""

import functools
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from torch.utils.dlpack import to_dlpack

from .._dtypes import LONG_NAMES, parse_dtype
from .._native import TensorType, use_torch_exchange
from .base import Allocate, Export, Library, is_row_major


def _device(gpu: int | None) -> Any:
    return torch.device("cpu") if gpu is None else torch.device("cuda", gpu)


def _dtype(name: str) -> Any:
    return getattr(torch, LONG_NAMES[name])


def _addresses(tensor: Any) -> Any:
    """A NumPy array with the tensor's addresses, to compare but never to read."""
    width = tensor.element_size()
    interface = {
        "version": 3,
        "data": (tensor.data_ptr(), True),
        "typestr": f"|V{width}",
        "shape": tuple(tensor.shape),
        "strides": tuple(stride * width for stride in tensor.stride()),
    }
    return np.asarray(SimpleNamespace(__array_interface__=interface))


class PyTorch(Library):
    name = "PyTorch"

    def __init__(self) -> None:
        use_torch_exchange(torch)

    def gpu_of(self, array: Any) -> int | None:
        return int(array.device.index) if array.is_cuda else None

    def export(self, array: Any) -> Export:
        if array.layout != torch.strided or not (array.is_cpu or array.is_cuda):
            raise TypeError(
                "a tensor must be strided, and on the CPU or a CUDA device, "
                f"not {array.layout} on {array.device}"
            )
        parse_dtype(array.dtype)
        return to_dlpack(array.detach().resolve_conj().resolve_neg())

    def lend(self, array: Any) -> Export:
        if array.is_neg():
            raise ValueError("a kernel cannot read the negative bit; call resolve_neg")
        return self.export(array)

    def adopt(self, array: Any, gpu: int | None) -> Any:
        if not isinstance(array, np.ndarray):
            return torch.from_dlpack(array)
        dtype = _dtype(parse_dtype(array.dtype))
        if array.ndim == 0:
            # Unlike a copy from the host, this can be captured in a graph.
            return torch.full((), array.item(), dtype=dtype, device=_device(gpu))
        return torch.from_numpy(array).to(_device(gpu))

    def allocator(self, type: TensorType, gpu: int | None) -> Allocate:
        # DLPack's allocator is not used: its tensors do not own their storage, so
        # they cannot be resized, and record_stream ignores them.
        dtype, shape = _dtype(type.dtype), tuple(type.shape)
        row_major = torch.empty(shape, device="meta").stride()
        strides = row_major if is_row_major(type) else tuple(type.strides)
        # torch.compile's own allocator skips the dispatcher, and so takes half the
        # time. It is private, and knows no device but the current one.
        direct = getattr(torch._C._dynamo.guards, "_empty_strided_cuda", None)
        if direct and gpu is not None and torch.cuda.device_count() == 1:
            return functools.partial(direct, shape, strides, dtype)
        prototype = torch.empty(0, dtype=dtype, device=_device(gpu))
        if strides != row_major:
            return functools.partial(prototype.new_empty_strided, shape, strides)
        # PyTorch parses separate extents faster than a tuple of them.
        extents: tuple[Any, ...] = shape or ((),)
        return functools.partial(prototype.new_empty, *extents)

    def is_out_of_memory(self, error: BaseException) -> bool:
        # On the host, PyTorch has no class for this error.
        on_host = "can't allocate memory" in str(error)
        return on_host or isinstance(error, torch.OutOfMemoryError)

    def overlap(self, first: Any, second: Any) -> bool:
        if first.numel() == 0 or second.numel() == 0:
            return False
        return bool(np.shares_memory(_addresses(first), _addresses(second)))

    def writable(self, out: Any) -> Any:
        if out.is_conj() or out.is_neg():
            return out.new_empty(out.shape, requires_grad=out.requires_grad)
        return out

    def written(self, out: Any, writable: Any) -> None:
        super().written(out, writable)
        # Autograd must learn that a tensor which it has saved has changed.
        torch.autograd.graph.increment_version(out)

    def stream(self, gpu: int) -> int:
        return int(torch.cuda.current_stream(gpu).cuda_stream)
