"""Memory limits that einsums keep by running in slices, here and on a cluster."""

import os
import signal
import threading
import time

import numpy as np
import pytest
import tensorc

TARGETS = ["cpu", "sim"]


def integers(*shapes, dtype=np.float64):
    random = np.random.default_rng(0)
    return [random.integers(-2, 3, shape).astype(dtype) for shape in shapes]


def ring(count, extent):
    """The trace of a product of matrices."""
    labels = [chr(ord("a") + index) for index in range(count)]
    terms = map("".join, zip(labels, labels[1:] + labels[:1], strict=True))
    return ",".join(terms) + "->", *integers(*[(extent, extent)] * count)


@pytest.mark.parametrize("target", TARGETS)
def test_intermediates_of_one_element(target):
    ones = np.ones((8, 8), np.float32)
    arguments = "ab,bc,ca->", ones, ones, ones
    assert tensorc.einsum(*arguments, optimize=("greedy", 1), target=target) == 512


def test_out_may_be_an_operand():
    a, b, c = integers((30, 30), (30, 30), (30, 30))
    expected = a @ b @ c
    tensorc.einsum("ij,jk,kl->il", a, b, c, out=c, memory_limit=1000)
    np.testing.assert_array_equal(c, expected)


def test_einsums_amid_other_ops():
    def wide(x, y, scale):
        row = tensorc.sum(x, 0) * scale
        order = [(0, 1), (0, 3), (0, 2), (0, 1)]
        first = tensorc.einsum("ia,ja,jb,ib,b->a", x, y, y, x, row, optimize=order)
        second = tensorc.einsum("ia,ja,jb,ib,b->a", y, x, x, y, first, optimize=order)
        return second * scale, first + row, first, first, x

    x, y = integers((13, 5), (13, 5))
    limited = tensorc.jit(wide, memory_limit=2000)
    assert limited.explain(x, y, 2.0).workspace_bytes <= 2000
    assert tensorc.jit(wide).explain(x, y, 2.0).workspace_bytes > 2000
    pairs = zip(limited(x, y, 2.0), tensorc.jit(wide)(x, y, 2.0), strict=True)
    for actual, expected in pairs:
        np.testing.assert_array_equal(actual, expected)


def test_ctrl_c_ends_a_run():
    # Of 2^39 multiply-adds, in slices of one element.
    big = np.broadcast_to(np.float32(1), (8192, 8192))
    timer = threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT))
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        tensorc.einsum("ab,bc,ca->", big, big, big, memory_limit=4)
    timer.join()


@pytest.fixture(scope="module")
def client():
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        distributed.Client(cluster) as connected,
    ):
        yield connected


def test_a_cluster_gives_the_local_result(client):
    chain = "ij,jk,kl->il", *integers((23, 30), (30, 40), (40, 9))
    for arguments in (chain, ring(5, 12)):
        for limit in (300, None):
            np.testing.assert_array_equal(
                tensorc.einsum(*arguments, memory_limit=limit, client=client),
                np.einsum(*arguments, optimize=True),
            )

    out = np.full((23, 9), np.nan, np.float32)
    assert tensorc.einsum(*chain, out=out, memory_limit=300, client=client) is out
    np.testing.assert_array_equal(out, np.einsum(*chain))


def test_a_workers_error_reaches_the_caller(client):
    with pytest.raises(MemoryError, match="limit of 0 bytes"):
        tensorc.einsum(*ring(3, 4), memory_limit=0, client=client)


def test_a_worker_may_be_killed(client, tmp_path):
    mark = tmp_path / "killed"

    def die_in_second_share():
        from tensorc import _cluster

        calls = []
        compile_einsum = _cluster.compile_einsum

        def compile_or_die(spec, call):
            calls.append(spec)
            # The first two calls are for the whole plan and for the first share.
            if len(calls) == 3:
                mark.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return compile_einsum(spec, call)

        _cluster.compile_einsum = compile_or_die

    victim, other = client.nthreads()
    client.run(die_in_second_share, workers=[victim])
    # The other worker is busy until then, so that it cannot take all the shares.
    busy = client.submit(
        lambda: any(time.sleep(0.05) or mark.exists() for _ in range(600)),
        workers=[other],
    )
    arguments = ring(4, 14)
    result = tensorc.einsum(*arguments, memory_limit=300, client=client)
    assert busy.result()
    assert result == np.einsum(*arguments, optimize=True)
