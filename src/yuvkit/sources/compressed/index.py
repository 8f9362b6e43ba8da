"""Which frame of a compressed file is which, and how to get back to it.

Frame N is the Nth picture that a decoder gives from the start of the file. The index grows from frame 0 in
two ways:

- Where the headers show a GOP to be regular, its frames are predicted from them, with no decoding.
- Anywhere else they are decoded, and a checksum of each is kept.

A jump decodes from an earlier key frame, and what comes out is checked against the index. A predicted GOP's
key frame is known to be a clean start. Any other is only tried, and counts if the checksum is the same.
"""

import threading
import zlib
from array import array
from bisect import bisect_right
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, suppress
from copy import copy
from itertools import islice, pairwise
from typing import Any, NamedTuple

from yuvkit.errors import ContentError, closed_error
from yuvkit.picture.frame import Frame
from yuvkit.picture.pyav import av_description, in_known_format
from yuvkit.sources.compressed.bitstream import HeaderParser, UnclearError, parser_for
from yuvkit.sources.compressed.decoder import LONGEST_DELAY, Clock, Decoder, Picture, no_frames
from yuvkit.sources.compressed.demuxer import Demuxer, Mark, Packet
from yuvkit.sources.files import File

_PREDICTED = -1  # in place of a checksum
_ALL = 1 << 62


class _Shown(NamedTuple):
    order: int
    packet: int
    timestamp: int | None


class _Packets(NamedTuple):
    """Those from one that is flagged as a key frame up to the next."""

    key: Mark
    is_open: bool
    leading: list[_Shown]  # shown before the key frame, in display order
    trailing: list[_Shown] | None  # the key frame and those after it; None if any header is unclear


class _Gop(NamedTuple):
    key: Mark
    frames: list[_Shown] | None  # from its key frame up to the next, if they can be predicted


class _Scanner:
    """Reads packets and their headers, only as far as it is asked to."""

    def __init__(self, file: File, options: dict[str, Any], decoder: Decoder) -> None:
        parser = parser_for(decoder.codec)
        # The packets known to replace no parameter set. With no parser, checksums stand guard instead.
        self.steady_packets = _ALL if parser is None else 0
        self._file, self._options, self._stream = file, options, decoder.stream.index
        self._demuxer: Demuxer | None = None
        self._gops: list[_Gop] = []
        self._scanned = 0  # packets that the GOPs cover
        self._coming = iter(()) if parser is None else self._judge(self._split(parser))

    def gop_of(self, packet: int) -> _Gop | None:
        while self._scanned <= packet and (gop := next(self._coming, None)):
            self._gops.append(gop)
        if not self._gops or packet >= self._scanned:
            return None
        return self._gops[bisect_right(self._gops, packet, key=lambda gop: gop.key.number) - 1]

    def gop_after(self, gop: _Gop) -> _Gop | None:
        if gop is self._gops[-1]:
            return self.gop_of(self._scanned)
        return self._gops[bisect_right(self._gops, gop.key.number, key=lambda gop: gop.key.number)]

    def _split(self, parser_class: type[HeaderParser]) -> Iterator[_Packets]:
        self._demuxer = demuxer = Demuxer(self._file, self._options, probe=False)
        demuxer.stream = demuxer.container.streams[self._stream]  # unprobed, FFmpeg might choose another
        extradata = demuxer.stream.codec_context.extradata or b""
        parser, key, is_open = parser_class(extradata), None, False
        shown: list[_Shown] | None = None
        for number, packet in enumerate(demuxer.packets()):
            flagged = packet.is_keyframe
            if flagged or key is None:
                if key is not None:
                    yield _sorted(key, is_open, shown)
                key, shown = Mark.of(packet, number), []
                if bytes(packet.get_sidedata("new_extradata") or extradata) != extradata:
                    yield _sorted(key, False, None)
                    return
            try:
                header = parser.parse(bytes(packet), flagged)
            except UnclearError:
                header = None
            if not parser.headers_changed:
                self.steady_packets = number + 1
            if (
                header is None
                or packet.is_discard
                or packet.is_corrupt
                or (number == key.number and not (flagged and header.is_key))
            ):
                shown = None
            elif shown is not None and header.order is not None:
                is_open = header.is_open if number == key.number else is_open
                shown.append(_Shown(header.order, number, packet.pts))
        if not parser.headers_changed:
            self.steady_packets = _ALL
        if key is not None:  # a byte stream does not tell whether its last packet is whole
            yield _sorted(key, is_open, None if demuxer.is_byte_stream else shown)

    def _judge(self, runs: Iterator[_Packets]) -> Iterator[_Gop]:
        """An open GOP leans on the one before it, so that must be regular too."""
        before, run = True, next(runs, None)
        while run is not None:
            following = next(runs, None)
            frames = _regular_frames(run, following)
            self._scanned = following.key.number if following else _ALL
            yield _Gop(run.key, frames if before or not run.is_open else None)
            before, run = frames is not None, following

    def close(self) -> None:
        if self._demuxer is not None:
            self._demuxer.close()


