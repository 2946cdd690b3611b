"""Threads, the GIL, fork, imports and references."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import tensorc
from tensorc import _libraries, _native

ROOT = Path(__file__).resolve().parents[2]


def python(*arguments):
    return subprocess.check_output([sys.executable, *arguments], text=True, timeout=120)


def test_eight_threads_on_a_cold_cache():
    ones, start = np.ones((64, 64), "f4"), threading.Barrier(8)

    def contract(_):
        start.wait()
        return [tensorc.einsum("pq,qr", ones, ones) for _ in range(20)]

    with ThreadPoolExecutor(8) as pool:
        assert (np.array(list(pool.map(contract, range(8)))) == 64).all()


def test_compiling_releases_the_gil():
    go, ran = threading.Event(), threading.Event()
    thread = threading.Thread(target=lambda: go.wait() and ran.set())
    thread.start()
    # With so long an interval, the other thread runs only if this one lets it.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        go.set()
        for extent in range(2, 100):
            operand = _native.TensorType("f32", [extent, extent])
            _native.prepare_einsum("ij,jk", [operand] * 2, None, None, "auto", "sim")
            if ran.is_set():
                break
        assert ran.is_set()
    finally:
        sys.setswitchinterval(interval)
        thread.join()


def test_a_forked_child_runs_and_compiles():
    script = """if True:
        import os, tensorc
        assert tensorc.einsum("k,k", [2, 3], [5, 7]) == 31
        if os.fork() == 0:
            old, new = tensorc.einsum("k,k", [1, 1], [5, 7]), tensorc.einsum("k->", [4])
            os._exit(int(old + new))
        print(os.waitstatus_to_exitcode(os.wait()[1]))
    """
    assert python("-c", script) == "16\n"


def test_numpy_calls_load_no_other_library():
    script = """if True:
        import sys, tensorc
        tensorc.einsum("i,i", [1], [2])
        print({"torch", "cupy", "jax"} & set(sys.modules))
        print("libcuda" in open("/proc/self/maps").read())
    """
    assert python("-c", script) == "set()\nFalse\n"


def test_no_array_is_kept():
    a, out = np.ones((3, 3)), np.ones((3, 3))
    before = sys.getrefcount(a), sys.getrefcount(out)
    for _ in range(3):
        tensorc.einsum("ij,jk", a, a, out=out)
        assert tensorc.einsum("ij,jk", a, a).flags.owndata
    assert (sys.getrefcount(a), sys.getrefcount(out)) == before


def test_the_call_cache_drops_the_least_recently_used():
    operand, prepared = _native.TensorType("f64", [2]), []
    plan = _native.prepare_einsum("i", [operand], None, None, "auto", "cpu")

    def prepare(spec, *_):
        prepared.append(spec)
        return plan, [(lambda: np.empty(2), None)], False

    def nothing(*_):
        return None

    operation = _native.Operation(
        "einsum", prepare, nothing, nothing, _libraries.unify, _libraries.BY_TYPE
    )
    for spec in range(2000):
        operation.run(spec, (np.ones(2),), None)
        operation.run("often", (np.ones(2),), None)
    operation.run(0, (np.ones(2),), None)
    assert [prepared.count(spec) for spec in ("often", 0, 1999)] == [1, 2, 1]


def test_the_example():
    assert "agrees with NumPy" in python(ROOT / "examples/python/attention.py")
