"""`Recording`: what a window shows, written to a file at a steady rate."""

import atexit
import os
import threading
import time
import warnings
from collections.abc import Mapping
from types import TracebackType
from typing import Any, Self

from yuvkit.errors import Notice
from yuvkit.output.streams import draw_as
from yuvkit.output.video_file import VideoFile
from yuvkit.picture.frame import Frame, spec_of
from yuvkit.picture.pixel_format import Size
from yuvkit.scene.view import View

_BACKLOG_S = 2  # how far the file may fall behind the screen before frames are dropped
_BACKLOG_BYTES = 256 << 20
_FITTED = View(filter="auto")


class Recording:
    """Made by `record` on a window or a widget. Close it, or that, to finish the file.

    Time is cut into slots of 1 / fps, and each slot gives the file one frame: a picture that was shown in it,
    or else the last one again.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        screen: Frame,
        fps: float = 25,
        *,
        size: Size | None = None,
        format: str | None = None,
        codec: str | None = None,
        codec_options: Mapping[str, Any] | None = None,
    ) -> None:
        self._file = VideoFile(path, fps, size, format, codec, codec_options, live=True)
        self._whole = size is not None
        self._spec = self._file.spec_for(spec_of(self._even(screen)), View())
        self._last = self._converted(screen)
        self._file.start(self._spec)
        room = _BACKLOG_BYTES // self._spec.format.frame_bytes(self._spec.size)
        self._backlog = max(2, min(room, round(_BACKLOG_S * self._file.rate)))
        self._waiting: dict[int, Frame] = {}  # by slot
        self._next = self._frames = self._dropped = 0
        self._end: int | None = None  # the slot after the last, once it is closed
        self._failure: Exception | None = None
        self._reported, self._process = False, os.getpid()
        self._changed = threading.Condition()
        self._start = time.perf_counter()
        self._thread = threading.Thread(target=self._record, name="yuvkit recording", daemon=True)
        self._thread.start()
        atexit.register(self._close_at_exit)

    @property
    def frames(self) -> int:
        """How many the file has been given."""
        return self._frames

    @property
    def dropped(self) -> int:
        """How many were left out because the encoder or the disk was too slow."""
        return self._dropped

    @property
    def closed(self) -> bool:
        """True also once a failure has stopped it, which `close` then raises."""
        return self._end is not None

    def close(self, *, quietly: bool = False) -> None:
        """Finish the file. `quietly` leaves a failure at the warning that it gave."""
        with self._changed:
            if self._end is None:
                self._end = max([self._slot(), *self._waiting]) + 1
                self._changed.notify()
        self._thread.join()
        atexit.unregister(self._close_at_exit)
        if self._failure is not None and not (quietly or self._reported):
            self._reported = True
            raise self._failure

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close(quietly=error is not None)

    def add(self, screen: Frame) -> None:
        """For the display, after each present. It never waits for the file."""
        picture = self._converted(screen)
        with self._changed:
            if self._end is not None:
                return
            slot, waiting = self._slot(), self._waiting
            self._drop_overdue(slot)
            # A picture that comes early takes the next slot, so jitter at this same rate loses nothing.
            if slot + 1 in waiting:
                waiting[slot] = waiting[slot + 1]
            waiting[slot + (slot in waiting)] = picture

    def _even(self, screen: Frame) -> Frame:
        """Codecs refuse odd sides, and scaling by one pixel would blur everything."""
        width, height = (max(1, side - side % 2) for side in screen.size)
        return (
            screen
            if self._whole or (width, height) == screen.size
            else screen.replace(crop=(0, 0, width, height))
        )

    def _converted(self, screen: Frame) -> Frame:
        return draw_as(self._spec, self._even(screen), _FITTED)

    def _slot(self) -> int:
        return int((time.perf_counter() - self._start) * self._file.rate)

    def _drop_overdue(self, slot: int) -> None:
        if (late := slot - self._backlog - self._next) > 0:
            self._next += late
            self._dropped += late
            for overdue in sorted(n for n in self._waiting if n < self._next):
                self._last = self._waiting.pop(overdue)

    def _take(self) -> tuple[Frame, float] | None:
        """The next frame and its time, once its slot is over."""
        with self._changed:
            while self._end is None and self._slot() <= self._next:
                due = self._start + (self._next + 1) / self._file.rate
                self._changed.wait(max(0, due - time.perf_counter()))
            if self._end is None:
                self._drop_overdue(self._slot())
            elif self._next >= self._end:
                return None
            self._last = self._waiting.pop(self._next, self._last)
            self._next += 1
            return self._last, float((self._next - 1) / self._file.rate)

    def _record(self) -> None:
        try:
            try:
                while (item := self._take()) is not None:
                    self._file.write(*item)
                    self._frames += 1
            except Exception as why:
                self._file.close(why)
                raise
            self._file.close()
        except Exception as why:
            with self._changed:
                self._failure, self._end = why, self._next
                self._waiting.clear()
            warnings.warn(
                f"the recording has stopped after {self._frames:,} frames: {why}", Notice, stacklevel=1
            )

    def _close_at_exit(self) -> None:
        if os.getpid() == self._process:
            self.close(quietly=True)
