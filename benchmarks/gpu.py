"""What the GPU groups share: frames to cycle through, and back ends that present to a texture.

Presenting to a texture and waiting for the GPU times upload and draw alone, with no display and no readback.
"""

import itertools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

import yuvkit as yk
from benchmarks import pictures
from benchmarks.results import CannotRunError
from support.opengl import Host
from yuvkit.backends.interface import Caps
from yuvkit.backends.supervisor import Supervisor
from yuvkit.scene.plan import plan

FULL_HD = (1920, 1080)
SIZES = {"1080p": FULL_HD, "4K": (3840, 2160), "8K": (7680, 4320)}

_RING_BYTES = 128 << 20  # more than the caches hold


class Clip:
    """Copies of one picture. Every contender takes the next, so that none finds its frame in cache."""

    def __init__(self, format: str, size: tuple[int, int], least: int = 2) -> None:
        self.picture = pictures.picture(format, size)
        self.data = pictures.packed(self.picture)
        count = max(least, _RING_BYTES // len(self.data))
        copies = (self.data.copy() for _ in range(count))
        self._frames = itertools.cycle(
            [yk.Frame.from_buffer(copy, format, size, matrix=pictures.MATRIX) for copy in copies]
        )

    def next(self) -> yk.Frame:
        return next(self._frames)


class Contender(NamedTuple):
    draw: Callable[[Any], object]  # returns once the picture is finished
    pixels: Callable[[], np.ndarray]  # RGB or RGBA
    caps: Caps | None = None


def driver_note(caps: Caps) -> str:
    return caps.adapter if caps.hardware else f"{caps.adapter}, a software driver"


def labelled(title: str, caps: Caps) -> str:
    return title if caps.hardware else f"{title} (software driver)"


def open_renderer(backend: str) -> yk.Renderer:
    try:
        return yk.Renderer(backend)
    except yk.BackendError as why:
        raise CannotRunError(str(why)) from why


def finish(device: Any) -> None:
    """Wait until a wgpu device has done all that was submitted."""
    device._poll_wait()


class _GlTexture:
    """A `Surface`, and the context that it opens."""

    on_x11 = False

    def __init__(self, size: tuple[int, int]) -> None:
        self._size = size

    def open_gl(self, api: str, vsync: bool) -> "_GlTexture":
        self.host = Host(api)
        self.host.bind_framebuffer(self._size, depth=False)
        context = self.host.context
        self.make_current, self.address_of, self.close = (
            context.make_current,
            context.address_of,
            context.close,
        )
        self.swap = self.host.Finish
        return self

    def pixels(self) -> np.ndarray:
        self.make_current()
        return self.host.read(self._size)


class _WgpuTexture:
    """Stands in for a swap chain."""

    format = "rgba8unorm"

    def __init__(self, device: Any, size: tuple[int, int]) -> None:
        self._device = device
        self._texture = device.create_texture(
            size=(*size, 1), format=self.format, usage="RENDER_ATTACHMENT|COPY_SRC"
        )
        self._view = self._texture.create_view()

    def acquire(self, gpu: Any, size: tuple[int, int]) -> Any:
        return self._view._internal

    def present(self) -> None:
        finish(self._device)

    def close(self) -> None:
        pass

    def pixels(self) -> np.ndarray:
        return read_texture(self._device, self._texture)


def read_texture(device: Any, texture: Any) -> np.ndarray:
    width, height, _ = texture.size
    memory = device.queue.read_texture({"texture": texture}, {"bytes_per_row": 4 * width}, texture.size)
    return np.frombuffer(memory, np.uint8).reshape(height, width, 4)


@contextmanager
def on_texture(name: str, size: tuple[int, int], filter: str = "bilinear") -> Iterator[Contender]:
    """`name` is a back end, or "gles3:single". It draws a frame or a list of them, as a window would."""
    backend, _, upload = name.partition(":")
    open_renderer(backend).close()
    target: Any = _GlTexture(size) if backend.startswith("gl") else None
    supervisor = Supervisor(backend, target, upload=upload or None)
    if target is None:
        device = supervisor.backend._device
        target = device._swap_chain = _WgpuTexture(device._device, size)
    view = yk.View(filter=filter)
    try:
        yield Contender(
            lambda content: supervisor.present(plan(content, size, view)),
            target.pixels,
            supervisor.backend.caps,
        )
    finally:
        supervisor.close()
