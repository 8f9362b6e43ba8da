"""Faults in where the rows and planes are taken to lie."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from yuvkit.analysis.diagnose.finding import Finding
from yuvkit.analysis.diagnose.sampling import activity, format_where, levels, memory_of
from yuvkit.analysis.guess.dump import Dump
from yuvkit.analysis.guess.edges import left_strength
from yuvkit.analysis.guess.padding import column_profile
from yuvkit.analysis.guess.pitch import find_pitches, gain
from yuvkit.analysis.guess.residuals import Residuals, spread_indices
from yuvkit.analysis.guess.search_space import family_of
from yuvkit.analysis.naturalness import correlation
from yuvkit.picture.frame import Frame
from yuvkit.picture.pixel_format import PixelFormat

_SMALLEST = 16  # pixels a side; fewer are too few to measure
_MOST_PADDED_ROWS = 64


def _too_small(frame: Frame) -> bool:
    return min(frame.size) < _SMALLEST


def wrong_stride(frame: Frame) -> Finding | None:
    memory = memory_of(frame.planes[0])
    if memory is None or _too_small(frame):
        return None
    family, stride = family_of(frame.format), frame.planes[0].strides[0]
    pattern, residuals = family.packings[0], Residuals(Dump(memory, len(memory)))
    pitches = find_pitches(residuals, pattern, 0, [stride])
    rough = next(iter(pitches.first), stride)
    # Slanted stripes suggest a pitch that is slightly off, but only the true one lines up the rows' ends.
    nearby = [rough + n * pattern.length for n in (0, -1, 1, -2, 2, -3, 3)]
    seams = {p: _seam(memory, p, pattern.length) for p in (*nearby, stride) if p > 0}
    pitch = max((p for p in nearby if p > 0), key=lambda p: seams[p] * (1.3 if p == rough else 1))
    saving = float((residuals.down(stride) - residuals.down(rough)).mean())
    if (
        pitches.gain < 0.04
        or saving < 0.08 * pitches.gain
        or pitch == stride
        or pitch % pattern.word.itemsize
    ):
        return None
    # Repeating patterns have other good pitches, but then the stated one is good too.
    if gain(residuals, stride) > 0.3 * pitches.gain and seams[pitch] < 0.2 + 1.5 * seams[stride]:
        return None
    if not stride / 4.5 < pitch < stride * 4.5 + 256:
        return None
    rows = memory[: len(memory) // pitch * pitch].reshape(-1, pitch)
    end = max(column_profile(rows, pattern.length).ends, key=lambda end: end.odds - 5 * bool(end.filling))
    width = family.width(0, end.lines * pattern.length if end.filling else pitch)
    cause = f"Rows resemble each other {pitch:,} bytes apart, not {stride:,}, so the picture slants"
    if pitch < frame.format.planes[0].row_bytes(frame.size[0]):
        fix: dict[str, Any] = {"size": (width, frame.size[1]), "strides": pitch}
        advice = (
            f"it is {width:,} pixels wide, or of another format; pass size=({width}, {frame.size[1]}) and"
        )
        return Finding("stride", f"{cause}: {advice} strides={pitch}.", fix)
    wider = f" The picture may also be {width:,} pixels wide." if width > frame.size[0] + 1 else ""
    return Finding("stride", f"{cause}; pass strides={pitch}.{wider}", {"strides": pitch})


def _seam(memory: NDArray[np.uint8], pitch: int, step: int) -> float:
    """How much more the pixels differ from the end of a row to the start of the next than just after it."""
    starts = (1 + spread_indices(256, max(1, len(memory) // pitch - 1))) * pitch
    return max(0.0, left_strength(Dump(memory, len(memory)), starts, step) or 0)


def _grid(frame: Frame) -> tuple[NDArray[Any], NDArray[Any]]:
    across, down = frame.format.subsampling
    return spread_indices(96, frame.size[1] // down - 1) * down, spread_indices(
        128, frame.size[0] // across - 1
    ) * across


def _is_packed_yuv(format: PixelFormat) -> bool:
    return family_of(format).packings[0].paired


def planar_read_as_packed(frame: Frame) -> Finding | None:
    """Read as YUYV, a luma plane gives U and V that copy Y."""
    if not _is_packed_yuv(frame.format) or _too_small(frame):
        return None
    rows, columns = spread_indices(64, frame.size[1] // 2), _grid(frame)[1]
    y, u, v = (levels(frame, name, rows, columns).ravel() for name in "yuv")
    if y.std() < 4 or max(np.abs(u - y).mean(), np.abs(v - y).mean()) > 0.6 * y.std():
        return None
    planar = format_where(lambda row: len(row.planes) == 3 and row.depth == frame.format.depth)
    if planar is None:
        return None
    return Finding(
        "planar-as-interleaved",
        f"U and V copy Y, so the picture is green and magenta: this is planar data read as {frame.format}; "
        f"pass format='{planar}', or let `yuvkit guess` find which planar format it is.",
        {"format": planar.name},
    )


def wrong_packing(frame: Frame) -> Finding | None:
    """Read as UYVY, the luma of YUYV alternates between U and V, and its chroma holds the picture."""
    format = frame.format
    if not _is_packed_yuv(format) or _too_small(frame):
        return None
    rows, columns = _grid(frame)
    luma, chroma = (float(activity(frame, name, rows, columns).mean()) for name in "yu")
    u, v = (levels(frame, name, rows, columns).ravel() for name in "uv")
    if chroma < 1.3 * luma + 0.03 or (correlation(u, v) or 0) < 0.6:
        return None
    places = [part.places[0][0] ^ 1 for part in format.components]
    other = format_where(
        lambda row: (
            (row.word, row.planes, row.depth, [part.places[0][0] for part in row.components])
            == (format.word, format.planes, format.depth, places)
        )
    )
    if other is None:
        return None
    return Finding(
        "packing",
        f"The detail is in U and V instead of Y, so the picture is green and magenta: the bytes are in the "
        f"other order; pass format='{other}'.",
        {"format": other.name},
    )


def wrong_interleaving(frame: Frame) -> Finding | None:
    """Chroma is smooth when read the right way, as two planes or as one of pairs."""
    format = frame.format
    if format.model != "yuv" or len(format.planes) not in (2, 3) or _too_small(frame):
        return None
    memory, plane = memory_of(frame.planes[1]), frame.planes[1]
    if memory is None or format.components[1].bit_packed:
        return None
    words, stride = memory.view(format.word), plane.strides[0] // plane.itemsize
    words = words[len(plane) // 2 * stride :]  # the upper rows may be luma's padding
    width = format.components[1].size(frame.size)[0]
    interleaved = len(format.planes) == 2
    stated = _roughness(words, stride, 1 + interleaved, width)
    other_way = _roughness(words, *((stride // 2, 1) if interleaved else (stride * 2, 2)), width)
    if other_way > 0.85 * stated - 0.02:
        return None
    u_first = format.components[1][1:] < format.components[2][1:]
    kin = [(part.name, part.depth, part.subsampling) for part in format.components]
    other = format_where(
        lambda row: (
            (row.word, len(row.planes)) == (format.word, 5 - len(format.planes))
            and [(part.name, part.depth, part.subsampling) for part in row.components] == kin
            and row.components[0].places == format.components[0].places
            and (row.components[1][1:] < row.components[2][1:]) == u_first
        )
    )
    if other is None:
        return None
    if interleaved:
        cause = "U and V are two planes read as one of pairs, so green and magenta ghosts appear"
        return Finding("planar-as-interleaved", f"{cause}; pass format='{other}'.", {"format": other.name})
    cause = "U and V are one plane of pairs read as two planes, so the color is striped and misplaced"
    return Finding("interleaved-as-planar", f"{cause}; pass format='{other}'.", {"format": other.name})


def _roughness(words: NDArray[Any], stride: int, step: int, width: int) -> float:
    rows = spread_indices(96, max(1, len(words) // stride - 1))
    at = rows[:, None] * stride + spread_indices(128, (width - 1) * step)
    here, right, below = (words.take(at + lag, mode="clip").astype(np.float32) for lag in (0, step, stride))
    unit = max(1.0, float(np.median(here)) / 128)
    return float(np.log1p(np.abs(right - here) / unit).mean() + np.log1p(np.abs(below - here) / unit).mean())


def padded_rows(frame: Frame) -> Finding | None:
    """Luma's padded rows are read as the first rows of chroma, and the true chroma comes late."""
    format = frame.format
    if format.model != "yuv" or len(format.planes) < 2 or _too_small(frame):
        return None
    luma_stride, chroma_stride = (plane.strides[0] for plane in frame.planes[:2])
    if min(luma_stride, chroma_stride) <= 0:
        return None
    first = next(part.name for part in format.components if part.plane == 1)
    down, columns = format.subsampling[1], _grid(frame)[1]
    per_row = max(1, round(luma_stride / chroma_stride))  # rows of chroma that one row of padding fills
    count = min(_MOST_PADDED_ROWS * per_row + 2, frame.size[1] // down * 3 // 4)
    breaks, luma_breaks = (
        _breaks(levels(frame, name, np.arange(count) * down, columns)) for name in (first, "y")
    )
    for late in np.flatnonzero(breaks > 0.7)[::-1].tolist():
        if late % per_row == 0 and _comes_late(frame, first, late * down, luma_breaks[late]):
            rows = _stored_rows(frame) + late // per_row
            return Finding(
                "rows",
                f"Chroma starts {late} rows late, so the top has a band of wrong color and the rest is "
                f"shifted: the luma plane holds {rows:,} rows; pass rows={rows}.",
                {"rows": rows},
            )
    return None


def _breaks(rows: NDArray[Any]) -> NDArray[Any]:
    """How much worse each row follows the one above than the one below follows it."""
    costs = np.log1p(np.abs(np.diff(rows, axis=0))).mean(axis=1)
    return np.concatenate([[0], costs[:-1] - costs[1:]])


def _comes_late(frame: Frame, name: str, late: int, luma_break: float) -> bool:
    """Whether chroma fits the luma `late` rows above it better than the luma beside it."""
    rows, columns = _grid(frame)
    rows = rows[rows < frame.size[1] - late - frame.format.subsampling[1]]
    chroma = activity(frame, name, rows + late, columns).ravel()
    moved, unmoved = (correlation(activity(frame, "y", rows + n, columns).ravel(), chroma) for n in (0, late))
    if moved is None or unmoved is None:  # a gray picture: only the band has color
        neutral = abs(float(levels(frame, name, rows + late, columns).mean()) - 128) < 2
        return neutral and luma_break < 0.3
    return moved > max(0.1, unmoved + 0.03)


def _stored_rows(frame: Frame) -> int:
    """The rows from the start of luma to the start of chroma, where they share a buffer."""
    luma, chroma = (plane.__array_interface__["data"][0] for plane in frame.planes[:2])
    rows, rest = divmod(chroma - luma, frame.planes[0].strides[0])
    return int(rows) if not rest and 0 <= rows - frame.size[1] <= _MOST_PADDED_ROWS else frame.size[1]
