"""Loads one file of kernels under tensorc, or under Triton."""

import importlib.util
import sys
from pathlib import Path
from types import ModuleType

# All that a port changes: the decorator and the imports.
TO_TRITON = {
    "@tensorc.kernel": "@triton.jit",
    "from tensorc import TensorDescriptor": (
        "from triton.tools.tensor_descriptor import TensorDescriptor"
    ),
    "tensorc": "triton",
}


def load(path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(path.stem, path)
    assert spec and spec.loader
    module = sys.modules[path.stem] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def load_under_triton(path: Path, scratch: Path) -> ModuleType:
    text = path.read_text()
    for ours, theirs in TO_TRITON.items():
        text = text.replace(ours, theirs)
    ported = scratch / f"triton_{path.name}"
    ported.write_text(text)
    return load(ported)
