"""The player: its main loop, and what its controls do."""

import math
import time
from collections import deque
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from yuvkit.app.player import keys
from yuvkit.app.player.lens import Lens
from yuvkit.app.player.pointer import Pointer
from yuvkit.app.player.reel import Reel
from yuvkit.app.player.transport import Transport
from yuvkit.app.player.viewport import Viewport
from yuvkit.display.events import Event
from yuvkit.display.window import Window
from yuvkit.picture.frame import Frame
from yuvkit.render import to_rgb
from yuvkit.scene.overlay import Overlay
from yuvkit.scene.tiles import Tile
from yuvkit.scene.view import View

if TYPE_CHECKING:
    from yuvkit.app.player.panels import Panels

SLOWEST, FASTEST = 1 / 64, 64
_MESSAGE_S = 1.5
_BEYOND_ANY_END = 1 << 40


class Message(NamedTuple):
    words: str | None  # None: the position, and the timeline
    ends: float


class Player:
    def __init__(
        self, window: Window, reel: Reel, transport: Transport, view: View, captions: Sequence[Overlay]
    ) -> None:
        self.window: Window = window
        self.reel = reel
        self.transport = transport
        self.captions = captions
        self.names = reel.names
        self.lens = Lens()
        self.viewport = Viewport(window, view, self.frames)
        self.paused = False
        self.open_panels: set[str] = set()  # of "help", "statistics" and "values"
        self.message: Message | None = None
        self.stale = False  # the window no longer shows all of the above
        self.shown = 1
        self.show_times: deque[float] = deque(maxlen=120)
        pointer = Pointer(self)
        window.on("mouse", pointer.on_mouse)
        window.on("wheel", pointer.on_wheel)
        window.on("key", self._on_key)
        window.on("resize", self._on_resize)

    def run(self, exit_at_end: bool) -> None:
        transport, window = self.transport, self.window
        self._draw(time.perf_counter())
        transport.restart(time.perf_counter())  # a slow first draw must not cost the opening frames
        while not window.closed:
            now = time.perf_counter()
            # Out of sight a file waits; a live source must be drained, or it would fall behind.
            transport.set_running(not self.paused and (window.visible or not self.reel.seekable), now)
            if transport.advance(now):
                self.shown += 1
                self.show_times.append(now)
                self.stale = True
            if exit_at_end and transport.finished:
                return
            if self.message and now >= self.message.ends:
                self.message, self.stale = None, True
            if self.stale:
                self._draw(now)
            else:
                due = min(transport.next_due(), self.message.ends if self.message else math.inf)
                window.poll(max(0.0, due - time.perf_counter()))

    def frames(self) -> list[Frame]:
        """Those on screen, with all their components."""
        return [self.lens.reread(frame) for frame in self.transport.shot.frames]

    def tell(self, words: str | None) -> None:
        self.message, self.stale = Message(words, time.perf_counter() + _MESSAGE_S), True

    def toggle_pause(self) -> None:
        replays = self.transport.finished and self.transport.position > 0 and self.transport.seek(0)
        self.paused = not (self.paused or replays)
        self.tell(None)

    def step(self, frames: int) -> None:
        self.paused = True
        self.seek(self.transport.position + frames)

    def skip(self, seconds: float) -> None:
        frames = max(1, round(abs(seconds) * self.reel.fps))
        self.seek(self.transport.position + (frames if seconds > 0 else -frames))

    def seek(self, number: int) -> None:
        length = self.reel.length()
        done = self.transport.seek(number if length is None else min(number, length - 1))
        self.tell(None if done else "A pipe or live stream cannot go back")

    def seek_end(self) -> None:
        if self.reel.seekable:
            self.paused = True
            self.seek(_BEYOND_ANY_END)
        else:
            self.tell("The end of a pipe or live stream is not known")

    def change_speed(self, factor: float) -> None:
        self.transport.set_speed(
            min(max(self.transport.speed * factor, SLOWEST), FASTEST), time.perf_counter()
        )
        self.tell(f"Speed {self.transport.speed:g}x")

    def toggle_loop(self) -> None:
        self.transport.loop = not self.transport.loop
        self.transport.restart(time.perf_counter())  # it may have stood at the end
        self.tell(f"Loop {'on' if self.transport.loop else 'off'}")

    def toggle_fullscreen(self) -> None:
        self.window.fullscreen = not self.window.fullscreen

    def toggle_panel(self, name: str) -> None:
        self.open_panels ^= {name}
        self.stale = True

    def adjust(self, change: Callable[[Lens, Frame], str]) -> None:
        self.tell(change(self.lens, self.transport.shot.frames[0]))

    def reset(self) -> None:
        self.lens = Lens()
        self.viewport.reset()
        self.transport.set_speed(1, time.perf_counter())
        self.tell("As opened")

    def save_frame(self) -> None:
        from yuvkit.app.player.snapshots import save

        shot = self.transport.shot
        for frame, name in zip(shot.frames, self.names, strict=True):
            self.tell(save(to_rgb(self.lens.shown(frame)), name, shot.number))

    def save_window(self) -> None:
        from yuvkit.app.player.snapshots import save

        self.tell(save(self.window.read_pixels(), self.names[0], self.transport.shot.number, "_window"))

    @cached_property
    def _panels(self) -> "Panels":
        from yuvkit.app.player.panels import Panels

        return Panels(self)

    def _draw(self, now: float) -> None:
        self.stale = False
        frames = [self.lens.shown(frame) for frame in self.transport.shot.frames]
        content: Frame | list[Tile] = frames[0]
        if len(frames) > 1:
            content = [Tile(f, overlays=[tag]) for f, tag in zip(frames, self._panels.name_tags, strict=True)]
        panels = self._panels.overlays(now) if self.open_panels or self.message else ()
        self.window.draw(content, view=self.viewport.view, overlays=[*self.captions, *panels])

    def _on_key(self, event: Event) -> None:
        if action := keys.action_for(event):
            action(self)

    def _on_resize(self, event: Event) -> None:
        self.stale = True