def _sorted(key: Mark, is_open: bool, shown: list[_Shown] | None) -> _Packets:
    if not shown:
        return _Packets(key, is_open, [], None)
    frames = sorted(shown)
    timestamps = [frame.timestamp for frame in shown if frame.timestamp is not None]
    if len(timestamps) == len(frames):  # some containers have them in the order of decoding
        frames = [_Shown(*frame[:2], stamp) for frame, stamp in zip(frames, sorted(timestamps), strict=True)]
    at = [frame.packet for frame in frames].index(key.number)
    return _Packets(key, is_open, frames[:at], frames[at:])


def _regular_frames(run: _Packets, following: _Packets | None) -> list[_Shown] | None:
    """A lost packet, a splice or a cut leaves a gap or a clash in the display order."""
    frames, closing = run.trailing, []
    if frames is None:
        return None
    if following is not None:
        if following.trailing is None or (following.leading and not following.is_open):
            return None
        if following.is_open:
            frames, closing = frames + following.leading, following.trailing[:1]
    steps = {after.order - before.order for before, after in pairwise(frames + closing)}
    return frames if len(steps) <= 1 and min(steps, default=1) > 0 else None


class _Start(NamedTuple):
    """A frame at which decoding may begin."""

    frame: int
    key: Mark | None  # None for the start of the file
    clock: Clock | None = None  # as it stood before a predicted GOP, to cut the index back to here

    @property
    def is_clean(self) -> bool:
        return self.key is None or self.clock is not None


