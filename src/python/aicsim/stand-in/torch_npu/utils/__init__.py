"""Helpers for building extensions."""

from .._backend import Missing


def __getattr__(name: str) -> object:
    raise Missing(f"torch_npu.utils.{name}")
