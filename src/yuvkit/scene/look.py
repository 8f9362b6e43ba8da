"""The colour options that `View`, `to_rgb`, `convert` and `to_tensor` share, and the stages they ask for."""

from functools import lru_cache
from typing import Any, Literal, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from yuvkit.errors import OptionError
from yuvkit.options import fields, number, switch
from yuvkit.picture.color import LUMA_WEIGHTS, Transform, decode_transform
from yuvkit.picture.frame import Frame, top_first
from yuvkit.picture.pixel_format import PixelFormat, divide_up
from yuvkit.picture.samples import read_codes
from yuvkit.picture.spec import FrameSpec
from yuvkit.scene.color_maps import ColorMap, check_color_map, color_map_table
from yuvkit.scene.stages import Stage, StageKind, affine
from yuvkit.scene.tone_mapping import table_by_root, tone_stages

Levels = tuple[float, float]

_KR, _KB = LUMA_WEIGHTS["bt709"]
_LUMA = (_KR, 1 - _KR - _KB, _KB)
_AUTO_SHARES = (0.005, 0.995)
_SAMPLE_STEP = 101
_LARGEST_LEVEL = 1e20  # and the inverse of the narrowest window: both leave room in a float32
_FLOAT_NOISE = 4e-7  # what black may come out of the matrix as; a steep gamma would make it visible


class Look(NamedTuple):
    tonemap: bool = True
    levels: Levels | Literal["auto"] | None = None
    colormap: ColorMap | None = None
    brightness: float = 0
    contrast: float = 1
    saturation: float = 1
    gamma: float = 1


PLAIN = Look()
AS_STORED = Look(tonemap=False)


def check_look(
    tonemap: Any = True,
    levels: Any = None,
    colormap: Any = None,
    brightness: Any = 0,
    contrast: Any = 1,
    saturation: Any = 1,
    gamma: Any = 1,
) -> Look:
    return Look(
        switch("tonemap", tonemap),
        None if levels is None else _check_levels(levels),
        None if colormap is None else check_color_map(colormap),
        number("brightness", brightness, -1, 1),
        number("contrast", contrast, 0, 100),
        number("saturation", saturation, 0, 100),
        number("gamma", gamma, 0.1, 10),
    )


def _check_levels(value: Any) -> Levels | Literal["auto"]:
    if isinstance(value, str):
        if value.strip().lower() == "auto":
            return "auto"
        raise OptionError(f"levels must be (low, high) or 'auto', got {value!r}")
    low, high = (
        number("levels", level, -_LARGEST_LEVEL, _LARGEST_LEVEL)
        for level in fields("levels", value, "low", "high")
    )
    if abs(high - low) * _LARGEST_LEVEL < 1:
        raise OptionError(
            f"levels ({low:g}, {high:g}) are the same; give the codes of black and of white, or 'auto'"
        )
    return low, high