class _Playhead:
    """A decoder, opened when it is first needed, and the frame that it gives next."""

    def __init__(self, file: File, options: dict[str, Any]) -> None:
        self.position: int | None = None  # None if it is not known
        self.start = _Start(0, None)  # where it began
        self.run_up = 0  # how far back the last jump had to go, if the nearest key frame would not do
        self._file, self._options = file, options
        self._decoder: Decoder | None = None
        self._pictures: Generator[Picture] | None = None
        self._can_seek = True

    @property
    def decoder(self) -> Decoder:
        if self._decoder is None:
            self._decoder = Decoder(self._file, self._options)
        return self._decoder

    def begin(self, start: _Start, steady_packets: int) -> None:
        """A flush does not undo new parameter sets, so a decoder that has seen any is replaced."""
        self.position, self.start, key = None, start, start.key
        if key is None or (self._decoder is not None and self._decoder.sent >= steady_packets):
            self.close()
        packets = self.decoder.packets() if key is None else self._packets_from(key)
        self._pictures = self.decoder.decode(packets, 0 if key is None else key.number)
        self.position = 0 if key is None else None

    def _packets_from(self, key: Mark) -> Iterator[Packet]:
        if (packets := self.decoder.seek(key)) is not None:
            return packets
        self._can_seek = False
        self.close()
        return islice(self.decoder.packets(), key.number, None)

    def is_worth_moving(self, start: int, frame: int) -> bool:
        """Whether to begin again at the frame `start`, in order to reach `frame`."""
        if self.position is None or self.position > frame:
            return True
        # With no seeking, every packet before it is read again, though that is far quicker than decoding.
        least = self.run_up if self._can_seek else max(self.run_up, frame // 16)
        return start > self.position and frame - self.position > least

    @property
    def has_met_damage(self) -> bool:
        """From a start that is not clean, a healthy file would seem damaged too."""
        return self.start.is_clean and self._decoder is not None and self._decoder.damaged

    def next(self) -> Picture | None:
        assert self._pictures is not None
        position, self.position = self.position, None  # as it stays if reading fails
        picture = next(self._pictures, None)
        if picture is not None and position is not None:
            self.position = position + 1
        return picture

    def close(self) -> None:
        decoder, self._decoder, self._pictures, self.position = self._decoder, None, None, None
        if decoder is not None:
            decoder.close()


class FrameIndex:
    """Any thread but the main one may extend it, and any may read `times`. Only one calls `picture`."""

    def __init__(self, file: File, options: dict[str, Any], notice: Callable[[str], None]) -> None:
        self.times = array("d")
        self.is_complete = False
        self._name, self._notice = file.name, notice
        self._playhead = _Playhead(file, options)  # for frames that are in the index
        self._frontier = _Playhead(file, options)  # for those that must be decoded to be added
        with ExitStack() as on_failure:
            on_failure.callback(self._playhead.close)
            self._playhead.begin(self._playhead.start, 0)
            self.decoder = self._playhead.decoder  # which knows what the file says of its frames
            if (first := self._playhead.next()) is None:
                raise no_frames(file.name)
            on_failure.pop_all()
        self._first = first
        self._packets, self._checksums = array("q"), array("q")
        self._starts = [_Start(0, None)]
        self._clock = self.decoder.clock()
        self._scanner = _Scanner(file, options, self.decoder)
        self._newest: tuple[int, Picture] | None = None  # the last frame added, if it was decoded
        self._gop: _Gop | None = None  # the predicted GOP in which the index ends, if it does
        self._doubted: set[int] = set()  # the key packets of GOPs whose predictions proved wrong
        self._error: Exception | None = None
        self._lock = threading.Lock()

    @property
    def rounding(self) -> float:
        return self._clock.rounding

    def extend(self, is_enough: Callable[[], bool]) -> None:
        """Until `is_enough`, or the end."""
        while not is_enough() and not self.is_complete:
            # A thread that is counting hardly lets go of the lock, and may meanwhile do all that is needed.
            if not self._lock.acquire(timeout=0.005):
                continue
            try:
                if self._error is not None:  # after which the scanner would seem to have reached the end
                    raise self._error.with_traceback(None)
                if not is_enough() and not self.is_complete:
                    self._step()
            except Exception as error:
                self._error = error
                raise
            finally:
                self._lock.release()

    def picture(self, frame: int) -> Picture | None:
        """The picture of a frame, or None past the end."""
        while frame:
            self.extend(lambda: len(self.times) > frame)
            playhead, count, doubts = self._playhead, len(self.times), len(self._doubted)
            if (newest := self._newest) is not None and newest[0] == frame:
                return newest[1]
            if frame < count:
                if (picture := self._reach(playhead, frame)) is not None:
                    return picture
            elif self.is_complete and (
                self._gop is None or playhead.position != count or not playhead.next()
            ):
                return None
            with self._lock:
                if doubts == len(self._doubted) and (frame < count or self.is_complete):
                    self._doubt(min(frame, count - 1))
        return self._first

    @property
    def has_met_damage(self) -> bool:
        return self._playhead.has_met_damage or self._frontier.has_met_damage

    def close(self) -> None:
        with self._lock:
            self._error = closed_error(self._name)
            for part in (self._scanner, self._playhead, self._frontier):
                part.close()

    def _step(self) -> None:
        gop = None if self._gop is None else self._scanner.gop_after(self._gop)
        if self._gop is not None and gop is None:
            self.is_complete = True
        elif gop is not None and self._can_predict(gop):
            self._add_predicted(gop)
        elif not self.times:
            self._add_first()
        elif self._frontier.position == len(self.times) or self._reach(self._frontier, len(self.times) - 1):
            self._add_decoded(self._frontier.next())
        else:
            self._doubt(len(self.times) - 1)

    def _add_first(self) -> None:
        """The decoder that gave it goes on with whichever work comes next."""
        if self._predictable_from(self._first) is None and not self._doubted:
            self._playhead, self._frontier = self._frontier, self._playhead
        self._add_decoded(self._first)

    def _predictable_from(self, picture: Picture) -> _Gop | None:
        gop = self._scanner.gop_of(picture.packet.number) if picture.packet.is_key else None
        return gop if gop and gop.key.number == picture.packet.number and self._can_predict(gop) else None

    def _can_predict(self, gop: _Gop) -> bool:
        return gop.frames is not None and gop.key.number not in self._doubted

    def _add_predicted(self, gop: _Gop) -> None:
        assert gop.frames is not None
        self._starts.append(_Start(len(self.times), gop.key, copy(self._clock)))
        self._packets.extend([frame.packet for frame in gop.frames])
        self._checksums.extend([_PREDICTED] * len(gop.frames))
        # Last, since other threads go by its length without the lock.
        self.times.extend([self._clock.next(frame.timestamp) for frame in gop.frames])
        self._gop = gop
        self._scanner.gop_of(self._packets[-1] + LONGEST_DELAY)  # as far as a decoder may get

    def _add_decoded(self, picture: Picture | None) -> None:
        self._gop = None
        if picture is None:
            self.is_complete = True
            return
        if (gop := self._predictable_from(picture)) is not None:
            self._add_predicted(gop)
            return
        if picture.packet.is_key:
            self._starts.append(_Start(len(self.times), picture.packet))
        self._packets.append(picture.packet.number)
        self._checksums.append(_checksum(picture))
        self._newest = len(self.times), picture
        self.times.append(self._clock.next(picture.timestamp))

    def _doubt(self, frame: int) -> None:
        """The decoder disagrees with the index there. Cut that back, so that the GOP is decoded instead."""
        at = bisect_right(self._starts, frame, key=lambda start: start.frame) - 1
        start = self._starts[at]
        if self._checksums[frame] != _PREDICTED or start.key is None or start.clock is None:
            raise ContentError(
                f"frame {frame:,} of {self._name!r} has changed since it was opened; open it again"
            )
        self._notice(
            f"The frames of {self._name!r} from {start.frame:,} on are not as their headers say; its "
            "length, and the frames that later numbers stand for, may have changed."
        )
        self._doubted.add(start.key.number)
        self.is_complete, self._gop, self._newest, self._clock = False, None, None, copy(start.clock)
        self._frontier.position = None
        del self.times[start.frame :], self._packets[start.frame :], self._checksums[start.frame :]
        del self._starts[at:]

    def _reach(self, playhead: _Playhead, frame: int) -> Picture | None:
        """Decode up to a frame in the index. None if the pictures are not those that it lists."""
        run_up = False
        with suppress(IndexError):  # another thread has cut the index back
            for start in self._starts_for(frame, clean=playhead is self._frontier):  # it goes on unchecked
                picture = None
                if playhead.is_worth_moving(start.frame, frame):
                    playhead.run_up = (frame - start.frame) * run_up
                    picture = self._begin(playhead, start, frame)
                while playhead.position is not None and playhead.position <= frame:
                    picture = self._next(playhead)
                if picture is not None and playhead.position is not None:
                    checksum = self._checksums[frame]
                    if playhead.start.is_clean or checksum == _PREDICTED or checksum == _checksum(picture):
                        return picture
                playhead.position, run_up = None, True
                if self._checksums[frame] == _PREDICTED:
                    break
        return None

    def _starts_for(self, frame: int, clean: bool) -> Iterator[_Start]:
        """The nearest, then others at twice the distance each time, and last the start of the file."""
        at, step = bisect_right(self._starts, frame, key=lambda start: start.frame) - 1, 1
        while at > 0:
            if clean and not self._starts[at].is_clean:
                at -= 1
                continue
            yield self._starts[at]
            at, step = at - step, 2 * step
        yield self._starts[0]

    def _begin(self, playhead: _Playhead, start: _Start, frame: int) -> Picture | None:
        """Begin there, and find the place: by the key frame if it is clean, else by the frame itself."""
        playhead.begin(start, self._scanner.steady_packets)
        if start.key is None:
            return None
        known = start.frame if start.is_clean else frame
        wanted = self._packets[known]
        while (picture := playhead.next()) is not None and picture.packet.number <= wanted + LONGEST_DELAY:
            if picture.packet.number == wanted:
                playhead.position = known + 1
                return picture
        return None

    def _next(self, playhead: _Playhead) -> Picture | None:
        """The playhead's next picture. It loses its place if that is not the one in the index."""
        frame = playhead.position
        assert frame is not None
        picture = playhead.next()
        trusted = playhead.start.key is None and self._checksums[frame] != _PREDICTED
        if picture is not None and not trusted and picture.packet.number != self._packets[frame]:
            playhead.position = None
        return picture


def _checksum(picture: Picture) -> int:
    """Of its tags too, which a decoder may carry over from other frames."""
    checksum = zlib.crc32(repr((av_description(picture.pixels), picture.pixel_aspect)).encode())
    for plane in Frame.from_av(in_known_format(picture.pixels)).planes:
        checksum = zlib.crc32(plane.tobytes(), checksum)
    return checksum
