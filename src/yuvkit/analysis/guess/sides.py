"""What the lines of a plane say about a width or a height, once padding is cut off there."""

import math

import numpy as np

from yuvkit.analysis.guess.clues import Clues
from yuvkit.analysis.guess.padding import COPIES, End, Profile
from yuvkit.analysis.guess.priors import padding_odds, ragged_odds


def padding_clues(end: End, used: int, stored: int, *, rows: bool) -> Clues:
    """Of what is cut off where only `used` of the `stored` rows, or bytes of a row, show."""
    if used >= stored:
        return {}
    clues = {
        end.filling if end.seen and end.filling else "unseen": end.odds,
        "prior of padding": padding_odds(used, stored),
        "prior of raggedness": ragged_odds(used, stored, rows=rows),
        "share of padding": 1 - used / stored,
    }
    return clues | ({"count of copies": math.log2(stored - used)} if end.filling == COPIES else {})


def support(profile: Profile, lines: int) -> float:
    """The odds of the plane's ending after so many lines, against those of its likeliest end."""
    here = max((end.odds for end in profile.ends if end.lines == lines), default=-3.0)
    return here - max(end.odds for end in profile.ends)


def inside_clues(profile: Profile, lines: int) -> Clues:
    """Signs that the first `lines` lines hold more than one picture: padding, or the start of another."""
    if not 4 <= lines <= len(profile.across):
        return {}
    across, changed = profile.across[:lines], profile.changed[:lines]
    clues = {"break inside": math.log1p(max(0.0, float((across[1:-1] - across[2:]).max())))}
    if not len(changes := np.flatnonzero(changed)):
        return clues
    last = int(changes[-1])
    if profile.far[lines - 1] == 0:  # a margin, or a bar if the other side has one as wide
        clues["plain end"] = float(changed[last])
        if profile.far[0] == 0:
            clues["uneven bars"] = math.log1p(abs(lines - last - int(changes[0])))
    elif last < lines - 1:  # a picture that was busy until then does not go on to repeat a line
        clues["repeats at the end"] = float(changed[max(1, last - 2) : last + 1].mean())
        clues["count of repeats"] = math.log(lines - 1 - last)
    else:
        clues["odd last line"] = float(across[-1] - across[-3:-1].max())
    return clues
