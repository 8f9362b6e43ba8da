"""Compressed files, in which any frame can be asked for by its index."""

import os
from bisect import bisect_right
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any

from yuvkit.picture.frame import Frame
from yuvkit.sources.compressed.decoder import damage_notice
from yuvkit.sources.compressed.index import FrameIndex
from yuvkit.sources.description import Description
from yuvkit.sources.files import File, ProcessLock
from yuvkit.sources.reader import FRAMES_AHEAD, ROUNDING_S, ReadAhead, SeekingReader, off_main_thread


class ContainerFile(SeekingReader):
    def __init__(self, file: File, given: dict[str, Any]) -> None:
        self.description, self.path = Description(file.name, "", dict(given)), file.path
        self._file, self._given = file, given
        self._previous = -1  # the index last read
        self._opening, self._reading = ProcessLock(), ProcessLock()
        # By process, since a forked child has none of the decoder's threads.
        self._opened: dict[int, tuple[FrameIndex, ReadAhead]] = {}
        self._open()

    def _open(self) -> tuple[FrameIndex, ReadAhead]:
        with self._opening():
            if os.getpid() not in self._opened:
                index = off_main_thread(partial(FrameIndex, self._file, self._given, self.description.notice))
                read = partial(_frame, index, self.description)
                with ExitStack() as on_failure:
                    on_failure.callback(index.close)
                    read(0)  # which describes the clip
                    on_failure.pop_all()
                worker = ReadAhead(self, self._file.name, self._file.close, read, index.close, gather=0.01)
                self._opened[os.getpid()] = index, worker
            return self._opened[os.getpid()]

    def read(self, index: int) -> Frame | None:
        worker = self._open()[1]
        with self._reading():
            # After a jump another is likely, and would have to wait for the frames being read ahead.
            ahead = FRAMES_AHEAD if 0 < index - self._previous <= FRAMES_AHEAD else 0
            self._previous = index
            return worker.get(index, ahead)

    def _index_until(self, is_enough: Callable[[FrameIndex], bool]) -> FrameIndex:
        index = self._open()[0]
        if not index.is_complete and not is_enough(index):
            off_main_thread(lambda: index.extend(lambda: is_enough(index)))
        return index

    def count(self, enough: int | None = None) -> int:
        return len(self._index_until(lambda index: enough is not None and len(index.times) >= enough).times)

    def time(self, index: int) -> float:
        return (
            self.description.time_of(0)
            + self._index_until(lambda known: len(known.times) > index).times[index]
        )

    def index_at(self, seconds: float) -> int:
        seconds += ROUNDING_S - self.description.time_of(0)
        latest = seconds + self._open()[0].rounding
        times = self._index_until(lambda index: bool(index.times) and index.times[-1] > latest).times
        if seconds >= times[-1] + 1 / self.description.fps:
            return len(times)
        return bisect_right(times, latest) - 1

    def close(self) -> None:
        for _, worker in self._opened.values():
            worker.close()


def _frame(index: FrameIndex, description: Description, number: int) -> Frame | None:
    picture = index.picture(number)
    if index.has_met_damage:
        description.notice(damage_notice(description.name))
    if picture is None:
        return None
    return index.decoder.frame(picture, index.times[number] if number else 0.0, description)
