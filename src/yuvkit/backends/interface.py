"""What a back end is, and what a window or widget gives it to draw on."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from yuvkit.picture.pixel_format import Size
from yuvkit.picture.spec import Rect
from yuvkit.scene.quad import Plan

Image = NDArray[np.uint8]  # (height, width, channels); pixels are contiguous, rows may have any stride
GLApi = Literal["gles3", "gles2", "gl"]


class NativeWindow(NamedTuple):
    platform: Literal["x11", "wayland", "windows", "cocoa"]
    window: int  # X11 Window, wl_surface*, HWND or NSView*
    display: int = 0  # Display* or wl_display*
    visual: int = 0  # X11 VisualID
    composited: bool = False  # Wayland or XWayland: nothing tears, and vsync stops while the window is unseen


class GLContext(Protocol):
    def make_current(self) -> None:
        """Called before every use, since other code may have taken the thread's context."""

    def address_of(self, function: str) -> int:
        """Zero if there is no such function."""

    def swap(self) -> None: ...

    def close(self) -> None: ...


class PixelSurface(Protocol):
    def acquire(self, size: Size) -> tuple[Image, bool]:
        """Memory of `size` to draw in, as B, G, R, A, and whether it still holds the last picture."""

    def show(self, areas: list[Rect]) -> None:
        """Put these parts of that memory on screen."""

    def close(self) -> None: ...


class Surface(Protocol):
    """A place on screen. A back end opens it in one of three ways, and closes before the next one opens it.

    Each raises `BackendUnavailableError` if that way is not on offer. Each opening is on a fresh native
    window, since one API can spoil a window for the next.
    """

    @property
    def on_x11(self) -> bool: ...

    def open_native(self) -> NativeWindow: ...

    def open_gl(self, api: GLApi, vsync: bool) -> GLContext:
        """The toolkit's own context, which on X11 is usually GLX's."""

    def open_pixels(self) -> PixelSurface: ...

    def exists(self) -> bool:
        """False once someone else has destroyed the window, or the display is lost."""


@dataclass(slots=True)
class Stats:
    """Counters since the start, and the last frame's times. Tuning aids: the fields may change."""

    frames: int = 0
    dropped: int = 0
    uploads: int = 0  # frames and overlay rasters read from the host's memory
    textures_made: int = 0
    shaders_compiled: int = 0
    recoveries: int = 0
    upload_ms: float = 0.0
    draw_ms: float = 0.0


@dataclass(frozen=True, slots=True)
class Request:
    """What a back end is asked to start with."""

    name: str
    stats: Stats
    surface: Surface | None = None  # None: off screen only
    vsync: bool = True
    adapter: str | None = None  # part of a GPU's name in any case, or its index
    upload: str | None = None
    hardware_only: bool = False  # refuse a software device, before starting it where that can be told


@dataclass(frozen=True, slots=True)
class Caps:
    """What a started back end is and can do."""

    adapter: str
    driver: str
    hardware: bool
    filters: tuple[str, ...] = ("nearest", "bilinear", "bicubic", "lanczos")  # any other becomes bilinear
    # Worst error of a filtered pixel in 8-bit levels: 2 with computed weights, 5 with a hardware sampler.
    tolerance: int = 2
    exact_up_to: int | None = None  # the largest side within that tolerance, where precision limits it
    word_bytes: tuple[int, ...] = (1, 2, 4)  # samples in other words, or bit-packed, are unpacked on the CPU
    max_texture: int | None = None  # larger frames are scaled on the CPU first


class Backend(Protocol):
    """Started by its module's `start(request)`, which raises `BackendUnavailableError` with the remedy.

    Any method may raise `DeviceLostError`; the back end is then closed and started again. None of them keeps
    a plan's pixels, or reads them after it returns.
    """

    name: str
    caps: Caps

    def render(self, plan: Plan, out: Image | None = None, order: str = "rgba") -> Image:
        """Draw off screen, into `out` or a new array. `order` is "rgb", "bgr", "rgba" or "bgra"."""

    def present(self, plan: Plan) -> bool:
        """Draw on the surface, whose size is now `plan.size`. False if the display refused the picture."""

    def read_pixels(self) -> Image:
        """What `present` last drew, as a new RGBA array."""

    def close(self) -> None:
        """Safe to call twice, and after a lost device."""
