"""`Writer`: frames to a file, encoded on a thread."""

import atexit
import os
import queue
import threading
from collections.abc import Iterable, Mapping
from types import TracebackType
from typing import Any, BinaryIO, Self

from yuvkit.errors import OptionError, SourceError
from yuvkit.options import number
from yuvkit.output.streams import content_spec, draw_as
from yuvkit.output.video_file import VideoFile
from yuvkit.picture.frame import Frame
from yuvkit.picture.pixel_format import PixelFormat, Size
from yuvkit.picture.spec import FrameSpec
from yuvkit.render import Renderer
from yuvkit.scene.overlay import Overlay
from yuvkit.scene.tiles import as_content
from yuvkit.scene.view import View, check_view

_QUEUED_FRAMES = 4
CLOSEST_S = 0.001  # Matroska counts milliseconds
_LATEST_S = 1e9


class Writer:
    """Writes raw frames, Y4M, MP4, MOV, MKV or WebM, as the name's ending or `container` says.

    The first picture settles whatever is not given, and later ones are converted to match. Use it from one
    thread at a time.
    """

    def __init__(
        self,
        path: str | os.PathLike[str] | BinaryIO,
        fps: float = 25,
        size: Size | None = None,
        format: str | PixelFormat | None = None,
        codec: str | None = None,
        codec_options: Mapping[str, Any] | None = None,
        *,
        container: str | None = None,
        matrix: str | None = None,
        range: str | None = None,
        siting: str | None = None,
    ) -> None:
        tags = {"matrix": matrix, "range": range, "siting": siting}
        self._file = VideoFile(path, fps, size, format, codec, codec_options, container, tags)
        self._spec: FrameSpec | None = None
        self._queue: queue.Queue[tuple[Frame, float] | None] = queue.Queue(_QUEUED_FRAMES)
        self._thread = threading.Thread(target=self._encode, name="yuvkit writer", daemon=True)
        self._renderer: Renderer | None = None  # only effects need one
        self._failure: Exception | None = None
        self._frames, self._closed, self._process = 0, False, os.getpid()
        self._timed = (0, 0.0)  # the number and time of the last frame that was given one

    @property
    def frames(self) -> int:
        """How many have been taken."""
        return self._frames

    @property
    def closed(self) -> bool:
        return self._closed

    def write(
        self,
        frame: Any,
        view: View | None = None,
        overlays: Iterable[Overlay] | None = None,
        *,
        time: float | None = None,
    ) -> None:
        """Add a frame, or a list of frames and tiles. Their memory is free again when this returns.

        It waits while the encoder is a few frames behind. `time` is seconds from the start, for a compressed
        file whose frames are unevenly spaced; by default each follows the last by 1 / fps.
        """
        if self._failure is not None:
            self.close()
            raise self._failure
        if self._closed:
            raise SourceError(f"the writer of {self._file.name!r} is closed; write frames before closing it")
        view, seconds = check_view(view), self._seconds(time)
        content = as_content(frame)
        spec = self._spec or self._file.spec_for(content_spec(content, self._file.size), view or View())
        picture = draw_as(spec, content, view, overlays, self._started_renderer)
        if self._spec is None:
            self._file.start(spec)
            self._spec = spec
            self._thread.start()
            atexit.register(self._close_at_exit)
        self._queue.put((picture, seconds))
        if time is not None:
            self._timed = (self._frames, seconds)
        self._frames += 1

    def close(self) -> None:
        """Wait for the encoder and finish the file, or raise what went wrong. No frames make no file."""
        self._close(None)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        # Ctrl-C and sys.exit are the usual ends of a capture, and no failures.
        self._close(error if isinstance(error, Exception) else None)

    def _started_renderer(self) -> Renderer:
        self._renderer = self._renderer or Renderer()
        return self._renderer

    def _seconds(self, time: float | None) -> float:
        index, then = self._timed
        if time is None:
            return then + float((self._frames - index) / self._file.rate)
        seconds, last = (
            number("time", time, 0, _LATEST_S),
            then + (self._frames - 1 - index) / self._file.rate,
        )
        if self._frames and seconds < last + min(CLOSEST_S, 1 / float(self._file.rate)) - 1e-9:
            raise OptionError(
                f"time must rise by a millisecond or more from frame to frame, got {seconds:g} after {last:g}"
            )
        return seconds

    def _encode(self) -> None:
        while (item := self._queue.get()) is not None:
            if self._failure is None:  # otherwise keep taking frames, so that `write` is never left waiting
                try:
                    self._file.write(*item)
                except Exception as why:
                    self._failure = why
            del item

    def _close(self, error: BaseException | None) -> None:
        renderer, self._renderer = self._renderer, None
        if renderer is not None:
            renderer.close()
        if self._closed or self._spec is None:
            self._closed = True
            return
        self._queue.put(None)
        self._thread.join()
        self._closed = True
        atexit.unregister(self._close_at_exit)
        self._file.close(error or self._failure)
        if self._failure is not None and error is None:
            raise self._failure

    def _close_at_exit(self) -> None:
        if os.getpid() == self._process:
            self.close()
