"""`Frame`: a fixed description of pixels that stay where they are."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from yuvkit.errors import FormatError, OptionError
from yuvkit.notebook_hooks import displays
from yuvkit.options import fields, integer, number, remembered, switch
from yuvkit.picture import memory
from yuvkit.picture.baking import chroma_problem
from yuvkit.picture.decoders import decoders, run, unpackers
from yuvkit.picture.fields import fill_other_field
from yuvkit.picture.format_names import (
    FormatName,
    find_component,
    find_format,
    with_one_component,
    with_uv_swapped,
)
from yuvkit.picture.layout import Align, Layout, PerPlane, buffer_layout, in_storage_order, plane_spans
from yuvkit.picture.memory import Planes
from yuvkit.picture.pixel_format import PixelFormat, Size
from yuvkit.picture.regions import crop_for
from yuvkit.picture.samples import read_codes, write_codes
from yuvkit.picture.spec import FrameOptions, FrameSpec, Rect, describe, field_order_from, with_format
from yuvkit.picture.storage import on_host
from yuvkit.picture.unpacking import pack_planes


class Frame:
    """Pixels plus how to read them. Make one with a `from_` method; they copy only from a GPU."""

    __slots__ = ("__weakref__", "_owned", "_planes", "_spec", "_time")

    def __init__(self, spec: FrameSpec, planes: Planes, time: float | None, owned: bool) -> None:
        self._spec = spec
        self._planes = planes
        self._time = time if time is None else number("time", time)
        self._owned = owned

    @classmethod
    def from_buffer(
        cls,
        data: Any,
        format: FormatName,
        size: Size,
        *,
        strides: PerPlane = None,
        rows: int | None = None,
        offset: int = 0,
        plane_offsets: PerPlane = None,
        pixel_strides: PerPlane = None,
        align: Align = None,
        **options: Unpack[FrameOptions],
    ) -> "Frame":
        """A frame whose planes share one buffer.

        `strides` are bytes from row to row: one for each plane, or the first plane's alone. A negative
        stride reads the same bytes bottom-up. `rows` counts the luma rows stored before the next plane;
        `plane_offsets` instead gives each plane's lowest byte, counted from `offset`. `align` works the
        strides out by a rule: "gstreamer", "android", or the bytes that each row is rounded up to.
        """
        time = options.pop("time", None)
        spec, layout = _describe_buffer(
            format, size, strides, rows, offset, plane_offsets, pixel_strides, align, **options
        )
        data, owned = on_host(data)
        return cls(spec, memory.view_buffer(data, spec.format, spec.size, layout), time, owned)

    @classmethod
    def from_planes(
        cls,
        planes: Sequence[Any] | Mapping[str, Any],
        format: FormatName,
        size: Size | None = None,
        *,
        strides: PerPlane = None,
        pixel_strides: PerPlane = None,
        align: Align = None,
        **options: Unpack[FrameOptions],
    ) -> "Frame":
        """A frame from a list of planes in storage order, or a dict such as {"y": ..., "uv": ...}.

        Arrays bring their own strides, and their size unless `size` marks the rest as padding. Flat buffers
        need `size`, and `strides` if padded.
        """
        format = find_format(format)
        hosted = [on_host(plane) for plane in in_storage_order(format, "planes", planes)]
        ordered = [plane for plane, _ in hosted]
        time = options.pop("time", None)
        spec = describe(format, memory.size_of_planes(format, ordered) if size is None else size, **options)
        spans = plane_spans(format, spec.size, strides, pixel_strides, align)
        views = memory.view_planes(ordered, format, spec.size, spans, size is not None)
        return cls(spec, views, time, all(owned for _, owned in hosted))

    @classmethod
    def from_addresses(
        cls,
        addresses: Sequence[Any] | Mapping[str, Any],
        format: FormatName,
        size: Size,
        *,
        strides: PerPlane = None,
        pixel_strides: PerPlane = None,
        align: Align = None,
        **options: Unpack[FrameOptions],
    ) -> "Frame":
        """A frame from the address of each plane's top row, as integers or ctypes pointers.

        Nothing can check these: the memory must be long enough, and stay valid while the frame is used.
        """
        time = options.pop("time", None)
        spec = describe(format, size, **options)
        spans = plane_spans(spec.format, spec.size, strides, pixel_strides, align)
        return cls(spec, memory.view_addresses(addresses, spec.format, spans), time, False)

    @classmethod
    def from_array(
        cls, array: Any, format: FormatName | None = None, **options: Unpack[FrameOptions]
    ) -> "Frame":
        """A frame from a NumPy array in one of OpenCV's shapes, a tensor on any device, or a Pillow image."""
        from yuvkit.picture.arrays import read_array

        array, owned = on_host(array)
        frame = cls.from_planes(*read_array(array, format), **options)
        frame._owned = owned
        return frame

    @classmethod
    def from_av(cls, frame: Any, **options: Unpack[FrameOptions]) -> "Frame":
        """A frame over the memory of an `av.VideoFrame`, with its tags, rotation and time."""
        from yuvkit.picture.pyav import read_av_frame

        planes, format, size, strides, tags = read_av_frame(frame)
        if switch("flip", options.get("flip") or False):
            tags["field_order"] = field_order_from(tags["field_order"], size[1] - 1)
        return cls.from_planes(planes, format, size, strides=strides, **_over(tags, options))

    def replace(self, **options: Unpack[FrameOptions]) -> "Frame":
        """The same pixels with these options set, not added to; None restores a default."""
        time = options.pop("time", self._time)
        spec = describe(self.format, self.size, **{**self._spec.options(), **options})
        return Frame(spec, self._planes, time, self._owned)

    def copy(self) -> "Frame":
        """The same picture in tightly packed memory of its own."""
        copy = blank_frame(self._spec, self._time)
        for target, source in zip(copy._planes, self._planes, strict=True):
            target[...] = source
        return copy

    def repack(self, format: FormatName) -> "Frame":
        """A tightly packed copy in another layout of the same components, subsampling and depth."""
        format = find_format(format)
        if any(
            getattr(self.format, name) != getattr(format, name) for name in ("samples", "limits", "mosaic")
        ):
            raise FormatError(
                f"{self.format} cannot become {format} without loss; choose a format with the same "
                "components, subsampling and depth"
            )
        if format == self.format:
            return self.copy()
        source = Frame(*run(unpackers(self._spec), self._spec, self._planes), self._time, False)
        copy = blank_frame(
            with_format(self._spec, format.decoder.format if format.decoder else format), self._time
        )
        for component in copy.format.components:
            write_codes(copy._planes[component.plane], component, source.component(component.name))
        if format.decoder:
            copy, words = blank_frame(with_format(self._spec, format), self._time), copy._planes
            pack_planes(copy._planes, format, words, self.size)
        return copy

    def swap_uv(self) -> "Frame":
        """The same memory with U read as V and V as U."""
        spec = with_format(self._spec, with_uv_swapped(self.format))
        return Frame(spec, self._planes, self._time, self._owned)

    def component(self, name: str) -> NDArray[Any]:
        """The stored codes of "y", "u", "v", "r", "g", "b", "a" or a mosaic's "raw", before flip and crop."""
        find_component(self.format, name)
        spec, planes = run(unpackers(self._spec), self._spec, self._planes)
        component = find_component(spec.format, name)
        return read_codes(planes[component.plane], component, component.size(self.size)[0])

    def field(self, index: int) -> "Frame":
        """The earlier field (0) or the later (1) alone, as a progressive frame of the same size.

        Its rows stay where they are, and those between them are interpolated. An untagged frame's top field
        counts as the earlier.
        """
        if integer("a field's index", index) not in (0, 1):
            raise OptionError(f"a frame has the fields 0 and 1, got {index!r}")
        spec, planes = run(decoders(self._spec, True), self._spec, self._planes)
        field = blank_frame(
            describe(spec.format, spec.size, **spec.options() | {"field_order": None}), self._time
        )
        rows, parity = slice(None, None, -1 if self.flip else 1), int(index) ^ (self.field_order == "bff")
        for part in spec.format.components:
            codes = read_codes(planes[part.plane][rows], part, part.size(self.size)[0])
            write_codes(field._planes[part.plane][rows], part, fill_other_field(codes, parity))
        return field

    def region(self, rect: Sequence[float]) -> "Frame":
        """The part at (x, y, width, height) in pixels of `to_rgb(frame)`, clamped to the picture. No copy."""
        x, y, width, height = (number("rect", n) for n in fields("rect", rect, "x", "y", "width", "height"))
        return self.replace(crop=crop_for(self._spec, x, y, x + width, y + height))

    def region_xyxy(self, corners: Sequence[float]) -> "Frame":
        """The same for (left, top, right, bottom), as detectors give boxes."""
        edges = (number("corners", n) for n in fields("corners", corners, "left", "top", "right", "bottom"))
        return self.replace(crop=crop_for(self._spec, *edges))

    def to_av(self) -> Any:
        """An `av.VideoFrame` with its colour tags, field order and time: on the same memory, if PyAV allows.

        Crop and orientation are applied. A layout that PyAV lacks becomes one with the same samples.
        """
        from yuvkit.picture.to_pyav import make_av_frame

        steps = decoders(self._spec, chroma_problem(self._spec) is None)
        return make_av_frame(*run(steps, self._spec, self._planes), self._time)

    @property
    def format(self) -> PixelFormat:
        return self._spec.format

    @property
    def planes(self) -> Planes:
        """Views of the memory in storage order, each an array of (rows, words in a row)."""
        return self._planes

    @property
    def size(self) -> Size:
        """The stored picture's (width, height)."""
        return self._spec.size

    @property
    def display_size(self) -> Size:
        """The size after crop, pixel aspect and rotation."""
        return self._spec.display_size

    @property
    def matrix(self) -> str | None:
        """None for gray and RGB, unless one was given."""
        return self._spec.matrix

    @property
    def range(self) -> str:
        return self._spec.range

    @property
    def siting(self) -> str:
        return self._spec.siting

    @property
    def transfer(self) -> str | None:
        return self._spec.transfer

    @property
    def primaries(self) -> str | None:
        return self._spec.primaries

    @property
    def peak(self) -> float | None:
        """The brightest light of an HDR picture, in nits, if known."""
        return self._spec.peak

    @property
    def flip(self) -> bool:
        return self._spec.flip

    @property
    def crop(self) -> Rect:
        return self._spec.crop

    @property
    def pixel_aspect(self) -> Fraction:
        return self._spec.pixel_aspect

    @property
    def rotation(self) -> int:
        return self._spec.rotation

    @property
    def mirror(self) -> bool:
        return self._spec.mirror

    @property
    def field_order(self) -> str:
        """One of "progressive", "tff" and "bff". It counts rows after `flip` and before `crop`."""
        return self._spec.field_order

    @property
    def black_level(self) -> float | tuple[float, ...] | None:
        return self._spec.black_level

    @property
    def white_balance(self) -> tuple[float, ...] | str | None:
        return self._spec.white_balance

    @property
    def time(self) -> float | None:
        """Seconds from the start of the clip, if known."""
        return self._time

    @property
    def assumed(self) -> tuple[str, ...]:
        """Which of "matrix", "range" and "siting" took their default."""
        return self._spec.assumed

    def __reduce__(self) -> tuple[Any, ...]:
        options = {**self._spec.options(), "time": self._time}
        return _unpickle, (stored_bytes(self), self.format, self.size, options)

    def _repr_png_(self) -> bytes:
        png: bytes = displays["frame"](self)
        return png

    def __repr__(self) -> str:
        color = " ".join(filter(None, (self.matrix, self.range)))
        return f"<Frame {self.format} {self.size[0]}x{self.size[1]} {color}>"


