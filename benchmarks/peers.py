"""PyTorch, cuTENSOR, CuPy and JAX behind one interface, for tools/bench."""

import ctypes
import ctypes.util
import functools
import importlib.util
import os
import statistics
import time
from collections.abc import Callable
from ctypes import byref, c_void_p
from typing import Any, NamedTuple

import numpy as np
import tensorc


class DType(NamedTuple):
    name: str
    cutensor_code: int
    tolerance: float


DTYPES = {
    "f16": DType("float16", 2, 3e-3),
    "bf16": DType("bfloat16", 14, 3e-2),
    "f32": DType("float32", 0, 2e-5),
    "f64": DType("float64", 1, 1e-12),
    "c64": DType("complex64", 4, 2e-5),
    "c128": DType("complex128", 5, 1e-12),
}
Run = Callable[[], Any]


class Case(NamedTuple):
    name: str
    expr: str
    sizes: dict[str, int]
    dtype: str

    def shape(self, term: str) -> list[int]:
        return [self.sizes[label] for label in term]

    def terms(self) -> list[str]:
        return self.expr.split("->")[0].split(",")

    def path(self) -> list[tuple[int, ...]]:
        shapes = map(self.shape, self.terms())
        return tensorc.einsum_path(self.expr, *shapes, shapes=True)[0]


def call(library: str, function: str, *arguments: object) -> None:
    if status := getattr(load(library), function)(*arguments):
        raise RuntimeError(f"{function} gave {status}")


load = functools.cache(ctypes.CDLL)
cuda = functools.partial(call, "libcuda.so.1")


def median_us(batch_us: Callable[[int], float], most_repeats: int) -> float:
    """Of five batches, each of about 4 ms."""
    repeats = max(1, min(most_repeats, int(4000 / min(batch_us(1), batch_us(1)))))
    return statistics.median(batch_us(repeats) / repeats for _ in range(5))


class Library:
    """An array library that works on the default stream."""

    def random(self, shape: list[int], dtype: str) -> Any:
        raise NotImplementedError

    def sample(self, array: Any) -> Any:
        """Every seventh element, on the host."""
        raise NotImplementedError

    def einsum(self, case: Case, operands: list[Any]) -> list[Run]:
        """Ways to get a row-major result, of which the fastest counts."""
        raise NotImplementedError

    def plain_einsum(self) -> Callable[..., Any]:
        raise NotImplementedError

    def wait(self, array: Any) -> None:
        cuda("cuCtxSynchronize")

    def gpu_us(self, run: Run) -> float:
        start, stop, milliseconds = c_void_p(), c_void_p(), ctypes.c_float()
        for event in (start, stop):
            cuda("cuEventCreate", byref(event), 0)

        def batch_us(repeats: int) -> float:
            # The stream sleeps while the batch is queued, which hides the host.
            sleep = load("libc.so.6").usleep
            cuda("cuLaunchHostFunc", None, sleep, c_void_p(500 * repeats))
            cuda("cuEventRecord", start, None)
            for _ in range(repeats):
                run()
            cuda("cuEventRecord", stop, None)
            cuda("cuEventSynchronize", stop)
            cuda("cuEventElapsedTime", byref(milliseconds), start, stop)
            return milliseconds.value * 1e3

        return median_us(batch_us, 10)


class Torch(Library):
    def __init__(self) -> None:
        self.torch = importlib.import_module("torch")

    def random(self, shape: list[int], dtype: str) -> Any:
        self.torch.cuda.empty_cache()
        element = getattr(self.torch, DTYPES[dtype].name)
        return self.torch.randn(shape, dtype=element, device="cuda")

    def sample(self, array: Any) -> Any:
        return array.flatten()[::7].to(self.torch.complex128).cpu().numpy()

    def einsum(self, case: Case, operands: list[Any]) -> list[Run]:
        return [lambda: self.torch.einsum(case.expr, *operands).contiguous()]

    def plain_einsum(self) -> Any:
        return self.torch.einsum


