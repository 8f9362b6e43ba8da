"""The pictures that a source's packets decode to, their times, and what the source says of them."""

import math
from collections.abc import Generator, Iterable
from fractions import Fraction
from typing import Any, NamedTuple

from yuvkit.errors import ContentError, SourceError
from yuvkit.picture.frame import Frame, decoded_like
from yuvkit.picture.pyav import av_description, field_order, in_known_format
from yuvkit.picture.spec import field_order_from
from yuvkit.sources.compressed.demuxer import Demuxer, Encoded, Mark, Packet, container_crop
from yuvkit.sources.compressed.hardware import accelerator
from yuvkit.sources.description import DEFAULT_FPS, Description, picture_options, stated_options
from yuvkit.sources.files import Address

LONGEST_DELAY = 64  # packets that a decoder may take in before it gives the picture of the first

_LONGEST_GAP = 10  # seconds, as in FFmpeg
_SHORTEST_GAP = 1e-4
_LONGEST_SLIP = 0.5  # in a program stream, FFmpeg may give a few frames the times of earlier ones
_CENTRED_CHROMA = ("h261", "h263", "mjpeg", "mjpegb", "mpeg1video", "theora")
_ALPHA_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}  # FFmpeg's own ignore WebM's alpha
_FIELD_ORDERS = {2: "tff", 3: "bff", 4: "tff", 5: "bff"}  # AVFieldOrder, as FFmpeg's own decoders read it
_WITHOUT_PTS = ("avi", "asf")


class Picture(NamedTuple):
    """What leaves the decoder."""

    pixels: Any  # av.VideoFrame
    packet: Mark  # that it was decoded from
    timestamp: int | None
    pixel_aspect: Fraction | None


