"""`Pane`: the place on screen behind a `Window`, whoever owns it."""

from abc import ABC, abstractmethod
from collections import deque

from yuvkit.backends.interface import GLApi, GLContext, NativeWindow, PixelSurface
from yuvkit.display.events import Event
from yuvkit.picture.pixel_format import Size


class Pane(ABC):
    """A back end's `Surface`. Its attributes are as of the last `follow`, and outlive `destroy`."""

    def __init__(self) -> None:
        self.events: deque[Event] = deque()
        self.title = ""
        self.position = (0, 0)
        self.fullscreen = False
        self.size: Size = (1, 1)
        self.pixel_size: Size = (1, 1)
        self.density = 1.0
        self.visible = True
        self.stale = True  # the screen does not show what it should
        self.overlaps = False  # the display may still be taking one picture while the next is drawn
        self.resizes_late = False  # its buffers take a new size only once they have been presented

    @abstractmethod
    def open_native(self) -> NativeWindow: ...

    @abstractmethod
    def open_gl(self, api: GLApi, vsync: bool) -> GLContext: ...

    @abstractmethod
    def open_pixels(self) -> PixelSurface: ...

    @abstractmethod
    def reveal(self) -> None:
        """Appear. Until then, back ends can try the pane out unseen."""

    @abstractmethod
    def follow(self) -> None:
        """Catch up with the native window, and queue "close" if it has gone."""

    @abstractmethod
    def exists(self) -> bool:
        """Whether the native window is there at this moment."""

    @abstractmethod
    def destroy(self) -> None: ...

    def accept_text(self) -> None:  # noqa: B027
        """Start queueing "text" events, where the pane takes input at all."""

    def _measured(self, pixel_size: Size, density: float, visible: bool) -> None:
        visible = visible and min(pixel_size) > 0
        self.stale |= visible and not self.visible
        self.visible = visible
        if min(pixel_size) > 0 and (pixel_size, density) != (self.pixel_size, self.density):
            width, height = (max(1, round(side / density)) for side in pixel_size)
            self.size, self.pixel_size, self.density = (width, height), pixel_size, density
            self.stale = True
            self.events.append(Event(type="resize", size=self.size))
