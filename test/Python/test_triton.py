"""The same sources under Triton and tensorc, on a GPU."""

import functools

import numpy as np
import pytest
from kernel_support import CASE_FILES, gpu_torch, load, load_under_triton

triton = pytest.importorskip("triton", reason="Triton is not installed")
CASES = {
    name: (path, it) for path in CASE_FILES for name, it in load(path).case.items()
}


@pytest.fixture(scope="module")
def ported(tmp_path_factory):
    torch, scratch = gpu_torch(), tmp_path_factory.mktemp("triton")
    # Triton keeps the descriptors that a kernel makes in memory of the caller's.
    triton.set_allocator(lambda size, *_: torch.empty(size, dtype=torch.int8).cuda())
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TRITON_CACHE_DIR", str(scratch))
        yield functools.cache(lambda path: load_under_triton(path, scratch).case)


@pytest.mark.parametrize("name", CASES)
def test_case(name, ported):
    path, case = CASES[name]
    theirs, ours = ported(path)[name].run("cuda"), case.run("cuda")
    if case.difference:
        case.check(ours, case.expected)
        assert not np.array_equal(ours, theirs), f"expected: {case.difference}"
    else:
        case.check(ours, theirs)
