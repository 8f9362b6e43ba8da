"""Everything about a frame but its memory: format, size, colour and orientation, checked once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any, Literal, TypedDict

from yuvkit.errors import ArgumentTypeError, FrameError, OptionError
from yuvkit.options import choice, fields, integer, number, remembered, squash, switch
from yuvkit.picture import color
from yuvkit.picture.format_names import FormatName, find_format
from yuvkit.picture.pixel_format import PixelFormat, Size

Rect = tuple[int, int, int, int]

MAX_SIDE = 32768
MAX_PIXELS = 1 << 28
MOST_GAIN = 64  # of white balance

FIELD_ORDERS = ("progressive", "tff", "bff")
_FIELD_ALIASES = {
    **dict.fromkeys(("top", "tt", "topfieldfirst"), "tff"),
    **dict.fromkeys(("bottom", "bb", "bottomfieldfirst"), "bff"),
}


class FrameOptions(TypedDict, total=False):
    """What `Frame.replace` and every constructor take. None stands for the default."""

    matrix: str | None
    range: str | None
    siting: str | None
    transfer: str | None
    primaries: str | None
    peak: float | None
    flip: bool | None
    crop: Rect | None
    pixel_aspect: Fraction | float | tuple[int, int] | str | None
    rotation: int | None
    mirror: bool | None
    field_order: str | None
    black_level: float | Sequence[float] | None
    white_balance: Sequence[float] | str | None
    time: float | None


@dataclass(frozen=True, slots=True, eq=False)
class FrameSpec:
    """Made by `describe`, which hands equal descriptions the same object, so caches can key on identity."""

    format: PixelFormat
    size: Size
    matrix: str | None
    range: str
    siting: str
    transfer: str | None
    primaries: str | None
    peak: float | None  # nits
    flip: bool
    crop: Rect
    pixel_aspect: Fraction
    rotation: int  # degrees clockwise, applied after cropping
    mirror: bool  # applied after rotating
    field_order: str  # of the rows after flipping and before cropping
    black_level: float | tuple[float, ...] | None  # one code, or one for each of a mosaic's first four pixels
    white_balance: tuple[float, ...] | Literal["auto"] | None  # gains of red, green and blue
    display_size: Size
    assumed: tuple[str, ...]

    @property
    def interlaced(self) -> bool:
        return self.field_order != "progressive"

    @property
    def shown_field_order(self) -> str:
        """The order once crop and rotation are applied. A quarter turn makes columns of the fields."""
        if self.rotation % 180:
            return "progressive"
        _, top, _, height = self.crop
        return field_order_from(self.field_order, top + height - 1 if self.rotation else top)

    @property
    def gamut(self) -> str:
        """The primaries, tagged or by default."""
        return self.primaries or color.guess_primaries(self.transfer)

    def options(self) -> dict[str, Any]:
        """The options that `describe` turns back into this."""
        return {name: getattr(self, name) for name in _OPTION_NAMES if name not in self.assumed}


_OPTION_NAMES = tuple(name for name in FrameOptions.__annotations__ if name != "time")
_BAYER_OPTIONS = ("black_level", "white_balance")
_shared_spec = lru_cache(maxsize=256)(FrameSpec)


def field_order_from(field_order: str, row: int) -> str:
    """The order of the same fields when `row` is the top one."""
    return {"tff": "bff", "bff": "tff"}.get(field_order, field_order) if row % 2 else field_order


def check_size(value: Any, what: str = "size") -> Size:
    width, height = (integer(what, side) for side in fields(what, value, "width", "height"))
    if width < 1 or height < 1:
        raise FrameError(f"{what} must be at least 1x1, got {width}x{height}")
    if max(width, height) > MAX_SIDE or width * height > MAX_PIXELS:
        raise FrameError(
            f"{what} {width}x{height} is past the limit of {MAX_SIDE:,} pixels a side and {MAX_PIXELS:,} "
            "in all; check the width and height"
        )
    return width, height


@remembered
def describe(format: FormatName, size: Any, /, **options: Any) -> FrameSpec:
    """Check a description, and settle what it leaves unsaid."""
    if unknown := options.keys() - _OPTION_NAMES:
        known = ", ".join(FrameOptions.__annotations__)
        raise ArgumentTypeError(f"unknown frame option {min(unknown)!r}; the options are {known}")
    format, size = find_format(format), check_size(size)
    given = {name: value for name, value in options.items() if value is not None}
    _check_layout(format, size)
    if not format.mosaic and (misplaced := given.keys() & _BAYER_OPTIONS):
        raise OptionError(
            f"{min(misplaced)} is for Bayer mosaics, and {format} is not one; name a format such as "
            "'bayer_rggb12', or draw with levels="
        )

    def named(name: str, names: Any, aliases: Mapping[str, str]) -> str | None:
        return choice(name, given[name], names, aliases) if name in given else None

    yuv = format.model == "yuv"
    matters = {"matrix": yuv, "range": True, "siting": format.subsampling != (1, 1)}
    crop = _check_crop(given.get("crop", (0, 0, *size)), size)
    aspect = _check_aspect(given.get("pixel_aspect", 1))
    rotation = _check_rotation(given.get("rotation", 0))
    shown = (max(1, int(crop[2] * aspect + Fraction(1, 2))), crop[3])
    transfer = named("transfer", color.TRANSFERS, color.TRANSFER_ALIASES)
    return _shared_spec(
        format,
        size,
        named("matrix", color.MATRICES, color.MATRIX_ALIASES)
        or (color.guess_matrix(size, transfer) if yuv else None),
        named("range", color.RANGES, color.RANGE_ALIASES) or color.guess_range(format),
        named("siting", color.CO_SITED, color.SITING_ALIASES) or color.guess_siting(format),
        transfer,
        named("primaries", color.PRIMARIES, color.PRIMARIES_ALIASES),
        number("peak", given.get("peak", 0), 0, color.PQ_PEAK) or None,
        switch("flip", given.get("flip", False)),
        crop,
        aspect,
        rotation,
        switch("mirror", given.get("mirror", False)),
        named("field_order", FIELD_ORDERS, _FIELD_ALIASES) or "progressive",
        _check_black_level(given.get("black_level"), format),
        _check_white_balance(given.get("white_balance")),
        shown[::-1] if rotation % 180 else shown,
        tuple(name for name, matter in matters.items() if matter and name not in given),
    )


def with_format(spec: FrameSpec, format: PixelFormat) -> FrameSpec:
    """The same picture in another format."""
    options = spec.options()
    if format.jpeg != spec.format.jpeg:  # the defaults differ, and the picture must not
        options.update(range=spec.range, siting=spec.siting)
    if not format.mosaic:
        options.update(dict.fromkeys(_BAYER_OPTIONS))
    return describe(format, spec.size, **options)


def _check_layout(format: PixelFormat, size: Size) -> None:
    if size[0] % format.width_multiple:
        rule = f"it packs {format.width_multiple} pixels together, so its width is a multiple of that"
    elif format.mosaic and min(size) < 2:
        rule = "a mosaic needs 2x2 pixels to have every colour"
    else:
        return
    raise FrameError(f"{format} cannot be {size[0]}x{size[1]}: {rule}; give the padded size, and crop=")


def _check_black_level(value: Any, format: PixelFormat) -> float | tuple[float, ...] | None:
    if value is None:
        return None
    most = 2**format.depth - 2
    if isinstance(value, str) or not hasattr(value, "__len__") or getattr(value, "ndim", 1) == 0:
        return number("black_level", value, 0, most)
    corners = fields("black_level", value, "top left", "top right", "bottom left", "bottom right")
    return tuple(number("black_level", level, 0, most) for level in corners)


def _check_white_balance(value: Any) -> tuple[float, ...] | Literal["auto"] | None:
    if value is None:
        return None
    if isinstance(value, str):
        if squash(value) != "auto":
            raise OptionError(f"white_balance must be 'auto' or gains for (red, green, blue), got {value!r}")
        return "auto"
    gains = fields("white_balance", value, "red", "green", "blue")
    return tuple(number("white_balance", gain, 1 / MOST_GAIN, MOST_GAIN) for gain in gains)


def _check_crop(value: Any, size: Size) -> Rect:
    x, y, width, height = (integer("crop", n) for n in fields("crop", value, "x", "y", "width", "height"))
    if min(x, y) < 0 or min(width, height) < 1 or x + width > size[0] or y + height > size[1]:
        raise FrameError(
            f"crop {width}x{height} at ({x}, {y}) must lie inside the {size[0]}x{size[1]} frame and not be "
            "empty; it is (x, y, width, height), taken before rotation"
        )
    return x, y, width, height


def _check_aspect(value: Any) -> Fraction:
    try:
        terms = value.replace("/", ":").split(":") if isinstance(value, str) else value
        terms = terms if isinstance(terms, tuple | list) else [terms]
        above, below = terms if len(terms) == 2 else (*terms, 1)
        aspect = Fraction(float(above) / float(below))
    except (TypeError, ValueError, ArithmeticError):
        aspect = Fraction(0)
    if not 1 / 256 <= aspect <= 256:
        raise OptionError(
            f"pixel_aspect must be a ratio from 1:256 to 256:1, such as (16, 11) or '16:11', got {value!r}"
        )
    return aspect.limit_denominator(1 << 16)


def _check_rotation(value: Any) -> int:
    degrees = integer("rotation", value)
    if degrees % 90:
        raise OptionError(f"rotation must be 0, 90, 180 or 270 degrees clockwise, got {value!r}")
    return degrees % 360
