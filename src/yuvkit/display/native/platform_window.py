"""`PlatformWindow`: the place on screen behind a `Window`, whoever owns it."""

from abc import ABC, abstractmethod
from collections import deque
from typing import NamedTuple

from yuvkit.backends.interface import GLApi, GLContext, Image, NativeWindow, PixelSurface
from yuvkit.display.events import Event
from yuvkit.picture.pixel_format import Size

USUAL_REFRESH_RATE = 60.0


class WindowState(NamedTuple):
    size: Size
    viewable: bool


class PlatformWindow(ABC):
    """A presenter's `Drawable`. Its attributes are as of the last `follow`, and outlive `destroy`."""

    def __init__(self) -> None:
        self.events: deque[Event] = deque()
        self.title = ""
        self.position = (0, 0)
        self.fullscreen = False
        self.size: Size = (1, 1)
        self.pixel_size: Size = (1, 1)
        self.density = 1.0
        self.visible = True
        self.damaged = False
        self.on_x11 = self.composited = False
        self.refresh_rate = USUAL_REFRESH_RATE
        self.overlaps = False  # the display may still be taking one picture while the next is drawn

    @abstractmethod
    def open_native(self) -> NativeWindow: ...

    @abstractmethod
    def open_gl(self, api: GLApi, vsync: bool) -> GLContext: ...

    @abstractmethod
    def open_pixels(self) -> PixelSurface: ...

    @abstractmethod
    def reveal(self) -> None:
        """Appear. Until then, back ends can try the window out unseen."""

    @abstractmethod
    def follow(self) -> None:
        """Catch up with the native window, and queue "close" if it has gone."""

    @abstractmethod
    def exists(self) -> bool:
        """Whether the native window is there at this moment."""

    @abstractmethod
    def destroy(self) -> None: ...

    def accept_text(self) -> None:  # noqa: B027
        """Start queueing "text" events, where the window takes input at all."""

    def screenshot(self) -> Image | None:
        """RGB as the display server holds it, where it will say."""
        return None

    def _measured(self, pixel_size: Size, density: float, visible: bool) -> None:
        visible = visible and min(pixel_size) > 0
        self.damaged |= visible and not self.visible
        self.visible = visible
        if min(pixel_size) > 0 and (pixel_size, density) != (self.pixel_size, self.density):
            width, height = (max(1, round(side / density)) for side in pixel_size)
            self.size, self.pixel_size, self.density = (width, height), pixel_size, density
            self.damaged = True
            self.events.append(Event(type="resize", size=self.size))
