"""Triton's other place for `libdevice`, which here works on every target."""

from . import libdevice

__all__ = ["libdevice"]
