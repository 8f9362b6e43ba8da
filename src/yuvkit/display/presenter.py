"""Keeping a picture on a window, a widget or a notebook cell up to date. It knows no toolkit."""

import math
import os
import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Protocol

from yuvkit.backends.interface import Image, Stats, Surface
from yuvkit.backends.supervisor import Supervisor
from yuvkit.display.events import Event, Point
from yuvkit.display.mailbox import Mailbox, check_stream
from yuvkit.display.retained import RetainedScene
from yuvkit.display.wall import Hit, Wall
from yuvkit.errors import BackendError, DeviceLostError, Error
from yuvkit.options import fields, number, switch
from yuvkit.picture.frame import Frame
from yuvkit.picture.pixel_format import Size
from yuvkit.scene.quad import Plan
from yuvkit.scene.view import View
from yuvkit.signals import signals_deferred

if TYPE_CHECKING:
    from yuvkit.output.recording import Recording

RETRY_S = 0.05  # between tries to show a picture that the display refused
_UNSEEN_RATE = 240  # frames a second, at most, that are taken for nobody to see when vsync is off
_SLOW_REFUSAL_S = 0.1  # longer than this, the driver waited for an image until its timeout
_PAUSE_PER_WAIT = 9  # so that such waits take a tenth of the thread's time
_SHORTEST_INTERVAL_S = 1 / 120


class Drawable(Surface, Protocol):
    """A surface, with what a presenter must know of its state."""

    damaged: bool  # the screen has lost the picture; the presenter clears this

    @property
    def pixel_size(self) -> Size: ...

    @property
    def density(self) -> float: ...

    @property
    def visible(self) -> bool: ...

    @property
    def composited(self) -> bool:
        """As in `NativeWindow`."""

    @property
    def refresh_rate(self) -> float: ...


