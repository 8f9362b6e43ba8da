from fractions import Fraction

import pytest

import yuvkit as yk
from yuvkit.sources.parsing import parse_crop, parse_rate, parse_size


@pytest.mark.parametrize(
    "text",
    [
        "1920x1080",
        "1920X1080",
        "1920×1080",
        " 1920 x 1080 ",
        "1920*1080",
        "1920:1080",
        "(1920, 1080)",
        "1080p",
        "1080P",
        "hd1080",
    ],
)
def test_sizes(text):
    assert parse_size(text) == (1920, 1080)


@pytest.mark.parametrize("text", ["1280x720+8+4", "1280X720+8+4", "1280×720 +8 +4", "1280:720:8:4"])
def test_crops(text):
    assert parse_crop(text) == (8, 4, 1280, 720)


@pytest.mark.parametrize(
    ("value", "fps"),
    [
        ("30000/1001", 30000 / 1001),
        ("30000:1001", 30000 / 1001),
        ("29,97", 29.97),
        ("60 FPS", 60),
        ("ntsc", 30000 / 1001),
        (Fraction(1, 2), 0.5),
    ],
)
def test_rates(value, fps):
    assert parse_rate(value) == fps


@pytest.mark.parametrize(
    ("parse", "text"),
    [
        *((parse_size, text) for text in ("", "1920", "1920x", "-4x4", "1.5x2", "480p", "9" * 5000 + "x1")),
        *((parse_crop, text) for text in ("", "8,4,1280,720", "4x4+1", "4x4-1-1")),
        *((parse_rate, text) for text in ("", "0", "1/0", "-25", "nan", "inf", "1,000", "fast")),
    ],
    ids=lambda value: str(getattr(value, "__name__", value))[:12],
)
def test_anything_else_is_a_short_typed_error(parse, text):
    with pytest.raises(yk.Error) as caught:
        parse(text)
    assert len(str(caught.value)) < 200
