"""One opening of a source by FFmpeg, through PyAV: its video packets, and the frames that they decode to."""

import ctypes
import errno
import os
import time
import weakref
from collections.abc import Iterable, Iterator
from typing import Any

from yuvkit.errors import MissingExtraError, SourceError
from yuvkit.picture.color import PRIMARIES_CODES, TRANSFER_CODES
from yuvkit.picture.frame import Frame
from yuvkit.picture.pyav import in_known_format
from yuvkit.sources.clock import Clock
from yuvkit.sources.description import DEFAULT_FPS, picture_options
from yuvkit.sources.faults import ContentError, StalledError, failure
from yuvkit.sources.files import File, Pipe
from yuvkit.sources.kinds import Address

DEFAULT_TIMEOUT = 10.0

Encoded = File | Pipe | Address
Packet = Any  # av.Packet
Picture = Any  # av.VideoFrame


def load_av(name: str) -> Any:
    try:
        import av
    except ImportError as why:
        raise MissingExtraError(
            f"{name!r} is compressed video, a stream or a camera, which takes PyAV ({why}); install it with "
            "`pip install 'yuvkit[video]'`"
        ) from None
    return av


class Decoder:
    """Use it from one thread at a time."""

    def __init__(self, source: Encoded, options: dict[str, Any]) -> None:
        self.name = source.name
        self._av = av = load_av(source.name)
        self._options = options
        self._timeout = options.get("timeout", DEFAULT_TIMEOUT) if isinstance(source, Address) else None
        self._bytes = None if isinstance(source, Address) else _Bytes(source)
        self._is_device = isinstance(source, Address) and source.device is not None
        self._waiting_since = time.monotonic()
        try:
            self.container = av.open(
                source.url if isinstance(source, Address) else self._bytes,
                format=source.device if isinstance(source, Address) else None,
                container_options=_demuxer_options(source, options),
                timeout=self._timeout,
                metadata_errors="replace",
            )
        except (av.FFmpegError, ValueError) as why:
            raise self._explain("open", why) from None
        self.stream = self.container.streams.best("video")
        if self.stream is None or self.stream.codec_context is None:
            self.container.close()
            raise ContentError(f"{self.name!r} holds no video that FFmpeg can decode")
        self.codec = self.stream.codec_context
        # Frame threads hold back as many frames as there are threads, which on a live source is delay.
        self.codec.thread_type = "SLICE" if isinstance(source, Address) else "AUTO"
        self.kind = f"{self.container.format.name.split(',')[0]} {self.codec.name}"
        self.is_timed = not self.container.format.flags & av.format.Flags.no_timestamps.value
        rate = (
            (self.stream.average_rate or self.stream.guessed_rate) if self.is_timed else self.codec.framerate
        )
        self.fps = float(rate) if rate and 0.001 <= rate <= 1000 else None
        aspect = self.stream.sample_aspect_ratio
        self._tags: dict[str, Any] = {"pixel_aspect": aspect} if aspect and 1 / 256 <= aspect <= 256 else {}
        if not hasattr(av.VideoFrame, "color_trc"):  # older PyAV has these on the codec only
            self._tags["transfer"] = TRANSFER_CODES.get(self.codec.color_trc)
            self._tags["primaries"] = PRIMARIES_CODES.get(self.codec.color_primaries)
        _open_decoders.add(self)

    def packets(self) -> Iterator[Packet]:
        """From where the demuxer stands to the end."""
        self._waiting_since = time.monotonic()
        try:
            for packet in self.container.demux(self.stream):
                if packet.size:
                    yield packet
                    self._waiting_since = time.monotonic()
        except self._av.FFmpegError as why:
            if not self._is_end(why):
                raise self._explain("read", why) from None
        if cause := self._hidden_cause():
            raise cause

    def decode(self, packets: Iterable[Packet]) -> Iterator[Picture]:
        """In display order. A packet that cannot be decoded is passed over."""
        failed = None
        try:
            for packet in packets:
                yield from self._decode(packet)
        except SourceError as error:
            failed = error
        yield from self._decode(None)  # the frames still inside the decoder
        if failed is not None:
            raise failed

    def _decode(self, packet: Packet | None) -> list[Picture]:
        try:
            return list(self.codec.decode(packet))
        except self._av.FFmpegError as why:
            if isinstance(why, MemoryError):
                raise self._explain("decode", why) from None
            return []

    def seek(self, timestamp: int) -> bool:
        """Go to a key frame at about `timestamp` or before it, if the demuxer can."""
        try:
            self.container.seek(timestamp, stream=self.stream)
        except self._av.FFmpegError:
            return False
        return True

    def clock(self) -> Clock:
        """`fps=` spaces frames evenly, except that to a camera it is only a request."""
        timed = self.is_timed and ("fps" not in self._options or self._is_device)
        return Clock(
            self.stream.time_base if timed else None,
            self._options.get("fps") or self.fps or DEFAULT_FPS,
            may_jump=bool(self.container.format.flags & self._av.format.Flags.ts_discont.value),
        )

    def frame(self, picture: Picture, seconds: float) -> Frame:
        options = self._tags | picture_options(self._options)
        frame = Frame.from_av(
            in_known_format(picture), **options, time=self._options.get("time", 0) + seconds
        )
        frame._owned = True
        for plane in frame.planes:  # the decoder predicts later frames from this memory
            plane.flags.writeable = False
        return frame

    def close(self) -> None:
        self.container.close()

    def _is_end(self, why: OSError) -> bool:
        """A damaged file ends where the damage starts. MJPEG, and HTTP of no length, always end in errors."""
        if isinstance(why, self._av.InvalidDataError):
            return self._bytes is not None or self.container.format.name == "mpjpeg"
        return why.errno == errno.EIO and self.name.startswith("http") and (self.container.size or -1) < 0

    def _hidden_cause(self) -> SourceError | None:
        """FFmpeg reports a timeout, or a failure of our own reading, as anything from bad data to the end."""
        if self._timeout is not None and time.monotonic() - self._waiting_since >= self._timeout:
            return stalled(self.name, self._timeout)
        return None if self._bytes is None else self._bytes.error

    def _explain(self, verb: str, why: Exception) -> SourceError:
        if cause := self._hidden_cause():
            return cause
        if self._timeout is not None and isinstance(why, self._av.ExitError | TimeoutError):
            return stalled(self.name, self._timeout)
        if self._bytes is not None and not isinstance(why, MemoryError):
            return ContentError(
                f"FFmpeg cannot {verb} {self.name!r} ({getattr(why, 'strerror', why)}); it is damaged or cut "
                "off, or is not the kind of file that it seems to be"
            )
        return failure(verb, self.name, why)


