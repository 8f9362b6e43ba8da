"""Compressing frames into a container, through PyAV."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from fractions import Fraction
from typing import Any, BinaryIO

from yuvkit.errors import ArgumentTypeError, EncoderError, FormatError, OptionError
from yuvkit.picture.color import CO_SITED, HDR_TRANSFERS
from yuvkit.picture.format_names import find_format, known_format
from yuvkit.picture.frame import Frame, blank_frame
from yuvkit.picture.pixel_format import PixelFormat
from yuvkit.picture.pyav import load_av
from yuvkit.picture.spec import FrameSpec

MUXERS = {"mp4": "mp4", "mov": "mov", "mkv": "matroska", "webm": "webm"}

_H264, _HEVC, _VPX = ("libx264", "libopenh264"), ("libx265",), ("libvpx-vp9", "libvpx")
_FINEST_TICK = 60_000  # a second; MPEG-4's limit is 65,535
_KEYFRAME_S = 2  # in a recording

_DEFAULTS = {"libvpx-vp9": {"crf": "30", "cpu-used": "4", "row-mt": "1"}, "libvpx": {"crf": "10", "b": "20M"}}
_REALTIME_VPX = {"deadline": "realtime", "cpu-used": "8", "lag-in-frames": "0"}
_LIVE = {
    **{name: {"preset": "ultrafast", "tune": "zerolatency"} for name in ("libx264", "libx265")},
    **dict.fromkeys(_VPX, _REALTIME_VPX),
}
# These need no index at the end, so they can go to a pipe, and one that is cut off plays up to the cut.
_FRAGMENTS = {"movflags": "empty_moov+default_base_moof+frag_keyframe", "frag_duration": "500000"}
_CLUSTERS = {"cluster_time_limit": "500"}


class Encoder:
    """The choice of a codec, which is checked at once, and then its stream."""

    def __init__(self, container: str, codec: str | None, options: Mapping[str, Any] | None) -> None:
        self._av = load_av(f"{container.upper()} is a compressed format")
        if not isinstance(options, Mapping | None):
            raise ArgumentTypeError(f"codec_options must be a dict such as {{'crf': 18}}, got {options!r}")
        self._kind, self._named = container, codec is not None
        self._options = {
            str(name): str(int(v) if isinstance(v, bool) else v) for name, v in (options or {}).items()
        }
        self._codec = self._find(
            *([codec] if codec is not None else _VPX if container == "webm" else _H264 + _HEVC)
        )
        self._container: Any = None
        self._frames = 0

    @property
    def name(self) -> str:
        return str(self._codec.name)

    @property
    def lossless(self) -> bool:
        return bool(self._codec.lossless and not self._codec.lossy)

    def format_for(self, asked: PixelFormat | None, source: FrameSpec) -> PixelFormat:
        """The codec's layout of the samples that were asked for, or else what players and the source suit."""
        hdr = source.transfer in HDR_TRANSFERS and source.format.depth > 8
        usual = find_format("yuv420p10le" if hdr else "yuv420p")
        if not self._named and self._kind != "webm" and (asked or usual).depth > 8:
            self._codec = self._find(*_HEVC, *_H264)  # hardly any decoder chip takes deep H.264
        names = [format.name for format in self._codec.video_formats or ()] or [(asked or usual).name]
        offered = [row for name in names if (row := known_format(name)) and row.name == name and not row.jpeg]
        offered = [row for row in offered if not row.limits]  # FFV1 lists floats, and then refuses them
        if self.name == "mjpeg":
            offered = [find_format(f"yuvj{sampling}p") for sampling in (420, 422, 444)]
        wishes = (
            [asked]
            if asked
            else [_as_codes(source), usual]
            if self.lossless
            else [usual, find_format("yuv420p")]
        )
        for wish in wishes:
            if alike := [row for row in offered if (row.samples, row.limits) == (wish.samples, wish.limits)]:
                return wish if wish in alike else alike[0]
            if self.lossless and not asked and (roomy := [row for row in offered if _holds(row, wish)]):
                return min(roomy, key=lambda row: row.frame_bytes((16, 16)))
        if asked or not offered:
            raise FormatError(
                f"{self.name} cannot encode {asked or usual}; choose one of "
                f"{', '.join(row.name for row in offered[:12]) or 'the other codecs'}, or another codec"
            )
        return offered[0]

    def open(self, file: BinaryIO, spec: FrameSpec, rate: Fraction, live: bool) -> None:
        """Start the codec. Nothing is written to the file yet."""
        muxing = {"flush_packets": "1"} if live else {}
        if live or not file.seekable():
            muxing |= _CLUSTERS if self._kind in ("mkv", "webm") else _FRAGMENTS
        name, (width, height) = self.name, spec.size
        self._container = self._av.open(file, "w", MUXERS[self._kind], container_options=muxing)
        try:
            self._stream = self._container.add_stream(name, rate, self._settings(spec, rate, live))
        except ValueError:
            raise EncoderError(
                f"{self._kind.upper()} cannot hold {name}; choose another codec, or write .mkv"
            ) from None
        self._tick = Fraction(1, rate.numerator * max(1, _FINEST_TICK // rate.numerator))
        self._duration = round(1 / rate / self._tick)
        context, model = self._stream.codec_context, blank_frame(spec).to_av()
        context.width, context.height, context.pix_fmt = width, height, model.format.name
        context.time_base = self._stream.time_base = self._tick
        context.sample_aspect_ratio = spec.pixel_aspect
        for tag in ("colorspace", "color_range", "color_trc", "color_primaries"):
            setattr(context, tag, getattr(model, tag))
        if name in _HEVC and self._kind in ("mp4", "mov"):
            context.codec_tag = "hvc1"  # Apple's players refuse the default
        try:
            context.open()
        except (self._av.FFmpegError, ValueError) as why:
            raise self._refusal(spec, why) from None
        if unknown := self._options.keys() & context.options.keys():
            raise OptionError(
                f"{name} has no option {min(unknown)!r}; `ffmpeg -h encoder={name}` lists those that it has"
            )

    def write(self, frame: Frame, seconds: float) -> None:
        picture = frame.to_av()
        picture.time_base, picture.pts = self._tick, round(seconds / self._tick)
        self._frames += 1
        with self._failures():
            self._mux(self._stream.encode(picture))

    def close(self, finish: bool = True) -> None:
        container = self._container
        try:
            if finish:
                with self._failures():
                    packets = self._stream.encode(None)
                    if self.name == "libx265" and self._frames <= 2:  # it leaves their dts uninitialised
                        for packet in packets:
                            packet.dts = packet.pts
                    self._mux(packets)
                    container.close()
        finally:
            self._container = None
            if container is not None:
                with suppress(Exception):
                    container.close()

    def _mux(self, packets: list[Any]) -> None:
        for packet in packets:
            packet.duration = packet.duration or self._duration  # or the last frame would have none
            self._container.mux(packet)

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except self._av.FFmpegError as why:
            raise EncoderError(
                f"{self.name} in {self._kind.upper()} failed: {why.strerror}; check codec_options, or "
                "choose another codec"
            ) from None

    def _find(self, *names: str) -> Any:
        for name in names:
            with suppress(ValueError, TypeError):
                if (codec := self._av.Codec(name, "w")).type == "video":
                    return codec
        usual = [
            name for name in (*_H264, *_HEVC, *_VPX, "libsvtav1", "ffv1") if name in self._av.codecs_available
        ]
        raise EncoderError(
            f"this PyAV has no video encoder {names[0]!r}; choose a codec such as {', '.join(usual)}, "
            "or write .y4m"
        )

    def _settings(self, spec: FrameSpec, rate: Fraction, live: bool) -> dict[str, str]:
        name = self.name
        settings = dict(_DEFAULTS.get(name, {}))
        if "b" in self._options:
            settings.pop("crf", None)
        if live:
            settings |= _LIVE.get(name, {}) | {"g": str(max(1, round(_KEYFRAME_S * rate)))}
        if spec.format.subsampling != (1, 1) and spec.siting in CO_SITED:
            settings["chroma_sample_location"] = spec.siting
        if spec.interlaced:
            settings["field_order"] = "tt" if spec.field_order == "tff" else "bb"
            if name in ("libx264", "mpeg2video", "mpeg4"):
                settings["flags"] = "+ildct+ilme+global_header"
        settings |= self._options
        if name in ("libx264", "libx265"):
            key = f"{name.removeprefix('lib')}-params"
            if own := ":".join(filter(None, (*_own_parameters(name, spec), settings.get(key)))):
                settings[key] = own
        return settings

    def _refusal(self, spec: FrameSpec, why: Exception) -> EncoderError:
        (width, height), (across, down) = spec.size, spec.format.subsampling
        down *= 1 + spec.interlaced
        fitted = (max(across, width - width % across), max(down, height - height % down))
        if fitted != spec.size:
            rule = f"its width must be a multiple of {across} and its height of {down}"
            fix = f"{'its sides must be even' if across == down == 2 else rule}, so pass size={fitted}"
        else:
            fix = "check codec_options and the size" if self._options else "try another size or codec"
        return EncoderError(
            f"{self.name} refuses {spec.format} {width}x{height} ({getattr(why, 'strerror', why)}); {fix}"
        )


def _own_parameters(name: str, spec: FrameSpec) -> Iterator[str]:
    """Those of x264 and x265 that FFmpeg has no option for."""
    if name == "libx265":
        yield "log-level=error"
    elif spec.interlaced:
        yield f"{spec.field_order}=1"
    if spec.transfer == "pq" and spec.peak:
        yield f"{'max-cll' if name == 'libx265' else 'cll'}={round(spec.peak)},0"


def _as_codes(source: FrameSpec) -> PixelFormat:
    """Its format, or 16-bit codes in place of floats, signed words or a mosaic."""
    format = source.format
    if not format.limits and format.model != "bayer":
        return format
    return find_format("gray16le" if format.model == "gray" else "gbrap16le" if format.alpha else "gbrp16le")


def _holds(roomy: PixelFormat, format: PixelFormat) -> bool:
    """Whether `format`'s samples fit in it with no loss."""
    room = {name: (depth, subsampling) for name, depth, subsampling in roomy.samples}
    return roomy.model == format.model and all(
        name in room and room[name][0] >= depth and room[name][1] == subsampling
        for name, depth, subsampling in format.samples
    )
