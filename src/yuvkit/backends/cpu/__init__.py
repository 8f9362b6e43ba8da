"""The `Host` pixel loops on the C core, which the `cpu` back end draws with."""

from typing import Any

from numpy.typing import NDArray

from yuvkit.backends.cpu.program import program_arguments
from yuvkit.backends.interface import Image
from yuvkit.core import THREADS, _core, thread_count, tier
from yuvkit.picture.pixel_format import Component
from yuvkit.scene.quad import Quad, Shading

NAME = "cpu"

address = _core.address


def description() -> str:
    return f"C core, {tier()}"


def paint(quads: list[Quad], image: Image, order: str, threads: int | None) -> None:
    compile = _blue_first if order[0] == "b" else _red_first
    programs = [quad.shading.derive(compile) for quad in quads]
    threads = thread_count(threads)
    if not _core.paint(quads, programs, image, threads):
        _core.paint(list(map(_with_own_pixels, quads)), programs, image, threads)


def copy_plane(target: NDArray[Any], source: NDArray[Any]) -> None:
    _core.copy_plane(target, source, THREADS)


def stage(memory: memoryview, places: list[tuple[NDArray[Any], int, int]]) -> None:
    _core.stage(memory, places, THREADS)


def unpack(target: NDArray[Any], plane: NDArray[Any], component: Component) -> None:
    _core.unpack(target, plane, component, THREADS)


def _red_first(shading: Shading) -> "_core.Program":
    return _core.make_program(*program_arguments(shading, blue_first=False))


def _blue_first(shading: Shading) -> "_core.Program":
    return _core.make_program(*program_arguments(shading, blue_first=True))


def _with_own_pixels(quad: Quad) -> Quad:
    if quad.pixels is None:
        return quad
    return quad._replace(pixels=quad.pixels._replace(planes=tuple(p.copy() for p in quad.pixels.planes)))