class Decoder(Demuxer):
    def __init__(self, source: Encoded, options: dict[str, Any], timeout: float | None = None) -> None:
        device = options.get("hwaccel")
        super().__init__(source, options, timeout, hwaccel=device and accelerator(device))
        stream, self.codec = self.stream, self.stream.codec_context
        if stream.disposition & self.av.stream.Disposition.dependent:
            self.close()
            raise ContentError(f"{self.name!r} is an image made of tiles, which are joined only in a file")
        self.kind = f"{self.format} {self.codec.name}"
        if device and not self.codec.is_hwaccel:
            self.close()
            raise ContentError(
                f"PyAV cannot decode {self.name!r} ({self.kind}) on {device}; leave hwaccel= out"
            )
        self.damaged = False  # this run of `decode` has refused a packet, or patched up a picture
        self.sent = -1  # the number of the furthest packet that the decoder has seen
        self._is_device = isinstance(source, Address) and source.device is not None
        self._siting = "center" if self.codec.name in _CENTRED_CHROMA else "left"
        self._crop = container_crop(self.av, stream)
        self._stated_aspect = None if self.is_byte_stream else stream.sample_aspect_ratio
        self._stated_order = _FIELD_ORDERS.get(getattr(self.codec, "field_order", 0))  # new in PyAV 18.1
        self._first_order: str | None = None
        self._weaves = self.codec.name != "hevc"  # whose fields come out one at a time, each as a picture
        self._has_pts = False
        self._model: tuple[Any, Frame] | None = None  # the last frame whose description differed
        has_alpha = {name.lower(): value for name, value in stream.metadata.items()}.get("alpha_mode") == "1"
        if has_alpha and (name := _ALPHA_DECODERS.get(self.codec.name)) in self.av.codecs_available:
            own, self.codec = self.codec, self.av.CodecContext.create(name, "r")
            for tag in ("colorspace", "color_range", "color_trc", "color_primaries"):
                setattr(self.codec, tag, getattr(own, tag))
        # Frame threads hold back as many frames as there are threads, which on a live source is delay.
        self.codec.thread_type = "AUTO" if timeout is None else "SLICE"
        rate = self.codec.framerate
        if self.is_timed:  # with no useful timestamps, FFmpeg's guess is only their unit
            rate = stream.average_rate or (stream.guessed_rate if (stream.guessed_rate or 0) < 1000 else None)
        self.fps = float(rate) if rate and 0.001 <= rate <= 1000 else None

    def decode(self, packets: Iterable[Packet], first: int = 0) -> Generator[Picture]:
        """In display order. Packets are numbered from `first`; one that cannot be decoded is passed over."""
        self.codec.flush_buffers()
        self.damaged = False
        marks: dict[int, Mark] = {}
        aspects, failed = _Aspects(first), None
        try:
            for number, packet in enumerate(packets, first):
                marks[number] = mark = Mark.of(packet, number)
                marks.pop(number - 4 * LONGEST_DELAY, None)
                self.sent = max(self.sent, number)
                if packet.is_corrupt and not self.is_byte_stream:  # where a mere splice sets the flag
                    self.damaged = True
                self._has_pts = self._has_pts or (mark.pts != mark.dts and self.format not in _WITHOUT_PTS)
                # A picture takes the pts of its own packet, and the dts of the one that pushed it out.
                packet.pts = packet.dts = number
                yield from self._pictures(packet, marks, aspects)
        except SourceError as error:
            failed = error
        if marks:
            yield from self._pictures(None, marks, aspects)  # those still inside the decoder
        if failed is not None:
            raise failed

    def _pictures(self, packet: Packet | None, marks: dict[int, Mark], aspects: "_Aspects") -> list[Picture]:
        try:
            decoded = self.codec.decode(packet)
        except self.av.FFmpegError as why:
            if isinstance(why, MemoryError):
                raise self._explain("decode", why) from None
            self.damaged = self.damaged or aspects.started  # a recording may well start between key frames
            return []
        if not decoded:
            return []
        last = next(reversed(marks.values()))
        aspects.update(
            self.codec.sample_aspect_ratio, last.number if packet is None else decoded[-1].dts, marks
        )
        # Where a container has only the order of decoding, FFmpeg's own tools time pictures as they come out.
        by_arrival = not self._has_pts and self.codec.has_b_frames
        pictures = []
        for pixels in decoded:
            mark = marks.get(pixels.pts, last)
            timestamp = (marks[pixels.dts].dts if pixels.dts in marks else None) if by_arrival else mark.pts
            self.damaged = self.damaged or pixels.is_corrupt
            pictures.append(Picture(pixels, mark, timestamp, aspects.of(mark.number)))
        return pictures

    def close(self) -> None:
        self.codec = self.stream = None  # which frees the decoder's threads and frames
        super().close()

    def clock(self, start: float = 0.0) -> "Clock":
        """`fps=` spaces frames evenly, except that to a camera it is only a request."""
        timed = self.is_timed and ("fps" not in self.options or self._is_device)
        rate = self.options.get("fps") or self.fps or DEFAULT_FPS
        return Clock(self.stream.time_base if timed else None, rate, start, may_jump=self.is_byte_stream)

    def frame(self, picture: Picture, seconds: float, description: Description) -> Frame:
        """The picture as a frame of the clip, which its first one describes."""
        # A container's pixel aspect overrides the bitstream's. With none, FFmpeg repeats the first.
        if self._model is None and self._stated_aspect == picture.pixel_aspect:
            self._stated_aspect = None
        pixels, aspect = in_known_format(picture.pixels), self._stated_aspect or picture.pixel_aspect
        order = self._field_order(pixels)
        key = av_description(pixels), aspect, order
        if self._model is None or self._model[0] != key:
            frame = Frame.from_av(pixels, **self._tags(pixels, aspect, order) | picture_options(self.options))
            disagree = {self._stated_order, self._first_order} == {"tff", "bff"}
            if disagree and not description.is_settled and "field_order" not in self.options:
                description.notes.append(
                    f"The stream says {self._stated_order}, but its pictures say {self._first_order}; if "
                    f"motion judders, pass field_order={self._first_order!r}."
                )
            self._model = key, described(frame, description, self.kind, self.fps)
        return decoded_like(self._model[1], pixels.planes, self.options.get("time", 0) + seconds)

    def _field_order(self, pixels: Any) -> str:
        """What the stream states holds for its first picture, and for all whose own flags are the same."""
        if not self._weaves:
            return "progressive"
        own = field_order(pixels)
        self._first_order = self._first_order or own
        order = self._stated_order if self._stated_order and own == self._first_order else own
        return field_order_from(order, pixels.height - 1) if self.options.get("flip") else order

    def _tags(self, pixels: Any, aspect: Fraction | None, order: str) -> dict[str, Any]:
        """Those that PyAV's frames lack."""
        tags: dict[str, Any] = {"field_order": order}
        if aspect and aspect != 1 and 1 / 256 <= aspect <= 256:
            tags["pixel_aspect"] = aspect
        if self._crop is not None and self._crop[0] == (pixels.width, pixels.height):
            tags["crop"] = self._crop[1]
        if (self._siting == "center") != pixels.format.name.startswith("yuvj"):  # not the format's default
            tags["siting"] = self._siting
        return tags


