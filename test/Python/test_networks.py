"""Einsums of so many operands that generic kernels run their small steps."""

import numpy as np
import opt_einsum
import pytest
import tensorc


@pytest.mark.parametrize("dtype", [np.float64, np.complex64, np.int32])
@pytest.mark.parametrize("limit", [None, 6000])
def test_a_ladder(dtype, limit):
    """The inner product of two matrix product states, some of them reversed views."""
    random = np.random.default_rng(1)
    sites = 16
    bonds = [3, *random.choice([2, 5, 9, 18, 70], sites - 1), 2]
    arguments = []
    for site in range(sites):
        for side in ("top", "bottom"):
            left, right = bonds[site : site + 2] if side == "top" else (3, 3)
            tensor = random.integers(-1, 2, (left, 2, right)).astype(dtype)
            if dtype is np.complex64:
                tensor += 1j * random.integers(-1, 2, tensor.shape)
            labels = [(side, site), ("site", site), (side, site + 1)]
            arguments += [tensor[::-1] if site % 3 else tensor, labels]
    arguments.append([("top", 0), ("bottom", sites), ("top", sites)])

    expected = opt_einsum.contract(*arguments)
    actual = tensorc.einsum(*arguments, target="sim", memory_limit=limit)
    tolerance = 0 if dtype is np.int32 else 100 * np.finfo(dtype).eps
    assert abs(actual - expected).max() <= tolerance * abs(expected).max()
