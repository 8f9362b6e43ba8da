import gc
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import yuvkit as yk
from support.overlays import bounds, drawn, flat_frame, overlay_quads
from yuvkit.scene.overlays.raster import ByteCache


@pytest.mark.parametrize(
    ("anchor", "across", "down"),
    [("topleft", 0, 0), ("top", 0.5, 0), ("right", 1, 0.5), ("center", 0.5, 0.5), ("bottom-left", 0, 1)],
)
def test_anchors(anchor, across, down):
    x, y, width, height = bounds(drawn([yk.Text("Hi", (80, 45), anchor=anchor, background="red")]))
    assert (x + across * width, y + down * height) == pytest.approx((80, 45), abs=0.5)
    x, y, width, height = bounds(drawn([yk.Text("Hi", anchor=anchor, background="red")]))
    assert (x + across * width, y + down * height) == pytest.approx(
        (12 + 136 * across, 12 + 66 * down), abs=0.5
    )


def test_picture_space_moves_text_and_leaves_its_size():
    text = yk.Text("Hi", (20, 10), space="picture")
    x, y, *size = bounds(drawn([text]))
    assert bounds(drawn([text], (320, 200))) == (x + 20, y + 20, *size)


def test_density_draws_a_larger_font_not_larger_pixels():
    dense = drawn([yk.Text("Hig", (5, 5), size=15, outline="red", outline_width=1)], density=2)
    assert np.array_equal(dense, drawn([yk.Text("Hig", (10, 10), size=30, outline="red", outline_width=2)]))


@pytest.mark.parametrize(("align", "part"), [("left", 0), ("center", 0.5), ("right", 1)])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_lines(align, part, newline):
    image = drawn([yk.Text(f"HHHHHH{newline}HH", (5, 5), align=align)])
    first = bounds(drawn([yk.Text("HHHHHH", (5, 5))]))
    second = bounds(image[first[1] + first[3] :])
    assert 0 < second[1] < 20
    assert second[0] + part * second[2] == pytest.approx(first[0] + part * first[2], abs=1.5)


def test_an_outline_surrounds_the_letters():
    x, y, width, height = bounds(drawn([yk.Text("H", size=40)]))
    image = drawn([yk.Text("H", size=40, outline="red", outline_width=3)])
    assert bounds(image) == (x - 3, y - 3, width + 6, height + 6)
    assert image[y + height // 2, x - 2].tolist() == [255, 0, 0]
    assert (image == 255).all(axis=2).any()


def test_opacity_applies_to_letters_outline_and_plate_as_one_layer():
    gray = flat_frame(level=100)
    solid, faint = (
        drawn([yk.Text("Hi", outline="red", background="blue", opacity=o)], frame=gray) for o in (1, 0.3)
    )
    assert np.abs(faint - (0.3 * solid + 70)).max() <= 1


def test_true_gives_a_dark_outline_and_a_translucent_plate():
    white = flat_frame(level=255)
    assert drawn([yk.Text("H", size=40, outline=True)], frame=white).min() == 0
    assert drawn([yk.Text("H", background=True)], frame=white).min() == 95


def test_moving_fading_or_recolouring_text_keeps_its_raster():
    first, moved, other = (
        overlay_quads([yk.Text("CAM 1", position, **options)])[0]
        for position, options in [((5, 5), {}), ((-20, 70), {}), ((5, 5), {"opacity": 0.5, "color": "red"})]
    )
    assert first.pixels is moved.pixels is other.pixels and first.shading is moved.shading
    assert first.pixels.slot != overlay_quads([yk.Text("CAM 2")])[0].pixels.slot


def test_the_visible_part_of_a_huge_text_is_the_same_as_that_of_a_small_one():
    huge = yk.Text("Some words " * 450 + "\nmore" * 1000, (-7, -5), outline="red")
    assert np.array_equal(
        drawn([huge]), drawn([yk.Text("Some words " * 3 + "\nmore" * 9, (-7, -5), outline="red")])
    )
    assert overlay_quads([huge])[0].pixels.planes[0].nbytes == 160 * 90 * 4


def test_a_clock_does_not_grow_memory():
    def run(ticks):
        for tick in ticks:
            overlay_quads([yk.Text(f"{tick // 25:02} {tick % 25:02}", size=60, background=True)])
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        warm, later = run(range(400)), run(range(400, 700))
    finally:
        tracemalloc.stop()
    assert later - warm < 1 << 20  # 300 more rasters would take over 15 MB


def test_the_cache_drops_the_least_recently_used():
    cache = ByteCache(budget=1 << 20, ceiling=4 << 20)
    for key in range(1000):
        cache.put(key, key, 1000)
        assert cache.get(0) == 0 and cache.nbytes <= 1 << 20
    assert cache.get(1) is None
    for key in "abcd":
        cache.put(key, key, 1 << 20)
    assert [cache.get(key) for key in "abcd"] == [None, "b", "c", "d"]


def test_threads_draw_the_same_text_as_one():
    def draw(number, suffix=""):
        return drawn([yk.Text(f"t{number % 20}x{suffix}", size=23, outline="red")])

    with ThreadPoolExecutor(4) as pool:
        images = list(pool.map(draw, range(60)))
    assert all(np.array_equal(image, draw(number, " ")) for number, image in enumerate(images))


@pytest.mark.parametrize("text", ["", " ", "\n", "\u200b", "\ufe0f"])
def test_text_with_nothing_to_see(text):
    assert not drawn([yk.Text(text), yk.Text(text, outline="red")]).any()
    assert drawn([yk.Box((5, 40, 9, 9), label=text)]).any()


@pytest.mark.parametrize("odd", ["\0", "\x1b", "\udcff"])
def test_control_codes_and_undecodable_bytes_are_shown_as_a_mark(odd):
    assert np.array_equal(drawn([yk.Text(f"a{odd}b")]), drawn([yk.Text("a\x07b")]))
    assert bounds(drawn([yk.Text(f"a{odd}b")]))[2] > bounds(drawn([yk.Text("ab")]))[2]


def test_a_number_is_its_digits():
    assert (yk.Text(42).text, yk.Box((0, 0, 1, 1), label=np.int64(0)).label) == ("42", "0")


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("x" * 1_000_000, {}, "1,000,000 characters"),
        (b"bytes", {}, "string"),
        ("a", {"position": 5}, r"\(x, y\)"),
        ("a", {"position": (np.nan, 0)}, "finite"),
        ("a", {"size": 0}, "size"),
        ("a", {"size": 1e6}, "size"),
        ("a", {"anchor": "north"}, "topleft"),
        ("a", {"outline": (1, 2)}, "outline"),
        ("a", {"font": 12}, "font"),
        ("a", {"font": __file__}, "not a font"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_mistakes_are_named(text, options, message):
    with pytest.raises(yk.Error, match=message):
        yk.Text(text, **options)
