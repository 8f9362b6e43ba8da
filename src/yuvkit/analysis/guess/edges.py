"""Where pictures begin: at a row or column that the one before does not predict, but that predicts the next.

The strength of such an edge is near 0 inside a picture, and 1 to 3 where a plane or a row truly starts.
"""

import numpy as np

from yuvkit.analysis.guess.dump import MOST_AT_ONCE, Bytes, Dump, Places
from yuvkit.analysis.guess.texture import Floats, scattered, unlikeness

_SAMPLES = 160
_FLAT = 0.03  # an edge that cannot be seen because both sides are plain says nothing either way


def top_odds(strength: float) -> float:
    return float(np.interp(strength, (0, 0.1, 0.3, 0.9, 2.5), (-3.5, -1.5, 1.5, 5, 7)))


def left_odds(strength: float) -> float:
    return float(np.interp(strength, (0, 0.2, 0.5, 1.2, 4), (-2.5, -0.5, 3, 7, 14)))


def _some_columns(rows: Bytes) -> Bytes:
    return rows if rows.shape[-1] <= _SAMPLES else rows[..., scattered(_SAMPLES, rows.shape[-1])]


def top_edge(dump: Dump, starts: Places, stride: int) -> float:
    """The odds that planes start at `starts`, on average."""
    rows = _some_columns(dump.take(starts - stride, 3 * stride).reshape(len(starts), 3, stride))
    costs = unlikeness(rows[:, 1:], rows[:, :-1]).mean(axis=2).tolist()
    return sum(top_odds(over - under) if over > _FLAT else -1.0 for over, under in costs) / len(starts)


def left_edge(dump: Dump, starts: Places, step: int) -> float:
    """The odds that rows start at `starts`, where pixels are `step` bytes apart."""
    pixels = dump.take(starts - step, 3 * step).reshape(len(starts), 3, step)
    over, under = unlikeness(pixels[:, 1:], pixels[:, :-1]).mean(axis=(0, 2)).tolist()
    return left_odds(over - under) if over > _FLAT else 0.0


def row_edges(dump: Dump, start: int, pitch: int, most_rows: int) -> Floats:
    """The strength of the edge above each row from `start` on."""
    count = min(most_rows, (dump.length - start) // pitch, MOST_AT_ONCE // pitch)
    strengths = np.zeros(max(count, 0), np.float32)
    if count > 2:
        rows = _some_columns(dump.read(0, start + count * pitch)[start:].reshape(count, pitch))
        costs = unlikeness(rows[1:], rows[:-1]).mean(axis=1)
        strengths[1:-1] = costs[:-1] - costs[1:]
    return strengths


def column_edges(dump: Dump, pitch: int, step: int, rows: int) -> Floats:
    """The strength of the edge before each byte of a row, over the first `rows` rows."""
    starts = (1 + np.unique(scattered(_SAMPLES, rows))) * pitch - step
    lines = dump.take(starts, pitch + 3 * step)
    costs = unlikeness(lines[:, step:], lines[:, :-step]).mean(axis=0)
    pixels = np.convolve(costs, np.ones(step) / step, "valid")
    strengths: Floats = pixels[:pitch] - pixels[step : pitch + step]
    return strengths


def strongest(strengths: Floats, count: int, least: float) -> list[int]:
    places = np.flatnonzero(strengths > least)
    return [int(place) for place in places[np.argsort(-strengths[places], kind="stable")[:count]]]
