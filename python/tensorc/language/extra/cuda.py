"""Triton's other place for `libdevice`, which here works on every target."""

import sys

from . import libdevice

__all__ = ["libdevice"]

sys.modules[f"{__name__}.libdevice"] = libdevice
