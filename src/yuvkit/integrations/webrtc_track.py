"""`Track`: an aiortc video track that sends yuvkit's frames."""

import asyncio
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction
from typing import Any

from yuvkit.errors import MissingExtraError
from yuvkit.output.streams import content_spec, draw_as
from yuvkit.picture.frame import Frame
from yuvkit.picture.pixel_format import Size
from yuvkit.picture.spec import check_size, describe
from yuvkit.scene.overlay import Overlay
from yuvkit.scene.tiles import as_content
from yuvkit.scene.view import View, check_view

try:
    from aiortc.mediastreams import MediaStreamError, MediaStreamTrack
except ImportError as why:
    raise MissingExtraError("WebRTC needs aiortc; install it with: pip install aiortc") from why

_CLOCK_RATE = 90_000
# A receiver shows a frame only once the next begins, and one that joins or loses a packet needs a new one.
_REPEAT_S = 0.2


class Track(MediaStreamTrack):
    """A video track for `RTCPeerConnection.addTrack`. Submit frames from any thread; the newest wins.

    WebRTC's codecs carry no colour tags here, so frames go out as what receivers assume: 8-bit 4:2:0, BT.601,
    limited range. Without `size`, each goes at its own, rounded down to even sides.
    """

    kind = "video"

    def __init__(self, size: Size | None = None) -> None:
        super().__init__()
        self._size = None if size is None else _even(check_size(size))
        self._lock = threading.Lock()
        self._newest: Frame | None = None
        self._submitted = self._kept = self._dropped = 0
        self._fresh = False
        self._waiters: list[tuple[asyncio.AbstractEventLoop, asyncio.Event]] = []
        self._start: float | None = None
        self._pts = -1

    @property
    def dropped(self) -> int:
        """How many frames a newer one replaced before they were sent."""
        return self._dropped

    @property
    def closed(self) -> bool:
        return self.readyState == "ended"

    def submit(
        self, frame: Any, overlays: Iterable[Overlay] | None = None, *, view: View | None = None
    ) -> bool:
        """Take a frame, or a list of frames and tiles, whose memory is then free. False once stopped."""
        content, view = as_content(frame), check_view(view)
        if self.closed:
            return False
        with self._lock:
            self._submitted = turn = self._submitted + 1
        own = content_spec(content, self._size).display_size
        size = self._size or _even(own)
        if self._size is None and size != own and min(own) > 1 and isinstance(content, Frame):
            content = content.region((0, 0, *size))  # scaling by one pixel would blur everything
        spec = describe("yuv420p", size, matrix="bt601", range="limited", siting="left")
        picture = draw_as(spec, content, view, overlays)
        with self._lock:
            self._dropped += self._fresh or turn < self._kept
            if turn > self._kept:  # another thread's later frame may have been converted sooner
                self._newest, self._kept, self._fresh = picture, turn, True
        self._wake()
        return True

    async def recv(self) -> Any:
        """For aiortc: the next `av.VideoFrame`. While nothing new comes, the last is repeated."""
        waiter = (asyncio.get_running_loop(), asyncio.Event())
        with self._lock:
            self._waiters.append(waiter)
        try:
            while not (self._fresh or self.closed):
                try:
                    await asyncio.wait_for(waiter[1].wait(), None if self._newest is None else _REPEAT_S)
                except TimeoutError:
                    break
                waiter[1].clear()
        finally:
            with self._lock:
                self._waiters.remove(waiter)
        with self._lock:
            frame, self._fresh = self._newest, False
        if self.closed or frame is None:
            raise MediaStreamError
        now, picture = time.perf_counter(), frame.to_av()
        self._start = now if self._start is None else self._start
        self._pts = max(self._pts + 1, round((now - self._start) * _CLOCK_RATE))
        picture.time_base, picture.pts = Fraction(1, _CLOCK_RATE), self._pts
        return picture

    def stop(self) -> None:
        super().stop()
        self._wake()

    def _wake(self) -> None:
        with self._lock:
            waiters = list(self._waiters)
        for loop, event in waiters:
            with suppress(RuntimeError):  # the loop has closed
                loop.call_soon_threadsafe(event.set)


def _even(size: Size) -> Size:
    return max(2, size[0] - size[0] % 2), max(2, size[1] - size[1] % 2)
