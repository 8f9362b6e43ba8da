"""`Window`: frames on screen."""

import math
import os
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import replace
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self

from yuvkit.backends.interface import Backend, Image, Stats
from yuvkit.backends.supervisor import log
from yuvkit.display.events import EVENT_TYPES, Event, Point
from yuvkit.display.loop import loop
from yuvkit.display.mailbox import StreamLayout
from yuvkit.display.native import desktop
from yuvkit.display.native.platform_window import PlatformWindow
from yuvkit.display.native.top_level import TopLevel
from yuvkit.display.presenter import Presenter
from yuvkit.display.retained import RetainedScene
from yuvkit.display.wall import Hit
from yuvkit.errors import ArgumentTypeError, BackendError, DisplayError
from yuvkit.options import choice, number
from yuvkit.picture.pixel_format import Size
from yuvkit.scene.overlay import Overlay
from yuvkit.scene.view import View
from yuvkit.signals import signals_deferred

if TYPE_CHECKING:
    from yuvkit.output.recording import Recording


class Window:
    """A window that shows frames. It binds no keys and leaves no signal handler installed.

    `submit`, `remove`, `clear`, `layout`, `solo`, `close` and `closed` are for any thread. The rest belongs
    to the thread that opened it, which all open windows share. Sizes and positions are in logical pixels.

    With `zoomable`, the wheel zooms a tile about the pointer, a drag pans it, and a double click solos it.
    """

    def __init__(
        self,
        title: str = "yuvkit",
        size: Size = (1280, 720),
        *,
        position: tuple[int, int] | None = None,
        fullscreen: bool = False,
        resizable: bool = True,
        backend: str = "auto",
        vsync: bool = True,
        adapter: str | int | None = None,
        upload: str | None = None,
        zoomable: bool = False,
    ) -> None:
        loop.claim()
        platform = TopLevel(title, size, position, fullscreen, resizable)
        self._open(platform, backend, vsync, adapter=adapter, upload=upload, zoomable=zoomable)

    @classmethod
    def attach(
        cls,
        handle: int,
        *,
        backend: str = "auto",
        vsync: bool = True,
        adapter: str | int | None = None,
        upload: str | None = None,
    ) -> Self:
        """Draw inside an HWND, X11 window or NSView that another toolkit owns.

        The host keeps its event loop and all input. Each `draw` or `poll` follows its size, so call one
        of them from its timer. The window closes when the host's is destroyed.
        """
        from yuvkit.display.native.attach import child_of

        loop.claim()
        window = cls.__new__(cls)
        window._open(child_of(handle), backend, vsync, adapter=adapter, upload=upload)
        return window

    def _open(self, platform: PlatformWindow, backend: str, vsync: bool, **options: Any) -> None:
        self._platform, self._vsync, self._released = platform, vsync, False
        self._callbacks: dict[str, tuple[Callable[[Event], object], ...]] = {}
        undo = platform.destroy
        try:
            with signals_deferred:
                self._presenter = Presenter(platform, desktop.wake, backend, vsync=vsync, **options)
                self._mailbox, undo = self._presenter.mailbox, self.close
                loop.add(self)
                platform.reveal()
        except BaseException as why:
            undo()
            if isinstance(why, BackendError):
                desktop.check_connection()
            raise

    def draw(
        self, frame: Any, *, view: View | None = None, overlays: Iterable[Overlay] | None = None
    ) -> bool:
        """Handle events, then show a frame or a list of frames and tiles at once. False once closed."""
        if self.closed:
            self.close()
            return False
        loop.check_thread()
        scene = RetainedScene(frame, view, overlays)
        loop.work(lambda: self._draw(scene))
        return not self.closed

    def submit(
        self,
        frame: Any,
        stream: Hashable = 0,
        *,
        view: View | None = None,
        overlays: Iterable[Overlay] | None = None,
        copy: bool = True,
    ) -> bool:
        """Hand over a stream's newest frame for `run` or `poll` to show. Never waits; False once closed.

        None for the frame, view or overlays keeps the stream's last. With `copy=False` the memory must stay
        as it is until a later frame of the stream has been shown.
        """
        return self._mailbox.submit(frame, stream, view, overlays, copy)

    def remove(self, stream: Hashable = 0) -> None:
        """Take a stream off the screen."""
        self._mailbox.remove(stream)

    def clear(self, stream: Hashable = 0) -> None:
        """Blank a stream's tile of its frame and overlays. It keeps its place."""
        self._mailbox.clear(stream)

    @property
    def solo(self) -> Hashable | None:
        """The stream that is shown alone, over the whole window; None shows them all."""
        return self._presenter.solo

    @solo.setter
    def solo(self, stream: Hashable | None) -> None:
        self._presenter.solo = stream

    def hit(self, position: Point) -> Hit | None:
        """The stream, tile, rectangle and picture position at a logical position, or None between tiles."""
        self._own_window()
        loop.work(self._presenter.collect)
        return self._presenter.hit(position)

    @property
    def layout(self) -> StreamLayout:
        """A rectangle for each stream that is not to be in the grid. Assign a dict to change it."""
        return self._mailbox.layout

    @layout.setter
    def layout(self, layout: StreamLayout | None) -> None:
        self._mailbox.layout = layout

    def run(self) -> None:
        """Show submitted frames and handle events until the window closes, sleeping in between."""
        while self.poll(None):
            self._presenter.wait_for_more_streams()

    def poll(self, timeout: float | None = 0) -> bool:
        """One step of `run`, waiting up to `timeout` seconds for an event or a frame. False once closed."""
        seconds = math.inf if timeout is None or timeout == math.inf else number("timeout", timeout)
        if self.closed:
            self.close()
            return False
        loop.step_or_wait(self, seconds)
        return not self.closed

    def read_pixels(self) -> Image:
        """What the window shows, as RGBA of (height, width, 4) in device pixels."""
        self._own_window()
        return loop.work(self._presenter.read_pixels)

    def record(
        self,
        path: str | os.PathLike[str],
        fps: float = 25,
        *,
        size: Size | None = None,
        format: str | None = None,
        codec: str | None = None,
        codec_options: Mapping[str, Any] | None = None,
    ) -> "Recording":
        """Write what is shown to a file, until the result or the window is closed."""
        options = {"size": size, "format": format, "codec": codec, "codec_options": codec_options}
        self._own_window()
        return loop.work(lambda: self._presenter.record(path, fps, **options))

    def on(self, event: str, callback: Callable[[Event], object]) -> Callable[[], None]:
        """Call back on each "key", "text", "mouse", "wheel", "resize" or "close"; the result undoes that.

        Callbacks run inside `draw`, `poll` and `run`, and what they raise comes out of those.
        """
        event = choice("event", event, EVENT_TYPES)
        if not callable(callback):
            raise ArgumentTypeError(f"the callback must be a function of one event, got {callback!r}")
        self._callbacks[event] = (*self._callbacks.get(event, ()), callback)

        def disconnect() -> None:
            self._callbacks[event] = tuple(c for c in self._callbacks.get(event, ()) if c is not callback)

        if event == "text":
            self._own_window().accept_text()
        return disconnect

    def close(self) -> None:
        """From another thread this ends `run`, and the window goes when its own thread next calls it."""
        self._mailbox.close()
        if loop.on_its_thread():
            loop.release_closed()
        else:
            desktop.wake()

    @property
    def closed(self) -> bool:
        return self._mailbox.closed

    @property
    def title(self) -> str:
        return self._platform.title

    @title.setter
    def title(self, title: str) -> None:
        self._top_level().set_title(title)

    @property
    def size(self) -> Size:
        return self._platform.size

    @size.setter
    def size(self, size: Size) -> None:
        self._top_level().set_size(size)

    @property
    def position(self) -> tuple[int, int]:
        """Of the top left corner on the desktop. Wayland neither tells nor obeys."""
        return self._platform.position

    @position.setter
    def position(self, position: tuple[int, int]) -> None:
        self._top_level().set_position(position)

    @property
    def fullscreen(self) -> bool:
        return self._platform.fullscreen

    @fullscreen.setter
    def fullscreen(self, fullscreen: bool) -> None:
        self._top_level().set_fullscreen(fullscreen)

    @property
    def visible(self) -> bool:
        """False while hidden or minimised, or while the display refuses pictures."""
        return self._platform.visible and not (self.closed or self._presenter.refused)

    @visible.setter
    def visible(self, visible: bool) -> None:
        self._top_level().set_visible(visible)

    @property
    def pixel_size(self) -> Size:
        """The size in device pixels."""
        return self._platform.pixel_size

    @property
    def density(self) -> float:
        """Device pixels per logical pixel."""
        return self._platform.density

    @property
    def backend(self) -> Backend:
        """The back end now in use: its `name`, and its `caps`."""
        return self._presenter.supervisor.backend

    @property
    def skipped(self) -> dict[str, str]:
        """Each back end that `auto` passed over, with the reason."""
        return dict(self._presenter.supervisor.skipped)

    @property
    def stats(self) -> Stats:
        return self._presenter.stats

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()

    def _own_window(self) -> PlatformWindow:
        if self._released:
            raise DisplayError("the window is closed; open a new one")
        loop.check_thread()
        return self._platform

    def _top_level(self) -> TopLevel:
        platform = self._own_window()
        if not isinstance(platform, TopLevel):
            raise DisplayError("an attached window follows its host; change the host's window instead")
        return platform

    def _draw(self, scene: RetainedScene) -> None:
        loop.step(drawing=self)
        if not self.closed:
            self._platform.overlaps = not self._vsync
            self._presenter.draw(scene)

    @property
    def _retry_in(self) -> float:
        return self._presenter.retry_in

    def _follow(self) -> None:
        self._platform.follow()

    def _handle_events(self) -> bool:
        platform = self._platform
        happened = bool(platform.events)
        while platform.events and not self.closed:
            event = platform.events.popleft()
            if event.type == "close":
                self._mailbox.close()
                break
            callbacks = self._callbacks.get(event.type, ())
            event = self._located(event) if callbacks else event
            self._presenter.handle(event)
            for callback in callbacks:
                callback(event)
        return happened

    def _located(self, event: Event) -> Event:
        if not (hit := event.position and self._presenter.hit(event.position)):
            return event
        stream = hit.stream if self._presenter.scene.streams else None
        return replace(event, tile=hit.tile, stream=stream, picture_position=hit.picture_position)

    def _refresh(self) -> bool:
        # A second buffer is repainted whole, which does not suit streams of which few change at once.
        self._platform.overlaps = False
        return self._presenter.refresh()

    def _release(self) -> None:
        self._released = True
        try:
            self._presenter.close()  # first: a swap chain must not outlive its window
        finally:
            self._platform.destroy()

    def _announce_close(self) -> None:
        if desktop.lost():
            log(f"closing the window {self.title!r}: {desktop.LOST}")
        callbacks, self._callbacks = self._callbacks.get("close", ()), {}
        for callback in callbacks:
            callback(Event(type="close"))


def screenshot(window: Window) -> Image | None:
    """RGB as the display server holds it, where it will say. `read_pixels` draws again instead."""
    return window._own_window().screenshot()
