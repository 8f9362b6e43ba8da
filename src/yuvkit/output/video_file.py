"""A video file being written: what its frames are to be, and where their bytes go. It knows no threads."""

import os
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from fractions import Fraction
from typing import Any, BinaryIO

import numpy as np

from yuvkit.errors import ArgumentTypeError, Error, FormatError, Notice, OptionError, failure
from yuvkit.options import choice, number
from yuvkit.output.encoding import MUXERS, Encoder
from yuvkit.output.files import Draft, is_plain_path, open_special
from yuvkit.output.results import adjusts_colors, result_spec
from yuvkit.picture.baking import is_plain
from yuvkit.picture.format_names import find_format
from yuvkit.picture.frame import Frame, stored_bytes
from yuvkit.picture.pixel_format import PixelFormat, Size
from yuvkit.picture.spec import FrameSpec, check_size, describe, with_format
from yuvkit.scene.view import View
from yuvkit.sources.description import only
from yuvkit.sources.files import without_compression
from yuvkit.sources.names import read_name
from yuvkit.sources.opening import is_encoded
from yuvkit.sources.y4m import read_header, write_header, y4m_format

CONTAINERS = ("raw", "y4m", *MUXERS)
TAGS = ("matrix", "range", "siting", "transfer", "primaries", "peak", "pixel_aspect", "field_order")

_COLOR_TAGS = TAGS[:3]
_ALIASES = {"m4v": "mp4", "matroska": "mkv"}


def container_of(name: str) -> str:
    """By the name's ending. Any that does not stand for a kind of file means raw frames."""
    ending = os.path.splitext(name)[1][1:].lower()
    if (kind := _ALIASES.get(ending, ending)) in CONTAINERS:
        return kind
    if is_encoded(name, b"") or without_compression(name) != name or ending == "npy":
        raise OptionError(
            f"cannot write {name!r} as what its name says; end it in .mp4, .mkv, .webm, .mov or .y4m, or in "
            ".yuv for raw frames, or use `yuvkit render` for images"
        )
    return "raw"


def own_name(path: str) -> str:
    """Without its folder, which `read_name` would count too."""
    return os.path.join(os.sep, os.path.basename(path))


def untold_tags(spec: FrameSpec, told: Mapping[str, Any]) -> dict[str, Any]:
    """The options that a reader must be given, if a file's header or name tells it only these."""
    unaided = describe(spec.format, spec.size, **only(dict(told), TAGS))
    matters = {"matrix": spec.format.model == "yuv", "siting": spec.format.subsampling != (1, 1)}
    return {
        n: getattr(spec, n) for n in TAGS if matters.get(n, True) and getattr(spec, n) != getattr(unaided, n)
    }


def _stored(frame: Frame) -> list[Any]:
    """`stored_bytes`, with no copy where planes simply follow one another."""
    if frame.format.decoder is not None or frame.format.row_alignment > 1:
        return [stored_bytes(frame)]
    return [np.ascontiguousarray(plane).data for plane in frame.planes]


