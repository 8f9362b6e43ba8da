"""Clues are named measurements of a reading. Each has a curve that turns its value into log odds."""

from bisect import bisect

from yuvkit.analysis.guess.weights import CURVES

Clues = dict[str, float]


def weigh(clues: Clues) -> float:
    """A curve is straight between its knots and level beyond them. A clue too rare to fit has none."""
    odds = 0.0
    for name, value in clues.items():
        knots, values = CURVES.get(name, ((0,), (0,)))
        after = bisect(knots, value)
        if after in (0, len(knots)):
            odds += values[max(0, after - 1)]
        else:
            share = (value - knots[after - 1]) / (knots[after] - knots[after - 1])
            odds += values[after - 1] + share * (values[after] - values[after - 1])
    return odds


def named(subject: str, clues: Clues) -> Clues:
    return {f"{subject}: {name}": value for name, value in clues.items()}
