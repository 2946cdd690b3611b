"""Orders for networks of many operands."""

import signal

import numpy as np
import opt_einsum
import pytest
import tensorc


def lattice(side):
    """The subscripts and shapes of a closed square lattice."""
    terms = [""] * side**2
    bonds = [(site - 1, site) for site in range(side**2) if site % side]
    bonds += [(site - side, site) for site in range(side, side**2)]
    for label, ends in enumerate(bonds):
        for site in ends:
            terms[site] += opt_einsum.get_symbol(label)
    return ",".join(terms) + "->", *((2,) * len(term) for term in terms)


def search(network, **options):
    return tensorc.einsum_path(*network, shapes=True, optimize="search", **options)


def test_paths_go_to_and_from_opt_einsum():
    network = lattice(8)
    path, info = search(network, time_limit=0.2)
    _, theirs = opt_einsum.contract_path(*network, shapes=True, optimize=path)
    assert theirs.opt_cost == 2 * info.multiply_adds
    path, theirs = opt_einsum.contract_path(*network, shapes=True, optimize="greedy")
    _, greedy = tensorc.einsum_path(*network, shapes=True, optimize=path)
    assert theirs.opt_cost == 2 * greedy.multiply_adds > 2 * info.multiply_adds


@pytest.mark.parametrize("optimize", ["auto", "search"])
def test_a_found_order_gives_the_right_result(optimize):
    subscripts, *shapes = lattice(5)
    operands = [np.random.default_rng(n).random(s) for n, s in enumerate(shapes)]
    np.testing.assert_allclose(
        tensorc.einsum(subscripts, *operands, optimize=optimize),
        opt_einsum.contract(subscripts, *operands),
    )


def test_a_seed_fixes_the_order():
    network = lattice(7)
    assert search(network, seed=3, threads=1) == search(network, seed=3)


def test_an_interrupt_ends_a_search():
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.3)
            search(lattice(12), time_limit=1e6)
    finally:
        signal.signal(signal.SIGALRM, previous)
    assert len(search(lattice(6), time_limit=0)[0]) == 35


def test_a_hopeless_network_is_planned_but_not_run():
    subscripts, *shapes = network = lattice(12)
    wide = [np.broadcast_to(np.float32(1), (32,) * len(shape)) for shape in shapes]
    assert len(tensorc.einsum_path(subscripts, *wide)[0]) == 143
    with pytest.raises((MemoryError, ValueError), match=r"\(2\^\d+.*\) multiply-adds"):
        tensorc.einsum(subscripts, *wide, optimize="greedy")
    with pytest.raises(ValueError, match="at most 18 operands, but there are 144"):
        tensorc.einsum_path(*network, shapes=True, optimize="optimal")


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"time_limit": -1}, ValueError, "time_limit is -1"),
        ({"time_limit": float("inf")}, ValueError, "must be finite"),
        ({"time_limit": "1"}, TypeError, "time_limit must be a number"),
        ({"seed": -1}, ValueError, "seed is -1"),
        ({"threads": 0}, ValueError, "threads is 0"),
    ],
)
def test_bad_options_are_named(options, error, message):
    with pytest.raises(error, match=message):
        search(lattice(2), **options)
