"""The checks in fuzz/, on seeded mutations of their seeds, with no need for atheris."""

import random
import runpy

import pytest

from support import needs


def mutated(data, words, dice):
    for _ in range(dice.randint(1, 3)):
        start = dice.randrange(len(data) + 1)
        piece = dice.choice([b"", dice.randbytes(1), b"%d" % dice.randrange(10), dice.choice(words)])
        data = data[:start] + piece + data[start + dice.choice([0, 0, 1, 1, 4]) :]
    return data


@pytest.mark.parametrize(
    ("name", "rounds"), [("y4m", 1000), ("names", 1000), ("flags", 400), ("headers", 1000)]
)
def test_mutated_input(name, rounds):
    target, dice = runpy.run_path(str(needs.ROOT / "fuzz" / f"fuzz_{name}.py")), random.Random(0)
    for _ in range(rounds):
        target["check"](mutated(dice.choice(target["SEEDS"]), target["WORDS"], dice))


def test_mutated_stills():
    needs.program("avifenc")
    needs.module("av")
    test_mutated_input("stills", 200)
