"""The C core. Each function checks every bound against the buffers it is given, and raises `ValueError`."""

from typing import Any, NewType

import numpy as np
from numpy.typing import NDArray

from yuvkit.backends.interface import Image
from yuvkit.core.decode.functions import *  # noqa: F403
from yuvkit.core.deinterlace.functions import *  # noqa: F403
from yuvkit.core.metrics.functions import *  # noqa: F403
from yuvkit.core.output.functions import *  # noqa: F403
from yuvkit.core.raster.functions import *  # noqa: F403
from yuvkit.picture.pixel_format import Component
from yuvkit.scene.quad import Quad

Program = NewType("Program", object)

def make_program(
    axes: tuple[tuple[NDArray[np.int32], NDArray[np.int32], int], ...],
    channels: tuple[tuple[Component, int, int] | None, ...],
    matrix: tuple[tuple[int, ...], ...],
    level_bits: int,
    alpha: tuple[int, int, int],
    transposed: bool,
    mirrored: bool,
    blend: bool,
    stages: tuple[
        tuple[tuple[int, tuple[float, ...], NDArray[Any]], ...], bool, bool, float, tuple[int, int], int
    ]
    | None,
    /,
) -> Program: ...
def paint(quads: list[Quad], programs: list[Program], image: Image, threads: int, /) -> bool:
    """False, with nothing painted, if the image overlaps a plane."""

def address(array: NDArray[Any], /) -> int: ...
def copy_plane(target: NDArray[Any], source: NDArray[Any], threads: int, /) -> None: ...
def stage(memory: memoryview, places: list[tuple[NDArray[Any], int, int]], threads: int, /) -> None: ...
def unpack(target: NDArray[Any], plane: NDArray[Any], component: Component, threads: int, /) -> None: ...
def tiers() -> tuple[str, ...]: ...
def configure(tier: str, stream_bytes: int, /) -> None: ...
