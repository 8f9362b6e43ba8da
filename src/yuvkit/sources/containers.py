"""Compressed files, in which any frame can be asked for by its index."""

import os
import threading
from contextlib import closing
from typing import Any

from yuvkit.errors import SourceError
from yuvkit.picture.frame import Frame
from yuvkit.sources.ahead import Ahead
from yuvkit.sources.decoded import as_described, describe_decoded, no_frames
from yuvkit.sources.decoder import Decoder
from yuvkit.sources.faults import closed
from yuvkit.sources.files import File
from yuvkit.sources.playhead import Playhead
from yuvkit.sources.reader import SeekingReader
from yuvkit.sources.timeline import Timeline, numbered


class ContainerFile(SeekingReader):
    """Reading in order takes frames that a thread has decoded; a jump restarts it at a key frame."""

    def __init__(self, file: File, given: dict[str, Any]) -> None:
        self.path, self._file, self._given = file.path, file, given
        self._closed = False
        decoder = Decoder(file, given)
        picture = next(decoder.decode(numbered(decoder.packets(), 0)), None)
        if picture is None:
            raise no_frames(file.name)
        self._first = decoder.frame(picture, 0)
        self.description = describe_decoded(decoder, self._first, given)
        self._first_packet: int = picture.pts or 0
        self._decoded = None
        if picture.interlaced_frame and not decoder.is_timed:  # a packet may be a frame, or only a field
            with closing(Decoder(file, given)) as counter:
                self._decoded = {each.pts for each in counter.decode(numbered(counter.packets(), 0))}
        self._start(decoder)

    def _start(self, decoder: Decoder | None) -> None:
        self._process, self._lock = os.getpid(), threading.Lock()
        scanner = Decoder(self._file, self._given)
        self._timeline = Timeline(scanner, self._first_packet, self._decoded)
        self._playhead = Playhead(self._file, self._given, self._timeline, decoder)
        self._ahead: Ahead[tuple[int, Frame, bool]] | None = None
        self._latest = 0, self._first
        self._coming = 0  # the index that `_ahead` gives next

    def _follow_fork(self) -> None:
        if os.getpid() != self._process:
            self._start(None)

    def count(self) -> int:
        self._follow_fork()
        return self._timeline.count()

    def read(self, index: int) -> Frame | None:
        self._follow_fork()
        with self._lock:
            if self._closed:
                raise closed(self._file.name)
            if index != self._latest[0]:
                if not self._timeline.has(index):
                    self._playhead.check_length()
                    return None
                self._decode_to(index)
            return as_described(self._latest[1], self._first, self.description)

    def _decode_to(self, index: int) -> None:
        if self._ahead is None or not self._timeline.start_for(index)[0].first_frame <= self._coming <= index:
            if self._ahead is not None:
                self._ahead.stop(wait=True)
            self._ahead, self._coming = Ahead(self._playhead.frames(index)), index
        while self._coming <= index:
            try:
                taken = self._ahead.take()
            except SourceError:
                self._ahead = None
                raise
            if taken is None:
                raise closed(self._file.name)
            number, frame, stands_in = taken
            self._latest, self._coming = (number, frame), number + 1
            if stands_in:
                self.description.notice(
                    f"Some frames of {self._file.name!r} could not be decoded; a neighbor stands in for each."
                )

    def close(self) -> None:
        self._closed = True
        if os.getpid() == self._process:
            if ahead := self._ahead:
                ahead.stop()  # which ends a read that holds the lock
            with self._lock:
                if self._ahead is not None:
                    self._ahead.stop(wait=True)
                self._timeline.close()
                self._playhead.close()
        self._file.close()