def described(frame: Frame, description: Description, kind: str, fps: float | None) -> Frame:
    """A decoded frame with what is settled for its clip. The first one settles that."""
    if not description.is_settled:
        description.kind = kind
        if frame.format.subsampling != (1, 1) and "siting" not in (*frame.assumed, *description.options):
            description.assumed += ("siting",)  # PyAV does not report it
        description.settle_stated(frame.format, frame.size, {**stated_options(frame), "fps": fps})
    if description.swapped == frame.format:
        frame = frame.swap_uv()
    return description.with_defaults(frame)


def no_frames(name: str) -> ContentError:
    return ContentError(f"no frame of {name!r} could be decoded; it is damaged, or ends before a key frame")


def damage_notice(name: str) -> str:
    return f"Some of {name!r} could not be decoded; frames there are missing or patched up."


class _Aspects:
    """PyAV has only the decoder's pixel aspect, which is that of the last packet, not of a picture."""

    def __init__(self, first: int) -> None:
        self.started = False
        self._decoded = self._changed_at = first
        self._before: Fraction | None = None
        self._after: Fraction | None = None

    def update(self, aspect: Fraction | None, decoded: int | None, marks: dict[int, Mark]) -> None:
        """The decoder's aspect once it has reached the packet `decoded`. It changes at a key frame."""
        decoded = self._decoded if decoded is None else decoded
        if not self.started:
            self.started, self._before, self._after = True, aspect, aspect
        elif aspect != self._after:
            keys = [n for n, mark in marks.items() if mark.is_key and self._decoded < n <= decoded]
            self._before, self._after, self._changed_at = self._after, aspect, max(keys, default=decoded)
        self._decoded = decoded

    def of(self, packet: int) -> Fraction | None:
        return self._before if packet < self._changed_at else self._after


class Clock:
    """A stream's timestamps as seconds that begin at `start` and always rise."""

    def __init__(self, tick: Fraction | None, fps: float, start: float, *, may_jump: bool) -> None:
        """`tick` is the seconds in one unit of a timestamp; with None, frames are evenly spaced.

        With `may_jump`, a long gap is a splice or a reset, not a picture that stands still.
        """
        self.tick, self.fps = tick, fps
        # Milliseconds cannot hold 1/30 s, so a time may be off by this much.
        self.rounding = 0.0005 if tick == Fraction(1, 1000) and 1000 % fps else 0.0
        self._longest_gap = _LONGEST_GAP + 1 / fps if may_jump else math.inf
        self._longest_slip = _LONGEST_SLIP * may_jump
        self._anchor: tuple[int, float] | None = None  # a timestamp, and our time for it
        self._start = self._last = start
        self._count = 0

    def next(self, timestamp: int | None) -> float:
        """The time of the next frame shown."""
        seconds = self._last + 1 / self.fps if self._count else self._start
        if not self.tick:
            seconds = self._start + self._count / self.fps
        elif timestamp is not None:
            anchor = self._anchor or (timestamp, -math.inf)
            stated = anchor[1] + (timestamp - anchor[0]) * self.tick.numerator / self.tick.denominator
            if _SHORTEST_GAP < stated - self._last <= self._longest_gap:
                seconds = stated
            elif not -self._longest_slip < stated - self._last < self._longest_slip:
                self._anchor = timestamp, seconds
        self._last, self._count = seconds, self._count + 1
        return seconds