class CuTensor(Torch):
    """Pairwise contractions along tensorc's path, without cuTENSOR's own JIT."""

    LIBRARY = os.environ.get("CUTENSOR") or ctypes.util.find_library("cutensor") or ""
    HEURISTICS = (-1, -6)  # the default one and the patient one
    IDENTITY, ALIGNMENT = 1, 256

    def __init__(self) -> None:
        super().__init__()
        self.workspace = self.torch.empty(4 << 30, dtype=self.torch.int8, device="cuda")
        self.handle = c_void_p()
        call(self.LIBRARY, "cutensorCreate", byref(self.handle))

    def create(self, what: str, *arguments: object) -> c_void_p:
        made = c_void_p()
        function = f"cutensorCreate{what}"
        call(self.LIBRARY, function, self.handle, byref(made), *arguments)
        return made

    def describe(self, case: Case, term: str, tensor: Any) -> tuple[Any, Any]:
        longs, code = ctypes.c_int64 * len(term), DTYPES[case.dtype].cutensor_code
        layout = len(term), longs(*tensor.shape), longs(*tensor.stride())
        descriptor = self.create("TensorDescriptor", *layout, code, self.ALIGNMENT)
        return descriptor, (ctypes.c_int32 * len(term))(*map(ord, term))

    def step(self, case: Case, heuristic: int, *tensors: tuple[str, Any]) -> Run:
        wide = case.dtype in ("f64", "c128")
        precision = f"CUTENSOR_COMPUTE_DESC_{64 if wide else 32}F"
        a, b, c = (self.describe(case, *tensor) for tensor in tensors)
        inputs = [x for operand in (a, b, c) for x in (*operand, self.IDENTITY)]
        compute = c_void_p.in_dll(load(self.LIBRARY), precision)
        operation = self.create("Contraction", *inputs, *c, compute)
        preference = self.create("PlanPreference", heuristic, 0)
        room = ctypes.c_uint64(self.workspace.numel())
        plan = self.create("Plan", operation, preference, room)
        scalar = (ctypes.c_double if wide else ctypes.c_float) * 2

        def run() -> None:
            x, y, z = (c_void_p(tensor.data_ptr()) for _, tensor in tensors)
            data = scalar(1, 0), x, y, scalar(0, 0), z, z
            scratch = c_void_p(self.workspace.data_ptr()), room, None
            call(self.LIBRARY, "cutensorContract", self.handle, plan, *data, *scratch)

        return run

    def chain(self, case: Case, operands: list[Any], heuristic: int) -> Run:
        live, steps = list(zip(case.terms(), operands, strict=True)), []
        output = case.expr.split("->")[1]
        for positions in case.path():
            a, b = (live.pop(position) for position in sorted(positions)[::-1])
            needed = output + "".join(term for term, _ in live)
            kept = "".join(x for x in dict.fromkeys(a[0] + b[0]) if x in needed)
            term = kept if live else output
            live.append((term, a[1].new_empty(case.shape(term))))
            steps.append(self.step(case, heuristic, a, b, live[-1]))

        def run() -> Any:
            for step in steps:
                step()
            return live[0][1]

        return run

    def einsum(self, case: Case, operands: list[Any]) -> list[Run]:
        return [self.chain(case, operands, each) for each in self.HEURISTICS]


class CuPy(Library):
    def __init__(self) -> None:
        self.cupy = importlib.import_module("cupy")

    def random(self, shape: list[int], dtype: str) -> Any:
        values = self.cupy.random.standard_normal(shape)
        if dtype.startswith("c"):
            values = values + 1j * self.cupy.random.standard_normal(shape)
        return values.astype(DTYPES[dtype].name)

    def sample(self, array: Any) -> Any:
        sample = array.ravel()[::7].get().astype(np.complex128)
        self.cupy.get_default_memory_pool().free_all_blocks()
        return sample

    def einsum(self, case: Case, operands: list[Any]) -> list[Run]:
        arrays = [self.cupy.from_dlpack(operand) for operand in operands]
        path = ["einsum_path", *case.path()]
        run = functools.partial(self.cupy.einsum, case.expr, *arrays, optimize=path)
        return [lambda: self.cupy.ascontiguousarray(run())]

    def plain_einsum(self) -> Any:
        return self.cupy.einsum


class Jax(Library):
    """Timed by the host's clock, since its streams are its own."""

    def __init__(self) -> None:
        os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
        self.jax = importlib.import_module("jax")
        self.jax.config.update("jax_enable_x64", True)

    def random(self, shape: list[int], dtype: str) -> Any:
        key = self.jax.random.key(np.random.randint(1 << 30))
        return self.jax.random.normal(key, shape, DTYPES[dtype].name)

    def sample(self, array: Any) -> Any:
        return np.asarray(array.ravel()[::7]).astype(np.complex128)

    def einsum(self, case: Case, operands: list[Any]) -> list[Run]:
        arrays = [self.jax.dlpack.from_dlpack(operand) for operand in operands]
        precision = None if case.dtype in ("f16", "bf16") else "highest"
        einsum = functools.partial(
            self.jax.numpy.einsum, case.expr, optimize=case.path(), precision=precision
        )
        return [functools.partial(self.jax.jit(einsum), *arrays)]

    def plain_einsum(self) -> Any:
        return self.jax.numpy.einsum

    def wait(self, array: Any) -> None:
        array.block_until_ready()

    def gpu_us(self, run: Run) -> float:
        return median_us(functools.partial(wall_us, self, run), 50)


def wall_us(library: Library, run: Run, repeats: int) -> float:
    start = time.perf_counter()
    for _ in range(repeats):
        last = run()
    library.wait(last)
    return (time.perf_counter() - start) * 1e6


PEERS = {"torch": Torch, "cutensor": CuTensor, "cupy": CuPy, "jax": Jax}


def is_installed(peer: str) -> bool:
    if peer == "cutensor":
        return bool(CuTensor.LIBRARY) and is_installed("torch")
    return importlib.util.find_spec(peer) is not None
