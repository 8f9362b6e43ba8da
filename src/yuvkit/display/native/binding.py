"""Declaring a C library's functions to ctypes."""

import ctypes
from collections.abc import Mapping, Sequence
from typing import Any

Signatures = Mapping[str, Sequence[Any]]  # for each function: its result type, then its arguments' types


def declare(library: ctypes.CDLL, signatures: Signatures) -> ctypes.CDLL:
    """Give it a library object of our own: the types are set on that, so other users are not disturbed."""
    for name, (result, *arguments) in signatures.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library
