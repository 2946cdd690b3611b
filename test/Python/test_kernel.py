"""Launching: arguments, specialisation, caches, arrays and tuning."""

import gc
import subprocess
import sys
import types
import weakref
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import pytest
import tensorc
import tensorc.language as tl
from kernel_support import TARGETS, fetch, gpu_torch, place

STEP = 1
settings = types.SimpleNamespace(scale=1)


@tensorc.kernel
def fill(out, value=7, N: tl.constexpr = 4):
    tl.store(out + tl.program_id(0) * N + tl.arange(0, N), value)


@tensorc.kernel
def copy(out, x):
    tl.store(out + tl.arange(0, 4), tl.load(x + tl.arange(0, 4)))


def aligned(dtype="i4"):
    memory = np.zeros(64, dtype)
    return memory[-memory.ctypes.data % 16 // memory.itemsize :][:8]


def test_grids_keywords_and_defaults():
    out = np.zeros(8, "i4")
    fill[(1,)](out)
    assert out.tolist() == [7] * 4 + [0] * 4
    fill[lambda named: [len(named["out"]) // named["N"]]](N=2, value=3, out=out)
    assert out.tolist() == [3] * 8
    fill[np.int64(1), 1, 1](out, np.float32(5), np.int8(2), num_warps=2, num_stages=1)
    fill[(0,)](out, 9)
    assert out.tolist() == [5, 5] + [3] * 6


@pytest.mark.parametrize(
    "grid, arguments, keywords, error, message",
    [
        (1, (), {}, TypeError, "one to three integers, not 1"),
        ((1, 1, 1, 1), (), {}, TypeError, "one to three integers"),
        ((1.5,), (), {}, TypeError, r"not \(1.5,\)"),
        ((-1,), (), {}, ValueError, "-1"),
        ((1,), (1, 2, 3), {}, TypeError, "takes 3 arguments, but 4"),
        ((1,), (1,), {"value": 1}, TypeError, "two values for 'value'"),
        ((1,), (), {"M": 1}, TypeError, "'M' is neither a parameter"),
        ((1,), ([1],), {}, TypeError, "'value' must be an array.* not list"),
        ((1,), (1j,), {}, TypeError, "not complex"),
        ((1,), (2**64,), {}, ValueError, "does not fit in 64 bits"),
        ((1,), (), {"num_warps": 3}, ValueError, "num_warps"),
        ((1,), (), {"num_stages": "2"}, TypeError, "num_stages"),
        ((1,), (), {"target": "tpu"}, ValueError, "the target is 'tpu'"),
    ],
)
def test_bad_launches(grid, arguments, keywords, error, message):
    out = np.zeros(4, "i4")
    with pytest.raises(error, match=message):
        fill[grid](out, *arguments, **keywords)
    assert not out.any()


def test_other_misuse():
    with pytest.raises(TypeError, match="lacks the argument 'out'"):
        fill[(1,)]()
    with pytest.raises(TypeError, match="give it a grid"):
        fill(np.zeros(4))
    with pytest.raises(RuntimeError, match="only inside a @tensorc.kernel"):
        tl.arange(0, 4)
    with pytest.raises(TypeError, match="made with 'def'"):
        tensorc.kernel(lambda: None)
    with pytest.raises(TypeError, match="define a kernel in a file"):
        exec("@tensorc.kernel\ndef nowhere(): pass")
    with pytest.raises(ValueError, match="no parameter 'size'"):
        tensorc.kernel(do_not_specialize=["size"])(fill.__wrapped__)


def test_what_is_specialised():
    def promises(kernel, *arguments):
        header = next(it for it in kernel.mlir(*arguments).splitlines() if "@" in it)
        return header.count("%"), header.count("multiple_of = 16")

    out = aligned()
    assert promises(fill, out, 32) == (2, 2)
    assert promises(fill, out[1:], 33) == (2, 0)
    assert promises(fill, out, 1) == (1, 1)
    general = tensorc.kernel(do_not_specialize=[0, "value"])(fill.__wrapped__)
    assert promises(general, out, 1) == promises(general, out, 32) == (2, 0)


def test_a_kernel_is_traced_once_for_each_kind_of_launch(capsys):
    @tensorc.kernel
    def report(out, n, KIND: tl.constexpr):
        tl.static_print(f"{out.dtype} {n.dtype} {KIND!r}")

    for _ in range(2):
        for n, kind in (
            (2, 1),
            (3, 1),
            (2**40 + 1, 1),
            (2, 1.0),
            (2, True),
            (2, tl.int8),
        ):
            report[(1,)](aligned(), n, kind)
        report[(1,)](aligned("f2"), 5, 1)
    assert capsys.readouterr().out.splitlines() == [
        "pointer<int32> int32 1",
        "pointer<int32> int64 1",
        "pointer<int32> int32 1.0",
        "pointer<int32> int32 True",
        "pointer<int32> int32 int8",
        "pointer<fp16> int32 1",
    ]


@tensorc.kernel
def step(x):
    return x + STEP


@tensorc.kernel
def negate(x):
    return -x


def test_no_kernel_goes_stale(monkeypatch):
    @tensorc.kernel
    def compute(out):
        tl.store(out, step(start) * settings.scale)

    def result():
        out = np.zeros(1, "i4")
        compute[(1,)](out)
        return out[0]

    start = 10
    assert result() == 11
    start = 20
    assert result() == 21
    monkeypatch.setitem(globals(), "STEP", 2)
    assert result() == 22
    monkeypatch.setattr(settings, "scale", 3)
    assert result() == 66
    monkeypatch.setitem(globals(), "step", negate)
    assert result() == -60


def test_the_target(monkeypatch):
    out = aligned()
    assert fill.warmup(out).target == "cpu"
    monkeypatch.setenv("TENSORC_TARGET", "sim")
    assert fill.warmup(out, num_warps=2).threads == 64
    assert fill.warmup(out).target == "sim"
    assert fill.warmup(out, target="cpu").target == "cpu"
    assert not out.any()


def test_the_simulator_finds_a_stray_store():
    line = fill.__wrapped__.__code__.co_firstlineno + 2
    with pytest.raises(RuntimeError, match=f"test_kernel.py:{line}.*out-of-bounds"):
        fill[(2,)](np.zeros(7, "i4"), target="sim")


class Pair(NamedTuple):
    first: object
    second: object


def test_tuples_and_constants_as_arguments():
    @tensorc.kernel
    def combine(out, pair, function, dtype):
        total = tl.load(pair.first) + pair.second[0] * pair.second[1]
        tl.store(out, function(total).to(dtype))

    out = np.zeros(1, "f4")
    combine[(1,)](out, Pair(np.float32([0.5]), (1, 6)), negate, tl.int32)
    assert out[0] == -6


@pytest.mark.parametrize("target", TARGETS)
def test_print_and_assert(target, capfd):
    @tensorc.kernel
    def positive(x):
        values = tl.load(x + tl.arange(0, 2))
        tl.device_print("value", values)
        assert values > 0, "not positive"

    positive[(1,)](place(np.int32([41, 42]), target), target=target)
    assert sorted(it[-2:] for it in capfd.readouterr().out.splitlines()) == ["41", "42"]
    line = positive.__wrapped__.__code__.co_firstlineno + 4
    with pytest.raises(RuntimeError, match=f"test_kernel.py:{line}.*not positive"):
        positive[(1,)](place(np.int32([1, 0]), target), target=target)


@pytest.mark.parametrize("target", TARGETS)
def test_print_in_hex_and_assert_under_a_mask(target, capfd):
    @tensorc.kernel
    def small(x):
        at = tl.arange(0, 2)
        tl.device_print("first", tl.load(x), hex=True)
        tl.device_assert(tl.load(x + at) < 50, "too large", mask=at == 0)

    small[(1,)](place(np.int32([42, 99]), target), target=target)
    assert int(capfd.readouterr().out.split()[-1], 16) == 42
    with pytest.raises(RuntimeError, match="too large"):
        small[(1,)](place(np.int32([99, 42]), target), target=target)


@tensorc.kernel
def hinted(
    x,
    load_cache="",
    store_cache="",
    eviction="",
    sem=None,
    scope=None,
    precision=None,
    volatile: tl.constexpr = False,
):
    at = x + tl.arange(0, 256).reshape(16, 16)
    a = tl.load(at, cache_modifier=load_cache, volatile=volatile)
    product = tl.dot(a, a, input_precision=precision)
    tl.store(at, product, cache_modifier=store_cache, eviction_policy=eviction)
    tl.atomic_add(x, 1, sem=sem, scope=scope)


@pytest.mark.parametrize(
    "option, value, text",
    [
        *(("load_cache", f".{it}", f"cache {it}") for it in ("ca", "cg")),
        *(("store_cache", f".{it}", f"cache {it}") for it in ("wb", "cg", "cs", "wt")),
        *(("eviction", f"evict_{it}", f"evict {it}") for it in ("first", "last")),
        *(("sem", it, f"ordering {it}") for it in ("acquire", "release", "relaxed")),
        *(("scope", it, f"scope {it}") for it in ("cta", "sys")),
        *(("precision", it, f"precision {it}") for it in ("tf32x3", "ieee")),
        ("volatile", True, " volatile "),
    ],
)
def test_options_that_results_do_not_show(option, value, text):
    x = aligned("f4")
    assert text in hinted.mlir(x, **{option: value})
    assert text not in hinted.mlir(x)


def test_the_defaults_of_options():
    x = aligned("f4")
    spelled = hinted.mlir(x, sem="acq_rel", scope="gpu", precision="tf32")
    assert hinted.mlir(x) == spelled


def test_numpy_arrays_are_never_copied():
    out, x = np.zeros(4, "i4"), np.arange(4, dtype="i4")
    x.flags.writeable = False
    copy[(1,)](out, x)
    assert out.tolist() == [0, 1, 2, 3]
    with pytest.raises(ValueError, match="copy writes to 'out'.* read-only"):
        copy[(1,)](x, out)
    with pytest.raises(ValueError, match="native byte order"):
        copy[(1,)](out.astype(">i4"), x)
    with pytest.raises(TypeError, match="complex"):
        copy[(1,)](out, x.astype("c8"))


def test_jax_arrays_are_read_only():
    x = pytest.importorskip("jax", reason="JAX is not installed").numpy.arange(4)
    with pytest.raises(ValueError, match="read-only"):
        copy[(1,)](x, x)


def test_torch_tensors():
    torch = pytest.importorskip("torch", reason="PyTorch is not installed")
    out, x = torch.zeros(4), torch.arange(4.0, dtype=torch.bfloat16, requires_grad=True)
    for _ in range(2):
        copy[(1,)](out.zero_(), x)
        assert out.tolist() == [0, 1, 2, 3]
    with pytest.raises(ValueError, match="negative bit"):
        copy[(1,)](out, (out * 1j).conj().imag)


def test_torchs_current_stream():
    torch = gpu_torch()
    out, x = torch.zeros(2, 4, device="cuda")
    copy[(1,)](out, x)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(50_000_000)
        copy[(1,)](out, x.fill_(3))
        assert out.tolist() == [3] * 4
    with pytest.raises(ValueError, match="host"):
        copy[(1,)](out, x.cpu())


def test_cupys_current_stream():
    cupy = pytest.importorskip("cupy", reason="CuPy is not installed")
    with cupy.cuda.Stream(non_blocking=True) as stream:
        out, x = cupy.zeros(4), cupy.arange(4.0)
        copy.warmup(out, x)
        stream.begin_capture()
        copy[(1,)](out, x)
        graph = stream.end_capture()
        assert not out.any()
        graph.launch()
        assert out.tolist() == [0, 1, 2, 3]


def test_threads_on_a_cold_cache():
    kernel = tensorc.kernel(fill.__wrapped__)

    def launch(value):
        out = np.zeros(4, "i8")
        kernel[(1,)](out, value)
        return out.sum()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(launch, range(40))) == list(range(0, 160, 4))


def test_nothing_is_kept():
    kernel, out = tensorc.kernel(fill.__wrapped__), np.zeros(4, "i4")
    kernel[(1,)](out)
    references = weakref.ref(kernel), weakref.ref(out)
    del kernel, out
    gc.collect()
    assert [it() for it in references] == [None, None]


def test_the_language_is_imported_on_demand():
    script = """if True:
        import sys, tensorc
        print("tensorc.language" in sys.modules, tensorc.language.int8)
    """
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert output == "False int8\n"


def test_next_power_of_2():
    assert list(map(tensorc.next_power_of_2, (1, 2, 3, 64, 65))) == [1, 2, 4, 64, 128]


@pytest.mark.parametrize("target", ["cpu", "cuda"])
def test_autotune_and_heuristics(target):
    configs = [tensorc.Config({"BLOCK": it}, num_warps=1) for it in (2, 4, 8)]

    @tensorc.autotune(
        configs, ["n"], reset_to_zero=["total"], restore_value=["x"], rep=5
    )
    @tensorc.heuristics({"EVEN": lambda named: named["n"] % named["BLOCK"] == 0})
    @tensorc.kernel(debug=True)
    def double(x, total, n, BLOCK: tl.constexpr, EVEN: tl.constexpr):
        tl.static_assert(EVEN, "the blocks must be whole")
        at = x + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
        tl.atomic_add(total, tl.sum(tl.load(at)))
        tl.store(at, 2 * tl.load(at))

    launch = double[lambda named: (named["n"] // named["BLOCK"],)]
    x, total = place(np.arange(12), target), place(np.zeros(1, int), target)
    launch(x, total, 12)
    assert fetch(x).tolist() == list(range(0, 24, 2)) and total[0] == 66
    assert double.best_config in configs[:2]
    with pytest.raises(tensorc.CompilationError, match="must be whole"):
        launch(x, total, 3)


def test_pruned_candidates_never_run():
    def fitting(configs, named, **keywords):
        return [it for it in configs if it.kwargs["N"] <= len(named["out"])]

    configs = [tensorc.Config({"N": it}) for it in (8, 2, 4)]
    tuned = tensorc.autotune(configs, ["value"], {"early_config_prune": fitting})(fill)
    out = np.zeros(8, "i4")
    tuned[(1,)](out[:3], value=5)
    assert out.tolist() == [5, 5] + [0] * 6
    with pytest.raises(ValueError, match="no candidate"):
        tuned[(1,)](out[:1], value=6)
