"""The options of `open`, and the `Description` that a source settles from them."""

import sys
import warnings
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from yuvkit.errors import ArgumentTypeError, Notice
from yuvkit.options import integer, number, switch
from yuvkit.picture.color import guess_matrix
from yuvkit.picture.format_names import FormatName, find_format, with_uv_swapped
from yuvkit.picture.frame import Frame
from yuvkit.picture.layout import Layout, LayoutOptions
from yuvkit.picture.pixel_format import PixelFormat, Size
from yuvkit.picture.spec import FrameOptions, FrameSpec, check_size, describe
from yuvkit.sources.parsing import parse_rate, parse_size

DEFAULT_FPS = 25.0


class OpenOptions(LayoutOptions, FrameOptions, total=False):
    """What `open` takes. None stands for the default."""

    size: Size | str | None
    format: FormatName | None
    frame_bytes: int | None
    fps: float | Fraction | str | None
    timeout: float | None
    reconnect: bool | None
    latest: bool | None
    demuxer_options: Mapping[str, str] | None
    hwaccel: str | None


LAYOUT_OPTIONS = tuple(LayoutOptions.__annotations__)
STORAGE_OPTIONS = ("size", "format", *LAYOUT_OPTIONS, "frame_bytes")
_PICTURE_OPTIONS = tuple(name for name in FrameOptions.__annotations__ if name != "time")


def check_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Those that were given, as plain values. The rest are checked once the size and format are known."""
    if unknown := options.keys() - OpenOptions.__annotations__.keys():
        known = ", ".join(OpenOptions.__annotations__)
        raise ArgumentTypeError(f"unknown option {min(unknown)!r}; the options are {known}")
    given = {name: value for name, value in options.items() if value is not None}
    if "size" in given:
        size = given["size"]
        given["size"] = check_size(parse_size(size) if isinstance(size, str) else size)
    if "format" in given:
        given["format"] = find_format(given["format"]).name
    if "fps" in given:
        given["fps"] = parse_rate(given["fps"])
    for name, least in (("offset", 0), ("frame_bytes", 1)):
        if name in given:
            given[name] = integer(name, given[name], least)
    for name in ("reconnect", "latest"):
        if name in given:
            given[name] = switch(name, given[name])
    if "time" in given:
        given["time"] = number("time", given["time"])
    if "timeout" in given:
        given["timeout"] = number("timeout", given["timeout"], 0.001, 1e6)
    if not isinstance(given.get("demuxer_options", {}), Mapping):
        raise ArgumentTypeError("demuxer_options must be a dict, such as {'rtsp_transport': 'tcp'}")
    return given


def only(options: Mapping[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
    return {name: options[name] for name in names if name in options}


def picture_options(options: Mapping[str, Any]) -> dict[str, Any]:
    return only(options, _PICTURE_OPTIONS)


def stated_options(frame: Frame) -> dict[str, Any]:
    return {name: getattr(frame, name) for name in _PICTURE_OPTIONS if name not in frame.assumed}


def listed(words: list[str], last: str = "and") -> str:
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else words[0]


def _callers_level() -> int:
    """The `stacklevel` at which a warning names the user's line, however deep in the package it arose."""
    level, frame = 1, sys._getframe(1)
    while frame.f_back is not None and frame.f_globals.get("__name__", "").startswith("yuvkit."):
        level, frame = level + 1, frame.f_back
    return level


@dataclass
class Description:
    """What a source holds, and how that came to be known."""

    name: str
    kind: str  # "raw", "y4m", "npy", or a container and its codec
    options: dict[str, Any]  # with these, opening the source again gives the same frames
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # the notes that `warn` has yet to give
    assumed: tuple[str, ...] = ()
    layout: Layout | None = None  # of one frame's bytes; None where a decoder chooses it
    format_is_open: bool = False  # it was defaulted, where not even a .yuv extension suggests it
    swapped: PixelFormat | None = None  # the source's own format, if its U and V are read exchanged
    misfit: bool = False  # the length is not a whole number of frames
    mixed_fields: bool = False  # each frame of a Y4M stream states its own field order
    is_settled: bool = False  # `spec` and `fps` are known, which a stream's are not until its first frame
    spec: FrameSpec = field(init=False)
    fps: float = field(init=False)

    def settle(self, format: str | PixelFormat, size: Size, tags: Mapping[str, Any]) -> None:
        """Lay the options over the source's own tags, and the defaults under them."""
        known = {name: value for name, value in tags.items() if value is not None} | self.options
        self.spec = spec = describe(format, size, **picture_options(known))
        self.fps = known.get("fps", DEFAULT_FPS)
        defaults = {
            "format": spec.format.name,
            "matrix": str(spec.matrix),
            "range": f"{spec.range} range",
            "siting": f"{spec.siting} chroma siting",
            "fps": f"{self.fps:g} fps",
        }
        unstated = spec.assumed if "fps" in known else (*spec.assumed, "fps")
        self.assumed = tuple(dict.fromkeys((*self.assumed, *unstated)))
        if names := [name for name in defaults if name in self.assumed]:
            values, keywords = [defaults[name] for name in names], [f"{name}=" for name in names]
            self.notes.append(f"Assumed {listed(values)}; pass {listed(keywords, 'or')} to change that.")
        if spec.interlaced:
            first = "top" if spec.field_order == "tff" else "bottom"
            self.notes.append(f"The video is interlaced, with its {first} field first.")
        self.is_settled = True

    def settle_stated(self, format: PixelFormat, size: Size, tags: Mapping[str, Any]) -> None:
        """The same for a source that states its size and format: of storage, only U and V can be swapped."""
        if format.model == "yuv" and self.options.get("format") == with_uv_swapped(format).name:
            self.swapped, format = format, with_uv_swapped(format)
        stated = {"size": size, "format": format.name, "offset": 0}
        ignored = [
            name
            for name, value in only(self.options, STORAGE_OPTIONS).items()
            if name not in stated or value != stated[name]
        ]
        if ignored:
            keywords = listed([f"{name}=" for name in ignored])
            self.notice(f"Ignored {keywords}: {self.name!r} says that it is {format} {size[0]}x{size[1]}.")
            self.options = {name: value for name, value in self.options.items() if name not in ignored}
        self.settle(format, size, tags)

    def time_of(self, index: int) -> float:
        """Where frames are evenly spaced."""
        return float(self.options.get("time", 0)) + index / self.fps

    def with_defaults(self, frame: Frame) -> Frame:
        """The default matrix depends on the size, and a clip must not change colour when its size changes."""
        matrix = self.spec.matrix or guess_matrix(self.spec.size, self.spec.transfer)
        return frame.replace(matrix=matrix) if "matrix" in frame.assumed and frame.matrix != matrix else frame

    def notice(self, sentence: str) -> None:
        """Add a note that is also worth a warning. Any thread may."""
        if sentence not in self.notes:
            self.notes.append(sentence)
            self.warnings.append(sentence)

    def warn(self) -> None:
        """Give the warnings that are due. The caller's own thread does, so that they name its line."""
        with suppress(IndexError):  # another thread took the last
            while self.warnings:
                warnings.warn(self.warnings.pop(0), Notice, stacklevel=_callers_level())

    def notice_partial_frame(self, frames: int, left_over: int, hint: str = "") -> None:
        assert self.layout is not None
        self.notice(
            f"{self.name!r} ends in a partial frame: after {frames:,} whole frame{'s' * (frames != 1)}, "
            f"the next needs {self.layout.needs:,} bytes, got {left_over:,}{hint}."
        )