def spec_of(frame: Frame) -> FrameSpec:
    return frame._spec


def top_first(frame: Frame) -> Planes:
    """Regular planes with `flip` applied, as views."""
    return tuple(plane[::-1] for plane in frame.planes) if frame.flip else frame.planes


def owns_memory(frame: Frame) -> bool:
    """Whether nobody else will reuse its memory, so that a window may keep it and draw it again."""
    return frame._owned


@remembered
def _describe_buffer(
    format: FormatName, size: Size, /, *layout: Any, **options: Any
) -> tuple[FrameSpec, Layout]:
    spec = describe(format, size, **options)
    return spec, buffer_layout(spec.format, spec.size, *(*layout, spec.interlaced))


def blank_frame(spec: FrameSpec, time: float | None = None) -> Frame:
    """A tightly packed frame of zeros that owns its memory."""
    layout = buffer_layout(spec.format, spec.size)
    planes = memory.view_buffer(np.zeros(layout.stored, np.uint8), spec.format, spec.size, layout)
    return Frame(spec, planes, time, True)


def stored_bytes(frame: Frame) -> bytes:
    """The frame as a raw file holds it, with no padding but its format's own."""
    if not frame.format.tiles and frame.format.row_alignment == 1:
        return b"".join(plane.tobytes() for plane in frame._planes)
    layout = buffer_layout(frame.format, frame.size)
    data = bytearray(layout.stored)
    for target, plane in zip(
        memory.view_buffer(data, frame.format, frame.size, layout), frame._planes, strict=True
    ):
        target[...] = plane
    return bytes(data)


