"""The `cpu` back end, and the `Host` pixel loops, on the C core."""

import os
import warnings
from typing import Any

from numpy.typing import NDArray

try:
    import yuvkit.backends.cpu._core as _core
except ImportError as why:
    raise ImportError(
        f"yuvkit's C core is not built ({why}); install a C compiler, then reinstall yuvkit from its "
        "folder: pip install --force-reinstall --no-cache-dir ."
    ) from why

from yuvkit.backends.cpu.program import program_arguments
from yuvkit.backends.interface import Backend, Caps, Image, Request
from yuvkit.backends.software import SoftwareBackend
from yuvkit.errors import Notice, OptionError
from yuvkit.options import choice
from yuvkit.picture.pixel_format import Component
from yuvkit.scene.quad import Quad, Shading

NAME = "cpu"
TIERS = _core.tiers()  # those that this processor runs, the fastest last

# Memory runs out of bandwidth before a large machine runs out of cores.
_THREADS = min(8, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)
_MOST_THREADS = 64
_STREAM_BYTES = 3 << 20  # an output this large would mostly have left the cache before anyone read it

_tier = TIERS[-1]

address = _core.address


def tier() -> str:
    return _tier


def set_tier(name: str) -> None:
    """Force one of `TIERS`, as `YUVKIT_CPU_TIER` does at the start. All of them give the same pixels."""
    global _tier
    _tier = choice("CPU tier", name, TIERS)
    _core.configure(_tier, _STREAM_BYTES)


def start(request: Request) -> Backend:
    return SoftwareBackend(NAME, Caps("CPU", f"C core, {_tier}", hardware=False), paint, request)


def paint(quads: list[Quad], image: Image, order: str, threads: int | None) -> None:
    compile = _blue_first if order[0] == "b" else _red_first
    programs = [quad.shading.derive(compile) for quad in quads]
    threads = _THREADS if threads is None else min(threads, _MOST_THREADS)
    if not _core.paint(quads, programs, image, threads):
        _core.paint(list(map(_with_own_pixels, quads)), programs, image, threads)


def copy_plane(target: NDArray[Any], source: NDArray[Any]) -> None:
    _core.copy_plane(target, source, _THREADS)


def stage(memory: memoryview, places: list[tuple[NDArray[Any], int, int]]) -> None:
    _core.stage(memory, places, _THREADS)


def unpack(target: NDArray[Any], plane: NDArray[Any], component: Component) -> None:
    _core.unpack(target, plane, component, _THREADS)


def _red_first(shading: Shading) -> "_core.Program":
    return _core.make_program(*program_arguments(shading, blue_first=False))


def _blue_first(shading: Shading) -> "_core.Program":
    return _core.make_program(*program_arguments(shading, blue_first=True))


def _with_own_pixels(quad: Quad) -> Quad:
    if quad.pixels is None:
        return quad
    return quad._replace(pixels=quad.pixels._replace(planes=tuple(p.copy() for p in quad.pixels.planes)))


try:
    set_tier(os.environ.get("YUVKIT_CPU_TIER") or _tier)
except OptionError as why:
    warnings.warn(f"ignoring YUVKIT_CPU_TIER: {why}", Notice, stacklevel=2)
    set_tier(_tier)
