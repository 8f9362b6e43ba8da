"""A window's own memory, for the back ends that draw on the CPU."""

import ctypes
import sys

import numpy as np

from yuvkit.backends.interface import Image
from yuvkit.display.native import sdl
from yuvkit.errors import DeviceLostError
from yuvkit.picture.pixel_format import Size
from yuvkit.picture.spec import Rect
from yuvkit.scene.rects import intersect

_BGRA_FORMATS = (sdl.XRGB8888, sdl.ARGB8888) if sys.byteorder == "little" else ()


class SdlPixels:
    """After a resize the last picture stays readable until the next `acquire`, in which SDL frees it."""

    def __init__(self, window: int) -> None:
        self._sdl = sdl.library()
        self._window = window
        self._layout: tuple[int, ...] = ()
        self._image: Image = np.empty((0, 0, 4), np.uint8)
        self._direct = True  # the image is the window's memory, not a stand-in to be converted
        self._intact = False

    def spoil(self) -> None:
        self._intact = False

    def acquire(self, size: Size) -> tuple[Image, bool]:
        found = self._sdl.SDL_GetWindowSurface(self._window)
        if not found:
            raise DeviceLostError(f"the window has no memory to draw in: {sdl.last_error()}")
        surface = found.contents
        layout = (surface.pixels, surface.width, surface.height, surface.pitch, surface.format[0], *size)
        if layout != self._layout:
            self._layout, self._intact = layout, False
            address, width, height, pitch, format = layout[:5]
            self._direct = format in _BGRA_FORMATS and (width, height) == size
            if self._direct:
                memory = (ctypes.c_uint8 * (pitch * height)).from_address(address)
                self._image = np.ndarray((height, width, 4), np.uint8, memory, strides=(pitch, 4, 1))
            else:  # a 16-bit or 30-bit screen, or a window that was made afresh in mid-frame
                self._image = np.empty((size[1], size[0], 4), np.uint8)
        intact, self._intact = self._intact, False
        return self._image, intact

    def show(self, areas: list[Rect]) -> None:
        address, width, height, pitch, format = self._layout[:5]
        if not self._direct:
            image = self._image
            shared = (0, 0, min(width, image.shape[1]), min(height, image.shape[0]))
            source = (sdl.XRGB8888, image.ctypes.data, image.strides[0])
            self._sdl.SDL_ConvertPixels(*shared[2:], *source, format, address, pitch)
            areas = [inside for area in areas if (inside := intersect(area, shared))]
        if areas:
            rects = (ctypes.c_int * (4 * len(areas)))(*[n for area in areas for n in area])
            # It fails if the window has just been resized, and the redraw for that is on its way.
            self._intact = self._sdl.SDL_UpdateWindowSurfaceRects(self._window, rects, len(areas)) == 0
        else:
            self._intact = True

    def close(self) -> None:
        """The memory goes with the window."""
        self._layout, self._image = (), np.empty((0, 0, 4), np.uint8)
