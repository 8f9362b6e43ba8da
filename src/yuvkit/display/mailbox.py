"""The hand-over of frames from producers on any thread to the one thread that draws. It knows no toolkit."""

import itertools
import threading
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from yuvkit.backends.host import host
from yuvkit.backends.interface import Stats
from yuvkit.errors import ArgumentTypeError
from yuvkit.options import switch
from yuvkit.picture.coerce import as_frame
from yuvkit.picture.frame import Frame, blank_frame, spec_of
from yuvkit.scene.overlay import Overlay, check_overlays
from yuvkit.scene.plan import Key
from yuvkit.scene.tiles import LogicalRect, Tile, check_tile_rect
from yuvkit.scene.view import View, check_view

StreamLayout = Mapping[Any, LogicalRect | None]

_versions = itertools.count()  # shared, so that a stream that is removed and comes back never repeats one


class Submitted(NamedTuple):
    """Every stream as it now stands, in drawing order: `plan(tiles, size, keys=keys)` draws it."""

    tiles: list[Tile]
    keys: list[Key]
    streams: list[Hashable]


class _Submission(NamedTuple):
    frame: Frame
    version: int
    recyclable: bool  # its memory is the mailbox's


@dataclass(slots=True)
class _StreamState:
    waiting: _Submission | None = None  # submitted, and not yet taken
    taken: _Submission | None = None  # the drawing thread may be reading it
    view: View | None = None
    overlays: tuple[Overlay, ...] = ()
    tile: Tile | None = None  # all of the above, until one of them changes
    spares: list[Frame] = field(default_factory=list)

    def recycle(self, submission: _Submission | None) -> None:
        if submission is not None and submission.recyclable:
            self.spares.append(submission.frame)


class Mailbox:
    """Holds the newest frame of each stream. A stream goes round three buffers, so nobody waits.

    `wake` is called on the submitting thread when there is something to `take`, once until that is done.
    """

    def __init__(self, wake: Callable[[], None] = lambda: None) -> None:
        self.changed = False  # since the last `take`
        self.closed = False
        self.dropped = 0  # frames that a newer one replaced before they were shown
        self._drops_counted = 0
        self._wake = wake
        self._lock = threading.RLock()  # a signal handler or finalizer may call in while its thread holds it
        self._streams: dict[Hashable, _StreamState] = {}
        self._layout: dict[Hashable, LogicalRect | None] = {}

    def submit(
        self,
        frame: Any,
        stream: Hashable = 0,
        view: View | None = None,
        overlays: Iterable[Overlay] | None = None,
        copy: bool = True,
    ) -> bool:
        """Set a stream's frame, view and overlays together; None keeps the last. False once closed."""
        if self.closed:
            return False
        check_stream(stream)
        view, copy = check_view(view), switch("copy", copy)
        new_overlays = None if overlays is None else check_overlays(overlays)
        submission = None
        if frame is not None:
            frame = as_frame(frame)
            submission = _Submission(self._copy(frame, stream) if copy else frame, next(_versions), copy)
        with self._lock:
            if self.closed:
                return False
            state = self._streams.get(stream) or self._streams.setdefault(stream, _StreamState())
            if submission is not None:
                self.dropped += state.waiting is not None
                state.recycle(state.waiting)
                state.waiting = submission
            state.view = view or state.view
            if new_overlays is not None:
                state.overlays = new_overlays
            state.tile = None
        self._signal_change()
        return True

    def remove(self, stream: Hashable) -> None:
        """Take a stream off the screen, if it is there. Submitting to it again brings it back."""
        check_stream(stream)
        with self._lock:
            removed = self._streams.pop(stream, None)
        if removed is not None:
            self._signal_change()

    def clear(self, stream: Hashable) -> None:
        """Drop a stream's frame and overlays. It keeps its place and its view."""
        check_stream(stream)
        with self._lock:
            if not self.closed:
                self._streams[stream] = _StreamState(view=self._streams.get(stream, _StreamState()).view)
        self._signal_change()

    @property
    def layout(self) -> StreamLayout:
        """Streams' rectangles in logical pixels, drawn in this order over the grid that the others form.

        In the grid, streams listed with None come first, then numbered ones in order, then the rest as
        they arrived.
        """
        return dict(self._layout)

    @layout.setter
    def layout(self, layout: StreamLayout | None) -> None:
        if layout is not None and not isinstance(layout, Mapping):
            raise ArgumentTypeError(
                f"a layout is a dict of stream: (x, y, width, height), got {type(layout).__name__}"
            )
        rects = {s: None if rect is None else check_tile_rect(rect) for s, rect in (layout or {}).items()}
        with self._lock:
            self._layout = rects
            for state in self._streams.values():
                state.tile = None
        self._signal_change()

    def drop(self) -> None:
        """Count a frame that was taken or drawn, and then never shown."""
        with self._lock:
            self.dropped += 1

    def count_drops(self, stats: Stats) -> None:
        """Add the drops since the last call to `stats`."""
        with self._lock:
            stats.dropped += self.dropped - self._drops_counted
            self._drops_counted = self.dropped

    def take(self) -> Submitted:
        """For the one drawing thread. The frames stay untouched until its next `take`."""
        submitted = Submitted([], [], [])
        with self._lock:
            self.changed = False
            for stream in self._in_drawing_order():
                state = self._streams[stream]
                if state.waiting is not None:
                    state.recycle(state.taken)
                    state.taken, state.waiting = state.waiting, None
                frame, version, _ = state.taken or (None, None, False)
                if state.tile is None:
                    state.tile = Tile(frame, self._layout.get(stream), state.view, state.overlays)
                submitted.tiles.append(state.tile)
                submitted.keys.append((("stream", stream), version))
                submitted.streams.append(stream)
        return submitted

    def close(self) -> None:
        """Let go of every frame, and ignore those that still come."""
        with self._lock:
            self.closed = True
            self._streams = {}

    def _copy(self, frame: Frame, stream: Hashable) -> Frame:
        with self._lock:
            state = self._streams.get(stream)
            spare = state.spares.pop() if state and state.spares else None
        if spare is None or spare.size != frame.size or spare.format != frame.format:
            spare = blank_frame(spec_of(frame))
        copy_plane = host().copy_plane
        for target, source in zip(spare.planes, frame.planes, strict=True):
            copy_plane(target, source)
        return Frame(spec_of(frame), spare.planes, frame.time, False)

    def _signal_change(self) -> None:
        with self._lock:
            signalled, self.changed = self.changed, True
        if not signalled and not self.closed:
            self._wake()

    def _in_drawing_order(self) -> list[Hashable]:
        # Numbers are sorted because the order in which cameras' threads first deliver is chance.
        unlisted = [stream for stream in self._streams if stream not in self._layout]
        unlisted.sort(key=lambda s: (0, s) if hasattr(s, "__index__") else (1, 0))
        listed = [stream for stream in self._layout if stream in self._streams]
        return [
            *(stream for stream in listed if self._layout[stream] is None),
            *unlisted,
            *(stream for stream in listed if self._layout[stream] is not None),
        ]


def check_stream(stream: object) -> None:
    try:
        hash(stream)
    except TypeError:
        raise ArgumentTypeError(
            f"a stream is named by a number, a string or another hashable, got {type(stream).__name__}"
        ) from None
