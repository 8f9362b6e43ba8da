"""`to_tensor`: frames as the normalised floats that a model takes."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from yuvkit.errors import ArgumentTypeError, OptionError
from yuvkit.options import choice, integer, number, remembered
from yuvkit.output.convert import shares_memory
from yuvkit.output.drawing import Drawing
from yuvkit.output.targets import Target
from yuvkit.picture.coerce import as_frame
from yuvkit.picture.frame import spec_of
from yuvkit.picture.pixel_format import Component, Size
from yuvkit.picture.spec import FrameSpec, check_size
from yuvkit.scene.colors import Color
from yuvkit.scene.view import View, place, view_of

_TYPES = ("float32", "float16")
_LARGEST = 1e12  # of a mean, a deviation and its inverse: their products stay well inside a float32


def to_tensor(
    frames: Any,
    size: Size | None = None,
    *,
    fit: str = "contain",
    filter: str = "bilinear",
    background: Color = 114,
    mean: float | Sequence[float] = 0,
    std: float | Sequence[float] = 1,
    order: str = "rgb",
    layout: str = "chw",
    dtype: DTypeLike | None = None,
    out: Any = None,
    threads: int | None = None,
    tonemap: bool = True,
    levels: tuple[float, float] | str | None = None,
    colormap: str | ArrayLike | None = None,
    brightness: float = 0,
    contrast: float = 1,
    saturation: float = 1,
    gamma: float = 1,
) -> Any:
    """`(rgb / 255 - mean) / std` of a frame, or of a list of frames as a batch, placed as `placement` says.

    `mean` and `std` count channels in `order`. `dtype` is "float32" or "float16": by default that of `out`,
    or the first. `out` is an array or a CPU tensor with any strides, and is returned. The options from
    `tonemap` on are those of `View`.
    """
    batch = isinstance(frames, list | tuple)
    pictures = [as_frame(frame) for frame in frames] if batch else [as_frame(frames)]
    if size is None:
        size = _common_size({frame.display_size for frame in pictures})
    array = None if out is None else _writable_array(out)
    if dtype is None:
        dtype = array.dtype if array is not None and array.dtype == np.float16 else "float32"
    look = (tonemap, levels, colormap, brightness, contrast, saturation, gamma)
    mean, std = _per_channel("mean", mean), _per_channel("std", std)
    target, view, kind, shape = _prepare(size, fit, filter, background, mean, std, order, layout, dtype, look)
    if threads is not None:
        threads = integer("threads", threads, 1)
    if array is None:
        out = array = np.empty((len(pictures), *shape) if batch else shape, kind)
    else:
        _check_out(array, kind, (len(pictures), *shape), batch)
        pictures = [frame.copy() if shares_memory(frame.planes, (array,)) else frame for frame in pictures]
    for frame, image in zip(pictures, array if array.ndim == 4 else (array,), strict=True):
        planes = tuple(image if _layout(layout) == "chw" else image.transpose(2, 0, 1))
        _drawing(spec_of(frame), view, target).draw(frame, planes, threads)
    return out


def _common_size(sizes: set[Size]) -> Size:
    if len(sizes) != 1:
        raise OptionError("these frames have no one size to take; pass size=(width, height)")
    return sizes.pop()


def _per_channel(what: str, value: Any) -> tuple[Any, ...]:
    """In a form that a cache can be keyed on."""
    if type(value) is tuple:
        return value
    if isinstance(value, int | float):
        return (value,)
    try:
        return tuple(np.ravel(value).tolist())
    except ValueError:
        raise OptionError(
            f"{what} must be one number, or one for each of three channels; got {value!r}"
        ) from None


@remembered
def _layout(name: str) -> str:
    return choice("layout", name, ("chw", "hwc"), {"nchw": "chw", "nhwc": "hwc"})


@remembered
def _prepare(
    size: Size,
    fit: str,
    filter: str,
    background: Color,
    mean: tuple[Any, ...],
    std: tuple[Any, ...],
    order: str,
    layout: str,
    dtype: Any,
    look: tuple[Any, ...],
) -> tuple[Target, View, np.dtype[Any], tuple[int, int, int]]:
    view = view_of(look, fit, filter, background)
    width, height = size = check_size(size, "the output size")
    kind, order = _float_type(dtype), choice("order", order, ("rgb", "bgr"))
    means, deviations = _three("mean", mean, -_LARGEST), _three("std", std, 1 / _LARGEST)
    shape = (3, height, width) if _layout(layout) == "chw" else (height, width, 3)
    return _target(size, order, kind.itemsize, means, deviations), view, kind, shape


@lru_cache(maxsize=64)
def _target(
    size: Size, order: str, itemsize: int, means: tuple[float, ...], deviations: tuple[float, ...]
) -> Target:
    channels = tuple(Component(name, plane, 8 * itemsize) for plane, name in enumerate(order))
    picks = np.eye(3)[["rgb".index(name) for name in order]]
    encode = np.column_stack([picks, np.negative(means)]) / np.array(deviations)[:, None]
    bounds = tuple((row[3] + 0, row.sum()) for row in encode)  # processors clip to -0.0 in different ways
    return Target(size, channels, None, encode, bounds, floating=True, clips_to_gamut=True)


def _three(what: str, values: tuple[Any, ...], least: float) -> tuple[float, ...]:
    if len(values) not in (1, 3):
        raise OptionError(f"{what} must be one number, or one for each of three channels; got {len(values)}")
    return tuple(number(what, value, least, _LARGEST) for value in values) * (3 // len(values))


def _float_type(dtype: Any) -> np.dtype[Any]:
    try:
        kind = np.dtype(dtype)
    except (TypeError, ValueError):
        return np.dtype(choice("dtype", str(dtype).removeprefix("torch."), _TYPES))
    return np.dtype(choice("dtype", kind.name, _TYPES))


@lru_cache(maxsize=256)
def _drawing(spec: FrameSpec, view: View, target: Target) -> Drawing:
    return Drawing(spec, view, place(spec.display_size, (0, 0, *target.size), view).rect, target)


def _writable_array(out: Any) -> NDArray[Any]:
    if isinstance(out, np.ndarray):
        array = out
    elif hasattr(out, "__dlpack__"):
        try:
            array = np.from_dlpack(out)
            # Before DLPack 1.0 a tensor cannot say that it may be written, so NumPy takes it as read-only.
            if not array.flags.writeable and (own := np.asarray(out)).ctypes.data == array.ctypes.data:
                array = own
        except (BufferError, RuntimeError, TypeError, ValueError) as why:
            raise OptionError(
                f"out's memory cannot be shared ({why}); pass a float32 or float16 tensor that is on the CPU "
                "and needs no gradient"
            ) from None
    else:
        raise ArgumentTypeError(f"out must be a NumPy array or a CPU tensor, got {type(out).__name__}")
    if not array.flags.writeable:
        raise OptionError("out is read-only; pass an array that can be written")
    return array


def _check_out(array: NDArray[Any], kind: np.dtype[Any], shape: tuple[int, ...], batch: bool) -> None:
    """A lone frame may go into a batch of one."""
    if array.dtype != kind or (array.shape != shape and (batch or array.shape != shape[1:])):
        raise OptionError(
            f"out must hold {kind} in the shape {shape if batch else shape[1:]}, got {array.dtype} "
            f"{array.shape}; check size=, layout= and dtype="
        )
    if (
        array.size
        and 0 in array.strides
        and any(n > 1 and not s for n, s in zip(array.shape, array.strides, strict=True))
    ):
        raise OptionError(
            "out repeats its elements, as an expanded tensor does; pass one with memory for each"
        )
