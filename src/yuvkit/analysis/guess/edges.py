"""Where pictures begin: at a row or column that the one before does not predict, but that predicts the next.

The strength of such an edge is near 0 inside a picture, and 1 to 3 where a plane or a row truly starts.
"""

import numpy as np

from yuvkit.analysis.guess.clues import Clues
from yuvkit.analysis.guess.dump import MOST_AT_ONCE, Bytes, Dump, Places
from yuvkit.analysis.guess.texture import Floats, scattered, unlikeness

TOP_ODDS = (0, 0.1, 0.3, 0.9, 2.5), (-3.5, -1.5, 1.5, 5, 7)  # strengths, and the odds at each
BLACK_BYTES = {0, 1, 2, 8, 16, 64, 128, 255}  # all that black is made of, in whole bytes or words

_SAMPLES = 160
_LINES = 6  # looked at around an edge: the one before it, and those after
_FLAT = 0.03  # an edge that cannot be seen because both sides are plain says nothing either way


def top_odds(strength: float) -> float:
    return float(np.interp(strength, *TOP_ODDS))


def left_odds(strength: float) -> float:
    return float(np.interp(strength, (0, 0.2, 0.5, 1.2, 4), (-2.5, -0.5, 3, 6.5, 10)))


def some_columns(rows: Bytes) -> Bytes:
    return rows if rows.shape[-1] <= _SAMPLES else rows[..., scattered(_SAMPLES, rows.shape[-1])]


def _strength(costs: list[float]) -> float | None:
    """From the cost of crossing the edge and those of the lines after it; None where all is plain."""
    over, *after = costs
    # In a picture enlarged by repeating its pixels, every block starts with a line that predicts the next.
    under = next((cost for cost in after if cost > 0), 0.0)
    return over - under if over > _FLAT else None


def _lines_around(dump: Dump, starts: Places, stride: int) -> tuple[Bytes, Floats]:
    """Samples of the row before each start and of those after, and the cost of each step between them."""
    rows = dump.take((starts[:, None] + np.arange(-1, _LINES - 1) * stride).ravel(), stride)
    rows = some_columns(rows).reshape(len(starts), _LINES, -1)
    return rows, unlikeness(rows[:, 1:], rows[:, :-1]).mean(axis=2)


def top_strengths(dump: Dump, starts: Places, stride: int) -> list[float]:
    return [_strength(costs) or 0.0 for costs in _lines_around(dump, starts, stride)[1].tolist()]


def top_clues(dump: Dump, starts: Places, stride: int) -> Clues:
    """Whether planes start at `starts`: on average, and where that is least clear."""
    rows, costs = _lines_around(dump, starts, stride)
    strengths = map(_strength, costs.tolist())
    odds = sum(-1.0 if strength is None else top_odds(strength) for strength in strengths) / len(starts)
    # Rows of different pictures are no more alike in the same column than in different ones.
    astray = float(unlikeness(rows[:, 0], rows[:, 1, ::-1]).mean())
    if astray < _FLAT:
        return {"top edge": odds, "plain top": 1.0}
    return {"top edge": odds, "top break": float(costs[:, 0].min()) / astray}


def left_strength(dump: Dump, starts: Places, step: int) -> float | None:
    """Of the edge before rows that start at `starts`, where pixels are `step` bytes apart."""
    wider = dump.take(starts - 2 * step, (_LINES + 1) * step).reshape(len(starts), _LINES + 1, step)
    pixels = wider[:, 1:]
    plain = (pixels[:, :3] == pixels[0, 0]).all(axis=(1, 2))
    if plain.mean() > 0.75:  # but for rows of padding
        return None
    strength = _strength(unlikeness(pixels[:, 1:], pixels[:, :-1]).mean(axis=(0, 2)).tolist())
    if not strength:
        return strength
    fill = set(pixels[0, 1].tolist())
    if fill <= BLACK_BYTES and min(fill) <= 16 and (pixels[:, 1:] == pixels[0, 1]).mean() > 0.9:
        # Black begins: a bar on the left if padding came before it, or else a bar or padding on the right.
        noise = unlikeness(wider[:, 0], wider[:, 1]).mean() > 3.3
        before = set(pixels[0, 0].tolist())
        filled = len(before) == 1 and fill != {0} and (wider[:, :2] == pixels[0, 0]).mean() > 0.97
        return min(strength, 1.0 if noise or filled else 0.33)
    if len(starts) > 1 and (pixels[1:, 0] == pixels[:-1, 0]).mean() > 0.7:  # after padding or a black bar
        return min(strength, 0.9 + strength / 12)
    if (pixels[:, 1] == pixels[:, -1]).mean() > 0.95:  # where padding or a plain margin begins
        return min(strength, 0.5)
    return strength


def row_edges(dump: Dump, start: int, pitch: int, most_rows: int) -> Floats:
    """The strength of the edge above each row from `start` on."""
    count = min(most_rows, (dump.length - start) // pitch, MOST_AT_ONCE // pitch)
    strengths = np.zeros(max(count, 0), np.float32)
    if count > 2:
        rows = some_columns(dump.read(start, count * pitch).reshape(count, pitch))
        costs = unlikeness(rows[1:], rows[:-1]).mean(axis=1)
        strengths[1:-1] = _drops(costs, 1)
        # A plane of another pitch is rough all the way down, so it starts with no drop in cost: only a rise.
        rises = (rows[:-2] == rows[:-2, :1]).all(axis=1) & (costs[:-1] > 0.3)
        rises[2:] |= np.minimum(costs[2:-1], costs[3:]) > np.maximum(costs[:-3], costs[1:-2]) + 0.7
        strengths[1:-1][rises] = np.maximum(strengths[1:-1][rises], 0.35)
    return strengths


def ends_picture(dump: Dump, end: int, pitch: int) -> bool:
    """Whether the rows before `end` resemble one another as a picture's do, and a header's do not."""
    count = min(end // pitch, 12)
    if count < 3:
        return False
    rows = some_columns(dump.read(end - count * pitch, count * pitch).reshape(count, pitch))
    return bool(rows.any()) and float(unlikeness(rows[1:], rows[:-1]).mean()) < 2


def column_edges(dump: Dump, pitch: int, step: int, rows: int, samples: int = _SAMPLES) -> Floats:
    """The strength of the edge before each byte of a row, over the first `rows` rows."""
    starts = (1 + scattered(samples, rows)) * pitch - step
    lines = dump.take(starts, pitch + _LINES * step)
    costs = unlikeness(lines[:, step:], lines[:, :-step]).mean(axis=0)
    pixels = np.convolve(costs, np.ones(step) / step, "valid")
    return _drops(pixels, step)[:pitch]


def _drops(costs: Floats, step: int) -> Floats:
    """`_strength` at every place but the last `step`."""
    under = costs[step:].copy()
    for ahead in range(2 * step, (_LINES - 1) * step, step):
        later = costs[ahead:]
        np.copyto(under[: len(later)], later, where=under[: len(later)] == 0)
    drops: Floats = costs[:-step] - under
    return drops


def strongest(strengths: Floats, count: int, least: float) -> list[int]:
    places = np.flatnonzero(strengths > least)
    return [int(place) for place in places[np.argsort(-strengths[places], kind="stable")[:count]]]