def decoded_like(model: Frame, planes: Sequence[Any], time: float) -> Frame:
    """PyAV's planes under the description of `model`, a frame of the same format and size.

    Nobody will reuse their memory, but the decoder predicts later frames from it, so it is read-only.
    """
    views = [
        np.ndarray(
            like.shape,
            like.dtype,
            memoryview(plane).toreadonly(),
            max(0, -plane.line_size) * (len(like) - 1),
            (plane.line_size, like.itemsize),
        )
        for like, plane in zip(model._planes, planes, strict=False)
    ]
    return Frame(model._spec, tuple(views), time, True)


def isolate(frame: Frame, component: str) -> Frame:
    """One component alone as a gray picture of its raw codes, placed exactly as `frame` is."""
    find_component(frame.format, component)
    spec, planes = run(unpackers(frame._spec), frame._spec, frame._planes)
    gray = Frame(
        with_format(spec, with_one_component(spec.format, component)), planes, frame._time, frame._owned
    )
    return gray.replace(range="full", siting=frame.siting)


def _over(tags: dict[str, Any], arguments: Mapping[str, Any]) -> dict[str, Any]:
    return tags | {name: value for name, value in arguments.items() if value is not None}


def _unpickle(data: bytes, format: PixelFormat, size: Size, options: dict[str, Any]) -> Frame:
    """Stored pickles name this function, and the classes of `pixel_format.py`."""
    return Frame.from_buffer(data, format, size, **options)
