"""What codes mean as colour: ITU-T H.273, folded into one affine transform."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from yuvkit.picture.pixel_format import PixelFormat, Size

Row = tuple[float, float, float, float]
Transform = tuple[Row, Row, Row]  # R, G, B from 0 to 1, each from (first, second, third code, 1)

LUMA_WEIGHTS = {  # Kr, Kb
    "bt601": (0.299, 0.114),
    "bt709": (0.2126, 0.0722),
    "bt2020": (0.2627, 0.0593),
    "smpte240m": (0.212, 0.087),
    "fcc": (0.30, 0.11),
}
MATRICES = (*LUMA_WEIGHTS, "ycgco", "derived")  # the last takes its weights from the primaries
MATRIX_ALIASES = {
    **{f"{prefix}{n}": f"bt{n}" for prefix in ("", "rec", "itu", "iturbt") for n in (601, 709, 2020)},
    **dict.fromkeys(("bt470", "bt470bg", "smpte170m"), "bt601"),
    **dict.fromkeys(("bt2020nc", "bt2020ncl"), "bt2020"),
    "240m": "smpte240m",
    "ycocg": "ycgco",
    **dict.fromkeys(("chromaderivednc", "chromaderivedncl"), "derived"),
}

RANGES = ("limited", "full")
RANGE_ALIASES = {"tv": "limited", "mpeg": "limited", "video": "limited", "pc": "full", "jpeg": "full"}

CO_SITED = {  # horizontally, vertically; an axis that is not co-sited is centred
    "left": (True, False),
    "center": (False, False),
    "topleft": (True, True),
    "top": (False, True),
}
SITING_ALIASES = {"centre": "center"}

# H.273 code points, which FFmpeg and the bitstreams share.
MATRIX_CODES = {
    1: "bt709",
    4: "fcc",
    5: "bt601",
    6: "bt601",
    7: "smpte240m",
    8: "ycgco",
    9: "bt2020",
    12: "derived",
}
TRANSFER_CODES = {
    **dict.fromkeys((1, 6, 14, 15), "bt709"),
    4: "gamma22",
    5: "gamma28",
    7: "smpte240m",
    8: "linear",
    13: "srgb",
    16: "pq",
    18: "hlg",
}
PRIMARIES_CODES = {
    1: "bt709",
    4: "bt470m",
    5: "bt470bg",
    6: "smpte170m",
    7: "smpte240m",
    9: "bt2020",
    11: "dcip3",
    12: "p3",
}
TRANSFERS = tuple(dict.fromkeys(TRANSFER_CODES.values()))
TRANSFER_ALIASES = {"smpte2084": "pq", "st2084": "pq", "aribstdb67": "hlg", "iec6196621": "srgb"}
PRIMARIES = tuple(PRIMARIES_CODES.values())
PRIMARIES_ALIASES = {"displayp3": "p3", "smpte432": "p3", "smpte431": "dcip3"}
HDR_TRANSFERS = ("pq", "hlg")
PQ_PEAK = 10_000  # nits

_D65 = (0.3127, 0.3290)
CHROMATICITIES = {  # x and y of red, green, blue and white
    "bt709": ((0.640, 0.330), (0.300, 0.600), (0.150, 0.060), _D65),
    "bt470m": ((0.67, 0.33), (0.21, 0.71), (0.14, 0.08), (0.310, 0.316)),
    "bt470bg": ((0.64, 0.33), (0.29, 0.60), (0.15, 0.06), _D65),
    "smpte170m": ((0.630, 0.340), (0.310, 0.595), (0.155, 0.070), _D65),
    "smpte240m": ((0.630, 0.340), (0.310, 0.595), (0.155, 0.070), _D65),
    "bt2020": ((0.708, 0.292), (0.170, 0.797), (0.131, 0.046), _D65),
    "dcip3": ((0.680, 0.320), (0.265, 0.690), (0.150, 0.060), (0.314, 0.351)),
    "p3": ((0.680, 0.320), (0.265, 0.690), (0.150, 0.060), _D65),
}


def rgb_to_xyz(primaries: str) -> NDArray[np.float64]:
    """The 3x3 matrix from linear RGB to CIE XYZ. Its middle row weighs luminance."""
    *columns, white = ((x / y, 1, (1 - x - y) / y) for x, y in CHROMATICITIES[primaries])
    unscaled = np.array(columns, np.float64).T
    return np.asarray(unscaled * np.linalg.solve(unscaled, white), np.float64)


def guess_primaries(transfer: str | None) -> str:
    return "bt2020" if transfer in HDR_TRANSFERS else "bt709"


def guess_matrix(size: Size, transfer: str | None = None) -> str:
    """HDR is BT.2020, and other high definition is BT.709, whichever way up it stands."""
    if transfer in HDR_TRANSFERS:
        return "bt2020"
    return "bt709" if max(size) >= 1280 or min(size) > 576 else "bt601"


def guess_range(format: PixelFormat) -> str:
    return "limited" if format.model == "yuv" and not format.jpeg else "full"


def guess_siting(format: PixelFormat) -> str:
    return "center" if format.jpeg else "left"


def _normalizer(depth: int, range: str, chroma: bool) -> tuple[float, float]:
    """The (gain, offset) that takes a code to 0..1, or for chroma to -0.5..0.5."""
    unit = 2.0 ** (depth - 8)
    span = 2**depth - 1 if range == "full" else (224 if chroma else 219) * unit
    zero = 128 * unit if chroma else 0 if range == "full" else 16 * unit
    return 1 / span, -zero / span


def _between(limits: tuple[float, float], range: str) -> tuple[float, float]:
    """The same for values whose limits stand for the 8-bit codes 0 and 255."""
    gain, offset = _normalizer(8, range, chroma=False)
    gain *= 255 / (limits[1] - limits[0])
    return gain, offset - gain * limits[0]


def _from_luma_and_chroma(matrix: str, primaries: str) -> list[tuple[float, float, float]]:
    if matrix == "ycgco":
        return [(1.0, -1.0, 1.0), (1.0, 1.0, 0.0), (1.0, -1.0, -1.0)]
    kr, kb = rgb_to_xyz(primaries)[1, ::2].tolist() if matrix == "derived" else LUMA_WEIGHTS[matrix]
    from_v, from_u, kg = 2 * (1 - kr), 2 * (1 - kb), 1 - kr - kb
    return [(1.0, 0.0, from_v), (1.0, -from_u * kb / kg, -from_v * kr / kg), (1.0, from_u, 0.0)]


@cache
def decode_transform(
    format: PixelFormat, matrix: str | None, range: str, primaries: str = "bt709"
) -> Transform:
    """The transform from the codes of `format.color` to R'G'B', before clipping."""
    if format.model == "yuv" and matrix is not None:
        mix = _from_luma_and_chroma(matrix, primaries)
    elif format.model == "rgb":
        mix = [(1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)]
    else:
        mix = [(1.0, 0.0, 0.0)] * 3
    scales = [
        _between(format.limits, range) if format.limits else _normalizer(c.depth, range, c.name in "uv")
        for c in format.color
    ]
    (gain0, offset0), (gain1, offset1), (gain2, offset2) = (*scales, (0.0, 0.0), (0.0, 0.0))[:3]
    red, green, blue = (
        (a * gain0, b * gain1, c * gain2, a * offset0 + b * offset1 + c * offset2) for a, b, c in mix
    )
    return red, green, blue
