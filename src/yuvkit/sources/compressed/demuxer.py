"""One opening of a source by FFmpeg, and the video packets in it.

FFmpeg calls back into Python to read, and would lose a Ctrl-C that was raised there. So none of this runs on
the main thread.
"""

import ctypes
import io
import os
import time
import weakref
from collections.abc import Generator, Iterator
from contextlib import suppress
from itertools import chain
from typing import Any, NamedTuple

from yuvkit.errors import ContentError, SourceError, failure, stalled_error
from yuvkit.picture import pyav
from yuvkit.picture.pixel_format import Size
from yuvkit.picture.spec import Rect
from yuvkit.sources.files import Address, Cursor, File, Pipe

Encoded = File | Pipe | Address
Packet = Any  # av.Packet

_RETRY_S = 0.002


def load_av(name: str) -> Any:
    return pyav.load_av(f"{name!r} is compressed video, a stream or a camera")


class Mark(NamedTuple):
    """Enough of a packet to seek to it, and to know it again."""

    number: int
    position: int | None
    size: int
    pts: int | None
    dts: int | None
    is_key: bool

    @classmethod
    def of(cls, packet: Packet, number: int) -> "Mark":
        return cls(number, packet.pos, packet.size, packet.pts, packet.dts, packet.is_keyframe)


class Demuxer:
    """Use it from one thread at a time."""

    def __init__(
        self,
        source: Encoded,
        options: dict[str, Any],
        timeout: float | None = None,
        *,
        probe: bool = True,
        hwaccel: Any = None,
    ) -> None:
        """`timeout` is for a live source. Without `probe`, FFmpeg decodes nothing while opening it."""
        self.name, self.options = source.name, options
        self.av = av = load_av(source.name)
        self._timeout = timeout
        self._bytes = None if isinstance(source, Address) else _DemuxerInput(source)
        self._waiting_since = time.perf_counter()
        try:
            self.container = av.open(
                source.url if isinstance(source, Address) else self._bytes,
                format=source.device if isinstance(source, Address) else None,
                options={} if probe else {"skip_frame": "all"},
                container_options=_demuxer_options(source, options),
                timeout=self._timeout,
                metadata_errors="replace",
                hwaccel=hwaccel,
            )
        except (av.FFmpegError, ValueError) as why:
            raise self._explain("open", why) from None
        self.stream = self.container.streams.best("video")
        if self.stream is None or self.stream.codec_context is None:
            self.container.close()
            raise self._hidden_cause() or ContentError(f"{self.name!r} holds no video that FFmpeg can decode")
        self.format: str = self.container.format.name.split(",")[0]
        flags = self.container.format.flags
        self.is_timed = not flags & av.format.Flags.no_timestamps.value
        # Such as a transport stream: it has no header or index, and may be cut or joined anywhere.
        self.is_byte_stream = not self.is_timed or bool(flags & av.format.Flags.ts_discont.value)
        _open_demuxers.add(self)

    def packets(self) -> Generator[Packet]:
        """From where the demuxer stands to the end."""
        self._waiting_since, index = time.perf_counter(), self.stream.index
        held, is_partial = None, False
        for packet in self._demux():
            if stalled := self._stall():
                raise stalled
            if packet is not None and packet.size and packet.stream_index == index:
                is_partial = packet.is_corrupt
                if self._bytes is not None and self._bytes.error:  # so the last packet may be cut off
                    held, packet = packet, held
                if packet is not None:
                    yield packet
                self._waiting_since = time.perf_counter()
        if cause := self._hidden_cause():
            raise cause
        if is_partial and self._timeout is not None:
            raise cut_off(self.name)

    def _demux(self) -> Iterator[Packet | None]:
        """Packets of every stream, since sound may go on without video; and None while there is none."""
        while True:
            try:
                yield from self.container.demux()
                return
            except IndexError:  # PyAV raises it at the end, if streams have appeared since the start
                return
            except BlockingIOError as why:  # a capture device that has no frame yet
                if self._timeout is None:
                    raise self._explain("read", why) from None
                time.sleep(_RETRY_S)
                yield None
            except self.av.FFmpegError as why:
                # A damaged file ends where the damage starts, and MJPEG over HTTP always ends so.
                damaged = isinstance(why, self.av.InvalidDataError)
                if not damaged or (self._timeout is not None and self.format != "mpjpeg"):
                    raise self._explain("read", why) from None
                return

    def seek(self, mark: Mark) -> Iterator[Packet] | None:
        """The packets from that one on, if it can be found. Demuxers seek roughly, and some not at all."""
        stamps = [stamp for stamp in (mark.pts, mark.dts) if stamp is not None]
        if mark.position is None or not (self.is_byte_stream or stamps):
            return None
        try:
            if self.is_byte_stream:  # whose timestamps may repeat
                self.container.seek(mark.position, unsupported_byte_offset=True)
            else:
                self.container.seek(min(stamps), stream=self.stream)
        except self.av.FFmpegError:
            return None
        packets = self.packets()
        for packet in packets:
            # An edit list may play the same bytes twice.
            same_time = not self.is_timed or packet.pts == mark.pts or packet.dts == mark.dts
            if (packet.pos, packet.size) == (mark.position, mark.size) and same_time:
                return chain([packet], packets)
            if (packet.pos or 0) > mark.position:
                break
        return None

    def close(self) -> None:
        """Until then PyAV's objects refer to each other, so only a garbage collection would free them."""
        self.container.close()

    def _stall(self) -> SourceError | None:
        if self._timeout is not None and time.perf_counter() - self._waiting_since >= self._timeout:
            return stalled_error(self.name, self._timeout)
        return None

    def _hidden_cause(self) -> SourceError | None:
        """FFmpeg reports a timeout, or a failure of our own reading, as anything from bad data to the end."""
        return self._stall() or (None if self._bytes is None else self._bytes.error)

    def _explain(self, verb: str, why: Exception) -> SourceError:
        if cause := self._hidden_cause():
            return cause
        if self._timeout is not None and isinstance(why, self.av.ExitError | TimeoutError):
            return stalled_error(self.name, self._timeout)
        if self._bytes is not None and not isinstance(why, MemoryError):
            return ContentError(
                f"FFmpeg cannot {verb} {self.name!r} ({getattr(why, 'strerror', why)}); it is damaged or cut "
                "off, or is not the kind of file that it seems to be"
            )
        return failure(verb, self.name, why)


