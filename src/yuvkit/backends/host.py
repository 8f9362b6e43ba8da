"""Pixel loops on the host's processor: the C core's, or NumPy's where that was not built."""

import warnings
from functools import cache
from typing import Any, Protocol

from numpy.typing import NDArray

from yuvkit.backends.interface import Image
from yuvkit.errors import Notice
from yuvkit.picture.pixel_format import Component
from yuvkit.scene.quad import Quad


class Host(Protocol):
    NAME: str  # of the back end that draws with it

    def description(self) -> str: ...

    def paint(self, quads: list[Quad], image: Image, order: str, threads: int | None) -> None:
        """Draw into an image whose order is "rgb", "bgr", "rgba" or "bgra". None: as many threads as help."""

    def address(self, array: NDArray[Any], /) -> int:
        """`array.ctypes.data`, which NumPy works out slowly, in Python."""

    def copy_plane(self, target: NDArray[Any], source: NDArray[Any]) -> None:
        """Copy between 2-D arrays of one shape and type. The target's rows are contiguous."""

    def stage(self, memory: memoryview, places: list[tuple[NDArray[Any], int, int]]) -> None:
        """Copy planes with contiguous rows, each to an offset and at a pitch, into a GPU's mapped memory."""

    def unpack(self, target: NDArray[Any], plane: NDArray[Any], component: Component) -> None:
        """Fill a `uint8` or native `uint16` array, whose rows are contiguous, with a component's codes."""


def named_host(name: str) -> Host:
    if name == "cpu":
        from yuvkit.backends import cpu

        return cpu
    from yuvkit.backends import numpy_loops

    return numpy_loops


@cache
def host() -> Host:
    try:
        return named_host("cpu")
    except ImportError as why:
        warnings.warn(f"drawing with NumPy, which is much slower: {why}", Notice, stacklevel=3)
        return named_host("numpy")
