"""Drawing into arrays, with no display: `to_rgb` and `Renderer`."""

from collections.abc import Iterable
from functools import lru_cache
from types import TracebackType
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from yuvkit.backends.host import host
from yuvkit.backends.interface import Backend, Image, Stats
from yuvkit.errors import OptionError
from yuvkit.options import choice, integer, remembered
from yuvkit.picture.coerce import as_frame
from yuvkit.picture.frame import Frame, spec_of
from yuvkit.picture.pixel_format import Size
from yuvkit.picture.spec import FrameSpec, Rect, check_size
from yuvkit.scene.colors import Color
from yuvkit.scene.overlay import Overlay
from yuvkit.scene.plan import natural_size, picture_quads, plan
from yuvkit.scene.view import View, view_of

_ORDERS = ("rgb", "bgr", "rgba", "bgra")
_BYTE = np.dtype(np.uint8)


def to_rgb(
    frame: Any,
    size: Size | None = None,
    *,
    fit: str = "stretch",
    background: Color = "black",
    order: str = "rgb",
    filter: str = "bilinear",
    out: Image | None = None,
    threads: int | None = None,
    tonemap: bool = True,
    levels: tuple[float, float] | str | None = None,
    colormap: str | ArrayLike | None = None,
    brightness: float = 0,
    contrast: float = 1,
    saturation: float = 1,
    gamma: float = 1,
) -> Image:
    """Convert, scale and orient a frame on the CPU, into a `uint8` array of (height, width, channels).

    `size` defaults to the frame's `display_size`. `out` may have any row stride, and is returned. The
    options from `tonemap` on are those of `View`.
    """
    if type(frame) is not Frame:
        frame = as_frame(frame)
    look = (tonemap, levels, colormap, brightness, contrast, saturation, gamma)
    view, target, shape, order = _prepare(spec_of(frame), size, fit, background, order, filter, look)
    if out is None:
        out = np.empty(shape, np.uint8)
    else:
        _check_out(out, shape)
    if threads is not None:
        threads = integer("threads", threads, 1)
    host().paint(
        picture_quads(frame, view, target, target, False, (0, None), threads)[0], out, order, threads
    )
    return out


@remembered
def _prepare(
    spec: FrameSpec,
    size: Size | None,
    fit: str,
    background: Color,
    order: str,
    filter: str,
    look: tuple[Any, ...],
) -> tuple[View, Rect, tuple[int, int, int], str]:
    order = choice("order", order, _ORDERS)
    width, height = _output_size(spec.display_size if size is None else size)
    view = view_of(look, fit, filter, background)
    return view, (0, 0, width, height), (height, width, len(order)), order


@remembered
def _output_size(size: Size) -> Size:
    return check_size(size, "the output size")


@lru_cache(maxsize=256)
def _own_size(spec: FrameSpec) -> Size:
    return _output_size(spec.display_size)


def _check_out(out: Any, shape: tuple[int, int, int]) -> None:
    if not isinstance(out, np.ndarray) or out.shape != shape or out.dtype != _BYTE:
        got = f"{out.dtype} {out.shape}" if isinstance(out, np.ndarray) else type(out).__name__
        raise OptionError(f"out must be a uint8 array of shape {shape}, got {got}; check size= and order=")
    flags = out.flags
    if not flags.writeable:
        raise OptionError("out is read-only; pass an array that can be written")
    if not flags.c_contiguous:
        (height, width, channels), (down, across, inside) = shape, out.strides
        if inside != 1 or (width > 1 and across != channels) or (height > 1 and abs(down) < width * channels):
            raise OptionError(
                f"out must keep each row's pixels together, got strides {out.strides}; "
                "only the row stride is free, and order= sets the channel order"
            )


class Renderer:
    """Draws what a window would show into an array, on any back end. Use it from one thread at a time."""

    def __init__(
        self, backend: str = "auto", *, adapter: str | int | None = None, upload: str | None = None
    ) -> None:
        from yuvkit.backends.supervisor import Supervisor

        self._supervisor = Supervisor(backend, adapter=adapter, upload=upload)

    @property
    def backend(self) -> Backend:
        """The back end now in use: its `name`, and its `caps`."""
        return self._supervisor.backend

    @property
    def skipped(self) -> dict[str, str]:
        """Each back end that `auto` passed over, with the reason."""
        return dict(self._supervisor.skipped)

    @property
    def stats(self) -> Stats:
        return self._supervisor.stats

    def render(
        self,
        frame: Any,
        size: Size | None = None,
        *,
        view: View | None = None,
        overlays: Iterable[Overlay] | None = None,
        order: str = "rgba",
        out: Image | None = None,
    ) -> Image:
        """A frame, or a list of frames and tiles, as an opaque `uint8` array of (height, width, channels).

        `order` and `out` are as in `to_rgb`.
        """
        if size is None and type(frame) is Frame:
            size = _own_size(spec_of(frame))
        else:
            size = _output_size(natural_size(frame) if size is None else size)
        order = order if order in _ORDERS else choice("order", order, _ORDERS)
        if out is not None:
            _check_out(out, (size[1], size[0], len(order)))
        image = self._supervisor.render(plan(frame, size, view, overlays), out, order)
        self._supervisor.stats.frames += 1
        return image

    def close(self) -> None:
        self._supervisor.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()