class VideoFile:
    """All that can be checked without a frame is checked here; `start` does the rest, and opens the file.

    A `live` file is written in place and kept playable as it grows. Any other takes the place of an older
    file only when it is whole.
    """

    def __init__(
        self,
        path: Any,
        fps: Any,
        size: Size | None,
        format: str | PixelFormat | None,
        codec: str | None,
        codec_options: Mapping[str, Any] | None,
        container: str | None = None,
        tags: Mapping[str, str | None] | None = None,
        live: bool = False,
    ) -> None:
        self._given: BinaryIO | None = None
        if isinstance(path, str | bytes | os.PathLike):
            self.name = os.fsdecode(path)
        elif hasattr(path, "write"):
            self._given, self.name = path, str(getattr(path, "name", "the file"))
        else:
            raise ArgumentTypeError(f"expected a path or an open binary file, got {type(path).__name__}")
        self.rate = Fraction(number("fps", fps, 0.001, 1_000_000)).limit_denominator(100_000)
        if abs((ntsc := round(self.rate * Fraction(1001, 1000))) / 1.001 - self.rate) < 5e-4 and ntsc >= 20:
            self.rate = Fraction(1000 * ntsc, 1001)  # 29.97 and its kin
        self.kind = (
            choice("container", container, CONTAINERS, _ALIASES) if container else container_of(self.name)
        )
        self.size = None if size is None else check_size(size)
        self._format = None if format is None else find_format(format)
        self._tags = {name: value for name, value in (tags or {}).items() if value is not None}
        describe("yuv420p", (2, 2), **self._tags)
        self._live = live
        self._encoder = Encoder(self.kind, codec, codec_options) if self.kind in MUXERS else None
        if self._encoder is None and (codec is not None or codec_options):
            raise OptionError(
                f"{self.name!r} is not compressed, so it takes no codec; write .mp4, .mkv or .webm"
            )
        self._named: dict[str, Any] = {}  # what a raw file's name will tell its readers
        self._draft: Draft | None = None
        if self._given is None and self.name == "-":
            raise OptionError("'-' names no file here; pass sys.stdout.buffer, with container='y4m' or 'raw'")
        if self._given is None and is_plain_path(self.name):
            with self._writing():
                self._draft = Draft(self.name)
                os.stat(os.path.dirname(self._draft.target))
            if self.kind == "raw":
                self._named = read_name(own_name(self.name), format_known=format is not None)
                self.size = self.size or self._named.get("size")
        self._header = b""

    @property
    def compression(self) -> str | None:
        """The codec's name, if it may lose something."""
        return None if self._encoder is None or self._encoder.lossless else self._encoder.name

    def header_tags(self, spec: FrameSpec) -> dict[str, Any]:
        """What a Y4M header says of such frames."""
        return read_header(self._y4m_header(spec), "").tags

    def _y4m_header(self, spec: FrameSpec) -> bytes:
        return write_header(Frame(spec, (), None, False), float(self.rate))

    def start(self, spec: FrameSpec) -> None:
        if self.kind == "y4m":
            self._header = self._y4m_header(spec)
        if self._encoder is None and self._draft is not None:
            self._warn_of_untold_tags(spec)  # first, since warnings may be errors
        with self._writing():
            self._file = self._open()
            try:
                if self._encoder is not None:
                    self._encoder.open(self._file, spec, self.rate, self._live)
            except BaseException:
                self._give_up()
                raise
            if self._live and self._draft is not None:
                self._file.truncate()

    def write(self, frame: Frame, seconds: float) -> None:
        """`frame` has the description that `start` was given. Only compressed files hold its time."""
        with self._writing():
            if self._encoder is not None:
                self._encoder.write(frame, seconds)
            else:
                marker, self._header = self._header + b"FRAME\n" * (self.kind == "y4m"), b""
                self._file.writelines([marker, *_stored(frame)])
            if self._live or self._draft is None:
                self._file.flush()

    def close(self, failed: BaseException | None = None) -> None:
        """Finish what can be finished. After a failure an older file stays, and this one goes beside it."""
        draft = self._draft if self._draft is not None and self._draft.replaces and not self._live else None
        try:
            with self._writing():
                try:
                    if self._encoder is not None:
                        self._encoder.close()
                    self._file.flush()
                    if draft is not None:
                        draft.settle(self._file)
                finally:
                    if self._given is None:
                        self._file.close()
                if draft is not None and failed is None:
                    draft.commit()
        except BaseException as why:
            if failed is None:
                failed = why
                raise
        finally:
            if draft is not None and failed is not None:
                self._set_aside(draft, failed)

    def spec_for(self, source: FrameSpec, view: View) -> FrameSpec:
        """The description of every frame, from that of the first picture."""
        recolored = view.colormap is not None or view.effect is not None  # even gray is then SDR RGB
        format, size = self._format_for(describe("rgb24", source.size) if recolored else source), self.size
        tags = only(self._named, _COLOR_TAGS) | self._tags
        same_samples = (format.samples, format.limits) == (source.format.samples, source.format.limits)
        if same_samples and is_plain(source) and size in (None, source.size) and view == View():
            spec = with_format(source, format)
            if all(getattr(describe(format, spec.size, **tags), n) == getattr(spec, n) for n in tags):
                tags = {}
                if self._encoder is None or self._encoder.lossless:
                    return spec
        if self._encoder is not None:
            tags = {
                "siting": None if format.jpeg else "left"
            } | tags  # most players assume it, whatever the tag
        spec = result_spec(source, format, None, view, **tags)
        if size not in (None, spec.size):
            spec = result_spec(source, format, size, view, **tags)
        recomputed = spec.size != source.size or not same_samples or adjusts_colors(view)
        if self._encoder is None and recomputed and format.model == "yuv":
            # The samples change anyway, and the file holds no matrix: use the one that readers assume.
            assumed = describe(format, spec.size, transfer=spec.transfer, **only(tags, ("matrix",)))
            spec = describe(format, spec.size, **spec.options() | {"matrix": assumed.matrix})
        return spec

    def _format_for(self, source: FrameSpec) -> PixelFormat:
        if self._encoder is not None:
            return self._encoder.format_for(self._format, source)
        if self.kind == "y4m":
            if self._format is not None:
                return y4m_format(self._format)
            with suppress(FormatError):
                return y4m_format(source.format)
        elif self._format is not None or "format" in self._named:
            return self._format or find_format(self._named["format"])
        elif source.format.model == "yuv" or not (self._live or self.name.lower().endswith(".yuv")):
            return source.format
        return find_format("yuv420p" if source.format.depth <= 8 else "yuv420p10le")

    def _open(self) -> BinaryIO:
        if self._given is not None:
            return self._given
        if self._draft is None:
            return open_special(self.name)
        self._draft = draft = Draft(self.name)  # the file may have come or gone since
        if not draft.replaces:
            return open(draft.target, "xb")
        return open(draft.target, "r+b") if self._live else draft.open()

    def _give_up(self) -> None:
        """Leave things as they were before `_open`."""
        if self._encoder is not None:
            self._encoder.close(finish=False)
        if self._given is None:
            self._file.close()
        if self._draft is not None:
            self._draft.discard()
            if not self._draft.replaces:
                os.unlink(self._draft.target)

    def _set_aside(self, draft: Draft, failed: BaseException) -> None:
        stem, ending = os.path.splitext(draft.target)
        names = (f"{stem}.partial{number or ''}{ending}" for number in range(1 << 20))
        with suppress(OSError):
            os.replace(draft.path, aside := next(name for name in names if not os.path.lexists(name)))
            failed.add_note(f"{self.name!r} is as it was; the frames written so far are in {aside!r}")

    def _warn_of_untold_tags(self, spec: FrameSpec) -> None:
        told = self.header_tags(spec) if self.kind == "y4m" else self._named
        untold = untold_tags(spec, told)
        for name in [
            n for n in untold if n in self._tags or (untold[n] in ("bt709", "srgb") and n != "matrix")
        ]:
            del untold[name]  # asked for, or what an untagged picture is drawn as
        if "size" in told and "format" not in told and self.kind == "raw" and spec.format.name != "yuv420p":
            untold["format"] = spec.format  # such a name is taken for I420
        if untold:
            options = ", ".join(f"{name}={str(value)!r}" for name, value in untold.items())
            warnings.warn(
                f"{self.name!r} cannot say how it is to be read; open it with {options}, or write .mkv",
                Notice,
                stacklevel=4,
            )

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as why:
            if isinstance(why, Error) or self._given is not None:  # the caller's file has its own errors
                raise
            raise failure("write", self.name, why) from None
