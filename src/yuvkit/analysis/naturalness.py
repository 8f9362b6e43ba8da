"""What the codes of real pictures are like, for telling a right reading from a wrong one.

Levels are on the scale of 8 bits, whatever the depth.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from yuvkit.picture.color import decode_transform
from yuvkit.picture.format_names import find_format

Levels = NDArray[np.floating[Any]]

_READINGS = np.array(
    [
        decode_transform(find_format("yuv444p"), matrix, range)
        for matrix in ("bt601", "bt709")
        for range in ("limited", "full")
    ],
    np.float32,
)

# Degrees from magenta through red, orange and yellow to green, and how much each outweighs its mirror image.
_WARM_HUES = (10, 50, 90, 120, 150, 170, 180), (0, 1.0, 1.1, 2.2, 2.6, 1.2, 0)


def out_of_gamut(y: Levels, u: Levels, v: Levels, margin: float) -> float:
    """The share of colors more than `margin` levels outside RGB, under the matrix and range that fit best."""
    rgb = _READINGS @ np.stack([y, u, v, np.ones_like(y)])
    return float((np.abs(rgb - 0.5) > 0.5 + margin / 255).any(axis=1).mean(axis=1).min())


def hue_odds(y: Levels, u: Levels, v: Levels, activity: Levels) -> float:
    """Half the log odds that U and V are the right way round.

    Exchanging them turns skin and wood to sky blue, and leaves to teal. Teal is rare, and what is blue is
    mostly smooth. It also pushes strong colors out of RGB's gamut.
    """
    hue = np.degrees(np.arctan2(v - 128, u - 128)) - 45  # exchanging U and V negates this
    hue = (hue + 180) % 360 - 180
    favor = np.sign(hue) * np.interp(np.abs(hue), *_WARM_HUES)
    # Vivid blues are rare too.
    favor *= np.interp(np.hypot(u - 128, v - 128), (4, 12, 35, 60), (0, 1, 1, 2.5))
    detail = np.clip(activity - 1.2, 0.03, 1.5)
    gamut = out_of_gamut(y, v, u, 5) - out_of_gamut(y, u, v, 5)
    return float(favor @ detail / max(detail.sum(), 0.35 * len(y)) + 2 * np.tanh(15 * gamut))


def spans_full_range(y: Levels) -> bool:
    """Whether luma goes further past 16 and 235 than limited-range video does.

    That may have overshoots at edges, highlights up to 254, and zeros where nothing was written.
    """
    if min(float((y == limit).mean()) for limit in (16, 235)) > 0.002:  # test bars also go blacker than black
        return False
    dark, bright = float(((y > 0) & (y < 12)).mean()), float((y > 242).mean())
    return dark > 0.006 or (bright > 0.01 and float((y > 254.2).mean()) > 0.001)


def stops_at_limits(y: Levels) -> bool:
    """Whether luma reaches 16 or 235 and stops there, which a merely dull picture does not."""
    lowest, highest = np.quantile(y, (0.0005, 0.9995))
    if lowest < 12 or highest > 242:
        return False
    piled = max(float((np.abs(y - limit) < 1).mean()) for limit in (16, 235)) > 0.005
    return bool(highest - lowest > 64 and (piled or (y.min() < 22 and y.max() > 226)))


def looks_swapped(y: Levels, u: Levels, v: Levels, activity: Levels) -> bool:
    """All sea and sky scores down to -1.15, and cannot be told from plain brown with U and V swapped."""
    return hue_odds(y, u, v, activity) < -1.18


def correlation(a: Levels, b: Levels) -> float | None:
    """None where either is flat."""
    if not len(a):
        return None
    a, b = a - a.mean(), b - b.mean()
    scale = float(np.sqrt(float(a @ a) * float(b @ b)))
    return float(a @ b) / scale if scale > 1e-2 else None