class Presenter:
    """Shows the last of what was drawn and what was submitted.

    Only `mailbox`, `solo` and `stats` are for any thread, which then calls `wake`. `view` serves submitted
    frames that have none.
    """

    def __init__(
        self,
        drawable: Drawable,
        wake: Callable[[], None],
        backend: str,
        *,
        vsync: bool,
        adapter: str | int | None = None,
        upload: str | None = None,
        view: View | None = None,
        zoomable: bool = False,
    ) -> None:
        self._wall = Wall(switch("zoomable", zoomable))
        self._vsync = switch("vsync", vsync)
        # There a driver's vsync would stall the thread while the window is covered, so a timer stands in.
        self._timer_vsync = self._vsync and drawable.composited
        self.supervisor = Supervisor(
            backend, drawable, vsync=self._vsync and not self._timer_vsync, adapter=adapter, upload=upload
        )
        self.mailbox = Mailbox(wake)
        self.scene = RetainedScene()
        self.refused = False  # by the display, the last time that it was given a picture
        self._drawable = drawable
        self._wake = wake
        self._view = view
        self._recordings: list[Recording] = []
        self._stale = True  # the screen lacks `scene`
        self._ever_shown = True  # of `scene`
        self._shown_with: object = None  # `_conditions`, when last presented
        self._effects: set[str] = set()  # the code of those last shown
        self._collected_at = self._next_frame_at = self._retry_at = self._paused_until = -math.inf

    def draw(self, scene: RetainedScene) -> None:
        """Show this in place of anything submitted so far, and let go of the memory that it borrows."""
        drawable = self._drawable
        with signals_deferred:
            self.collect()
            shown = self._may_present() and self._present(scene)
            if not shown:
                self._record(scene, shown=False)
            if shown and not (self._wall.zoomable or self._wall.changes_layout):
                scene.release_borrowed(drawable.pixel_size, drawable.density)
            else:
                scene.keep_copies()
            self._replace(scene, shown)
        if self._timer_vsync or not shown:
            self._limit_rate()

    def refresh(self) -> bool:
        """Show what was submitted, damaged or refused, and say whether anything reached the screen."""
        if not self._may_present() or self.retry_in > 0:
            if self._recordings:
                self.collect()
            return False
        self.collect()
        return self.present_if_stale()

    def collect(self) -> None:
        """Take what was submitted."""
        if self.mailbox.changed:
            with signals_deferred:
                scene, solo = RetainedScene.from_mailbox(self.mailbox.take(), self._view), self.solo
                self._wall.forget_all_but(scene.streams)
                enlarged = None if solo is None else scene.submitted_tile(solo)
                if enlarged is not None and enlarged is self.scene.submitted_tile(solo):
                    self.scene = scene  # only hidden streams have changed
                else:
                    self._replace(scene, False)
                    if self.refused or not self._drawable.visible:
                        self._record(scene, shown=False)
                self._collected_at = time.perf_counter()
                self.mailbox.count_drops(self.supervisor.stats)

    def present_if_stale(self) -> bool:
        if not (self.stale and self._may_present()):
            return False
        with signals_deferred:
            self._stale = True
            if not self._present(self.scene):
                return False
            self._stale, self._ever_shown = False, True
        if self._timer_vsync:
            self._limit_rate()
        return True

    def read_pixels(self) -> Image:
        """The newest picture, whether or not it could be shown."""
        self.collect()
        for _ in range(2):
            self.present_if_stale()
            if self.stale:
                break
            with suppress(DeviceLostError):
                return self.supervisor.read_pixels()
            self._stale = True  # and presenting it again restarts the device
        return self.supervisor.render(self.plan(self.scene))

    def plan(self, scene: RetainedScene) -> Plan:
        return scene.plan(
            self._drawable.pixel_size, self._drawable.density, self._wall, self.supervisor.read_pixels
        )

    def hit(self, position: Point) -> Hit | None:
        x, y = (number("position", n) for n in fields("position", position, "x", "y"))
        layout = self.scene.layout(self._drawable.pixel_size, self._drawable.density)
        return self._wall.arrange(layout).hit((x, y))

    def handle(self, event: Event) -> None:
        """Let a mouse or wheel event zoom, pan or solo a tile, if `zoomable`."""
        if self._wall.zoomable and self._wall.handle(
            event, self.scene.layout(self._drawable.pixel_size, self._drawable.density)
        ):
            self._stale = True
            self._wake()

    @property
    def zoomable(self) -> bool:
        return self._wall.zoomable

    @property
    def solo(self) -> Hashable | None:
        return self._wall.solo

    @solo.setter
    def solo(self, stream: Hashable | None) -> None:
        check_stream(stream)
        self._wall.solo = stream
        self._wake()

    def record(self, path: str | os.PathLike[str], fps: float, **options: Any) -> "Recording":
        from yuvkit.output.recording import Recording

        recording = Recording(path, Frame.from_array(self.read_pixels(), "rgb0"), fps, **options)
        self._recordings.append(recording)
        return recording

    def wait_for_more_streams(self) -> None:
        """A present for each frame of each camera would be hundreds a second, more than a screen shows."""
        if len(self.scene.streams) > 2:
            time.sleep(max(0.0, self._collected_at + _SHORTEST_INTERVAL_S - time.perf_counter()))

    def suspend(self) -> None:
        """Call it before the toolkit destroys the native window. The picture comes back on the next one."""
        self._stale = True
        self.supervisor.suspend()

    def close(self) -> None:
        self.mailbox.close()
        self.mailbox.count_drops(self.supervisor.stats)
        self.scene = RetainedScene()
        self.supervisor.close()
        while self._recordings:
            self._recordings.pop().close(quietly=True)

    @property
    def stale(self) -> bool:
        return self._stale or self._drawable.damaged or self._shown_with != self._conditions()

    @property
    def retry_in(self) -> float:
        """Seconds until `refresh` will try a refused picture again."""
        return 0.0 if self._drawable.damaged else self._retry_at - time.perf_counter()

    @property
    def stats(self) -> Stats:
        self.mailbox.count_drops(self.supervisor.stats)
        return self.supervisor.stats

    def _replace(self, scene: RetainedScene, shown: bool) -> None:
        if not self._ever_shown and self._drawable.visible:
            self.mailbox.drop()
        self.scene, self._stale, self._ever_shown = scene, not shown, shown

    def _conditions(self) -> object:
        """What a picture depends on, besides the scene and the mouse."""
        return self._drawable.pixel_size, self._drawable.density, self.solo

    def _record(self, scene: RetainedScene, shown: bool) -> None:
        """A picture that was not `shown` is drawn off screen, so a minimised window still records."""
        self._recordings = [recording for recording in self._recordings if not recording.closed]
        if self._recordings:
            with suppress(Error):  # presenting it reports that
                pixels = (
                    self.supervisor.shown() if shown else (self.supervisor.render(self.plan(scene)), "rgb0")
                )
                for recording in self._recordings:
                    recording.add(Frame.from_array(*pixels))

    def _may_present(self) -> bool:
        return self._drawable.visible and (not self.refused or time.perf_counter() >= self._paused_until)

    def _present(self, scene: RetainedScene) -> bool:
        drawable, conditions, plan = self._drawable, self._conditions(), self.plan(scene)
        effects = {call.code for call in plan.effects.values()}
        if effects - self._effects:
            # A new effect may fail to compile after its back end has replaced the one that holds the picture.
            self.scene.keep_still(self.supervisor.read_pixels)
        start = time.perf_counter()
        self._stale, drawable.damaged = True, False  # in case it fails halfway
        try:
            shown = self.supervisor.present(plan)
        except BackendError:
            if drawable.exists():
                raise
            shown = False  # it was destroyed under us, which closes it quietly
        if shown:
            self._shown_with, self._effects, self._retry_at = conditions, effects, -math.inf
            self._record(scene, shown=True)
        else:
            now = time.perf_counter()
            waited = self.refused and now - start > _SLOW_REFUSAL_S  # a first frame is slow for other reasons
            self._paused_until = now + waited * _PAUSE_PER_WAIT * (now - start)
            self._retry_at = max(self._paused_until, now + RETRY_S)
        self.refused = not shown
        return shown

    def _limit_rate(self) -> None:
        """Hold frames to the display's rate where the driver does not. Slower ones never wait."""
        now, rate = time.perf_counter(), self._drawable.refresh_rate if self._vsync else _UNSEEN_RATE
        self._next_frame_at = max(self._next_frame_at + 1 / rate, now)
        if self._next_frame_at > now:
            time.sleep(self._next_frame_at - now)
