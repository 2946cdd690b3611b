"""The Python front end of the block language."""

from .arguments import TensorDescriptor
from .launch import Kernel, cdiv, kernel, next_power_of_2
from .source import CompilationError
from .tuning import Config, autotune, heuristics

__all__ = [
    "CompilationError",
    "Config",
    "Kernel",
    "TensorDescriptor",
    "autotune",
    "cdiv",
    "heuristics",
    "kernel",
    "next_power_of_2",
]