def cut_off(name: str) -> SourceError:
    return SourceError(f"{name!r} was cut off before its end; check the sender")


def _demuxer_options(source: Encoded, options: dict[str, Any]) -> dict[str, str]:
    # What is read as a file must not make FFmpeg open others, as a playlist in disguise would.
    chosen: dict[str, Any] = {"protocol_whitelist": "none"}
    if isinstance(source, Address):
        # FFmpeg's default of 29.97 is a rate that Apple's cameras refuse.
        rate = options.get("fps", 30 if source.device == "avfoundation" else None)
        # With reconnect_streamed, and no other of its kind, HTTP that is cut off is an error and not an end.
        chosen = {"pixel_format": options.get("format"), "framerate": rate, "reconnect_streamed": 1}
        if "size" in options:
            chosen["video_size"] = "{}x{}".format(*options["size"])
        if source.url.lower().endswith(".sdp") and source.url.startswith("file:"):
            chosen["protocol_whitelist"] = "file,udp,rtp"
    if not isinstance(source, File):
        chosen["analyzeduration"] = 500_000  # microseconds of a live source spent before its first frame
    chosen.update(options.get("demuxer_options", {}))
    return {str(name): str(value) for name, value in chosen.items() if value is not None}


def container_crop(av: Any, stream: Any) -> tuple[Size, Rect] | None:
    """The size for which MP4's clean aperture or Matroska's pixel crop is stated, and the part to show.

    PyAV does not report them, but FFmpeg copies them into the header of a Matroska file.
    """
    header = io.BytesIO()
    with suppress(av.FFmpegError, ValueError), av.open(header, "w", format="matroska") as output:
        output.add_stream_from_template(stream, opaque=True)
        output.start_encoding()
    values = dict(_track_elements(header.getvalue()))
    width, height = stream.codec_context.width, stream.codec_context.height
    bottom, top, left, right = (values.get(element, 0) for element in (0x54AA, 0x54BB, 0x54CC, 0x54DD))
    if not (bottom or top or left or right) or left + right >= width or top + bottom >= height:
        return None
    return (width, height), (left, top, width - left - right, height - top - bottom)


def _track_elements(ebml: bytes) -> Iterator[tuple[int, int]]:
    """Each element's ID and value, inside Segment, Tracks, TrackEntry and Video too."""
    position = 0
    while position < len(ebml):
        size_at = position + 9 - ebml[position].bit_length()
        value_at = size_at + 9 - ebml[size_at].bit_length()
        element = int.from_bytes(ebml[position:size_at])
        size = int.from_bytes(ebml[size_at:value_at]) & (1 << 7 * (value_at - size_at)) - 1
        position = value_at if element in (0x18538067, 0x1654AE6B, 0xAE, 0xE0) else value_at + size
        yield element, int.from_bytes(ebml[value_at:position][:8])


class _DemuxerInput(Cursor):
    """A `File` or `Pipe` as PyAV reads one. An exception must not pass through FFmpeg, so it is kept."""

    def __init__(self, data: File | Pipe) -> None:
        super().__init__(data)
        extension = os.path.splitext(data.content_name)[1]
        self.name = "input" + (extension if extension[1:].isalnum() else "")  # FFmpeg expands % in a name
        self.error: SourceError | None = None

    def seekable(self) -> bool:
        return isinstance(self.data, File)

    def tell(self) -> int:
        return self.position

    def read(self, count: int) -> bytes:
        try:
            read = b"" if self.error else super().read(count)
            if not read and isinstance(self.data, File) and self.data.has_shrunk():
                raise SourceError(f"{self.data.name!r} was cut short while it was open; open it again")
        except SourceError as error:
            self.error, read = error, b""
        return read

    def seek(self, offset: int, whence: int) -> int:
        assert isinstance(self.data, File)
        try:
            offset += self.data.length() if whence == os.SEEK_END else self.position * (whence == os.SEEK_CUR)
        except SourceError as error:
            self.error, offset = error, -1
        if not 0 <= offset < 1 << 62:
            return -1
        self.position = offset
        return offset


_open_demuxers: "weakref.WeakSet[Demuxer]" = weakref.WeakSet()


def _abandon_decoders() -> None:
    """A forked child has none of a decoder's threads, and freeing the decoder would wait for them forever."""
    for demuxer in _open_demuxers:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(demuxer))


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_abandon_decoders)