def measured_levels(frame: Frame) -> Levels | None:
    """What "auto" stands for in a frame of regular planes. None if it is flat, or has no finite sample."""
    format, (x, y, width, height) = frame.format, frame.crop
    planes = top_first(frame)
    components = format.color if format.model == "rgb" else format.color[:1]
    across, down = components[0].subsampling  # a chroma plane may be shown alone, as gray
    rows, right = slice(y // down, divide_up(y + height, down)), divide_up(x + width, across)
    samples = [read_codes(planes[c.plane][rows], c, right)[:, x // across :] for c in components]
    if (spans := _channel_spans(format)).min() < 1:
        samples = [
            np.rint(codes / span).astype(codes.dtype) for codes, span in zip(samples, spans, strict=True)
        ]
    quantiles = _quantiles_of_floats if samples[0].dtype.kind == "f" else _quantiles_of_codes
    for shares in (_AUTO_SHARES, (0, 1)):  # a few marks on a flat ground lie outside both percentiles
        low, high = np.clip(quantiles(samples, shares), -_LARGEST_LEVEL, _LARGEST_LEVEL).tolist()
        if (high - low) * _LARGEST_LEVEL >= 1:
            return low / format.code_scale, high / format.code_scale
    return None


def _channel_spans(format: PixelFormat) -> NDArray[np.float64]:
    """Each of R, G and B's largest code over that of the deepest, in whose codes levels are counted."""
    if format.model != "rgb":
        return np.ones(3)
    largest = np.array([2.0**component.depth - 1 for component in format.color])
    return np.asarray(largest / largest.max())


def _quantiles_of_floats(samples: list[NDArray[Any]], shares: tuple[float, float]) -> NDArray[np.float64]:
    finite = np.concatenate([values[np.isfinite(values)] for values in samples])
    if not finite.size:
        return np.zeros(2)
    return np.array([_low_quantile(finite, shares[0]), -_low_quantile(-finite, 1 - shares[1])])


def _low_quantile(values: NDArray[Any], share: float) -> float:
    """`np.quantile`'s result from the least few values, which a sample of them helps to pick out."""
    rank, sample = share * (len(values) - 1), np.sort(values[::_SAMPLE_STEP])
    least = values[values <= sample[int(4 * share * len(sample))]]
    least = least if len(least) > rank + 1 else values
    return float(np.quantile(least.astype(np.float64), rank / max(1, len(least) - 1)))


def _quantiles_of_codes(samples: list[NDArray[Any]], shares: tuple[float, float]) -> NDArray[np.float64]:
    """`np.quantile`'s result from a histogram, which is several times as fast."""
    bins = 256 ** samples[0].itemsize
    counts = sum((np.bincount(codes.ravel(), minlength=bins) for codes in samples), np.zeros(bins, np.intp))
    up_to = np.cumsum(counts)
    ranks = np.array(shares) * (up_to[-1] - 1)
    below, above = (np.searchsorted(up_to, whole(ranks), "right") for whole in (np.floor, np.ceil))
    return np.asarray(below + (above - below) * (ranks % 1), np.float64)


def settled(look: Look, frame: Frame) -> Look:
    """The look with numbers in place of `levels="auto"`."""
    return look._replace(levels=measured_levels(frame)) if look.levels == "auto" else look


@lru_cache(maxsize=256)
def color_steps(spec: FrameSpec, look: Look) -> tuple[Transform, tuple[Stage, ...]]:
    """From the codes of regular planes to the colours shown. The look must be `settled`.

    Levels are folded into the transform, and so are the controls where no curve comes before them.
    """
    assert look.levels != "auto"
    transform = decode_transform(spec.format, spec.matrix, spec.range, spec.gamut)
    stages = list(tone_stages(spec)) if look.tonemap else []
    if look.levels is not None:
        transform = _with_levels(transform, spec, look.levels)
    if (look.brightness, look.contrast, look.saturation) != (0, 1, 1):
        controls = _controls(look)
        if stages:
            stages.append(affine(controls))
        else:
            transform = _as_transform(controls @ np.array([*transform, (0, 0, 0, 1)]))
    if look.gamma != 1:
        stages.append(_gamma(look.gamma))
    if look.colormap is not None:
        stages.append(Stage(StageKind.COLOR_MAP, _LUMA, color_map_table(look.colormap)))
    return transform, tuple(stages)


def _with_levels(transform: Transform, spec: FrameSpec, levels: Levels) -> Transform:
    """Each channel is stretched, so that the gray with the low code gives 0 and that with the high one 1."""
    (low, high), rows = np.multiply(levels, spec.format.code_scale), np.array(transform)
    spans = _channel_spans(spec.format)
    follows_gray, black = np.append(spans, 0), np.append(low * spans, 1)
    if spec.format.model == "yuv":
        follows_gray[1:3] = 0
        black[1:3] = [1 << component.depth - 1 for component in spec.format.color[1:]]
    span = (high - low) * (rows @ follows_gray)
    rows[:, 3] -= rows @ black
    return _as_transform(rows / span[:, None])


def _controls(look: Look) -> NDArray[np.float64]:
    mix = look.saturation * np.eye(3) + (1 - look.saturation) * np.array([_LUMA] * 3)
    offset = 0.5 - 0.5 * look.contrast + look.brightness
    return np.column_stack([look.contrast * mix, [offset] * 3])


@lru_cache(maxsize=16)
def _gamma(gamma: float) -> Stage:
    table = table_by_root(lambda value: np.where(value < _FLOAT_NOISE, 0, value ** (1 / gamma)))
    return Stage(StageKind.ROOT_CURVE, table=table)


def _as_transform(rows: NDArray[np.float64]) -> Transform:
    return cast(Transform, tuple(map(tuple, rows.tolist())))