def stalled(name: str, seconds: float) -> StalledError:
    return StalledError(
        f"{name!r} timed out: it sent nothing for {seconds:g} s; check the sender, or raise timeout="
    )


def _demuxer_options(source: Encoded, options: dict[str, Any]) -> dict[str, str]:
    # What is read as a file must not make FFmpeg open others, as a playlist in disguise would.
    chosen: dict[str, Any] = {"protocol_whitelist": "none"}
    if isinstance(source, Address):
        chosen = {"pixel_format": options.get("format"), "framerate": options.get("fps")}
        if "size" in options:
            chosen["video_size"] = "{}x{}".format(*options["size"])
        if source.url.lower().endswith(".sdp") and source.url.startswith("file:"):
            chosen["protocol_whitelist"] = "file,udp,rtp"
    if not isinstance(source, File):
        chosen["analyzeduration"] = 500_000  # microseconds of a live source spent before its first frame
    chosen.update(options.get("demuxer_options", {}))
    return {str(name): str(value) for name, value in chosen.items() if value is not None}


class _Bytes:
    """A `File` or `Pipe` as PyAV reads one. An exception must not pass through FFmpeg, so it is kept."""

    def __init__(self, data: File | Pipe) -> None:
        extension = os.path.splitext(data.name)[1]
        self.name = "input" + (extension if extension[1:].isalnum() else "")  # FFmpeg expands % in a name
        self.error: SourceError | None = None
        self._data = data
        self._position = 0

    def seekable(self) -> bool:
        return isinstance(self._data, File)

    def tell(self) -> int:
        return self._position

    def read(self, count: int) -> bytes:
        try:
            data = self._data
            read = data.peek(count, self._position) if isinstance(data, File) else data.read(count)
        except SourceError as error:
            self.error, read = error, b""
        self._position += len(read)
        return read

    def seek(self, offset: int, whence: int) -> int:
        assert isinstance(self._data, File)
        try:
            offset += (
                self._data.length() if whence == os.SEEK_END else self._position * (whence == os.SEEK_CUR)
            )
        except SourceError as error:
            self.error, offset = error, -1
        if not 0 <= offset < 1 << 62:
            return -1
        self._position = offset
        return offset


_open_decoders: "weakref.WeakSet[Decoder]" = weakref.WeakSet()


def _abandon_decoders() -> None:
    """A forked child has none of a decoder's threads, and freeing the decoder would wait for them forever."""
    for decoder in _open_decoders:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(decoder))


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_abandon_decoders)
