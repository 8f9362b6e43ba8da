"""Decoding a compressed file from exactly the frame that was asked for."""

from collections.abc import Generator, Iterator
from itertools import chain, islice
from typing import Any

from yuvkit.errors import SourceError
from yuvkit.picture.frame import Frame
from yuvkit.sources.decoder import Decoder, Packet, Picture
from yuvkit.sources.faults import ContentError
from yuvkit.sources.files import File
from yuvkit.sources.timeline import Group, Mark, Timeline, numbered


class Playhead:
    """One run of `frames` at a time."""

    def __init__(
        self, file: File, given: dict[str, Any], timeline: Timeline, decoder: Decoder | None
    ) -> None:
        self._file, self._given, self._timeline = file, given, timeline
        self._decoder = decoder or Decoder(file, given)
        self._length = file.length()

    def frames(self, start: int) -> Generator[tuple[int, Frame, bool]]:
        """Every index from `start` to the end, its frame, and whether that stands in for a damaged one."""
        index, before = start, None
        for number, picture in self._pictures(start):
            for missing in range(index, number):
                yield missing, self._frame(before or picture, missing), True
            if number >= index:
                yield number, self._frame(picture, number), False
            index, before = max(index, number + 1), picture
        self.check_length()
        while self._timeline.has(index):
            if before is None:
                raise ContentError(f"frame {index:,} of {self._file.name!r} is damaged and cannot be decoded")
            yield index, self._frame(before, index), True
            index += 1

    def check_length(self) -> None:
        """To FFmpeg, a file that has shrunk has merely ended."""
        if self._file.length() < self._length:
            raise SourceError(f"{self._file.name!r} was cut short while it was open; open it again")

    def _frame(self, picture: Picture, index: int) -> Frame:
        return self._decoder.frame(picture, self._timeline.time(index))

    def _pictures(self, start: int) -> Iterator[tuple[int, Picture]]:
        begin, wanted = self._timeline.start_for(start)
        packets = numbered(self._packets_from(begin), begin.first_packet)
        current, seen = begin, 0
        for picture in self._decoder.decode(packets):
            located = None if picture.pts is None else self._timeline.locate(picture.pts)
            if located is None or located[0].first_packet < wanted.first_packet:
                continue
            group, number = located
            current, seen = group, seen + 1 if group is current else 1
            if not group.counted:
                yield number, picture
            elif seen <= group.frames:
                yield group.first_frame + seen - 1, picture

    def _packets_from(self, group: Group) -> Iterator[Packet]:
        """Demuxers seek roughly, and some not at all. Then the packets are counted from the start."""
        mark = group.mark
        stamps = [stamp for stamp in (mark.pts, mark.dts) if stamp is not None]
        if self._decoder.is_timed and stamps and self._decoder.seek(min(stamps)):
            packets = self._decoder.packets()
            for packet in packets:
                if Mark.of(packet)[:3] == mark[:3]:
                    return chain([packet], packets)
                if (packet.pos or 0) > (mark.position or 0):
                    break
        self._decoder.close()
        self._decoder = Decoder(self._file, self._given)
        return islice(self._decoder.packets(), group.first_packet, None)

    def close(self) -> None:
        self._decoder.close()
