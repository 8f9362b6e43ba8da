"""Every back end blends overlays by the rule out = a * rgb + (1 - a) * below, and keeps them up to date."""

import numpy as np
import PIL.Image
import PIL.ImageDraw
import PIL.ImageFont

import yuvkit as yk
from support.backends import assert_within_tolerance
from yuvkit.scene.overlays.fonts import find_face

RANDOM = np.random.default_rng(3)
BELOW = RANDOM.integers(0, 256, (61, 97, 3), np.uint8)
LOGO = RANDOM.integers(0, 256, (13, 19, 4), np.uint8)
FRAME = yk.Frame.from_array(BELOW, "rgb24")
PINK = (250, 30, 120)


def over(below, rgb, alpha):
    return alpha[..., None] * np.asarray(rgb, float) + (1 - alpha[..., None]) * below


def area(x, y, width, height):
    rows, columns = np.mgrid[: BELOW.shape[0], : BELOW.shape[1]]
    return 1.0 * ((x <= columns) & (columns < x + width) & (y <= rows) & (rows < y + height))


def with_logo(x, y, logo=LOGO, opacity=1.0):
    layer = PIL.Image.new("RGBA", FRAME.size)
    layer.paste(PIL.Image.fromarray(logo), (x, y))
    return over(BELOW, np.asarray(layer)[..., :3], opacity * np.asarray(layer)[..., 3] / 255)


def letters(word, position, size=20):
    """Pillow's own coverage of one word, in whichever font is the default here."""
    path = find_face(None).path
    font = PIL.ImageFont.truetype(path, size) if path else PIL.ImageFont.load_default(size)
    image = PIL.Image.new("L", FRAME.size)
    PIL.ImageDraw.Draw(image).text(position, word, 255, font)
    return np.asarray(image) / 255


def check(renderer, overlays, expected, layers=1, content=FRAME):
    drawn = renderer.render(content, FRAME.size, view=yk.View(filter="nearest"), overlays=overlays)
    errors = np.abs(drawn[..., :3] - np.floor(expected + 0.5))
    assert_within_tolerance(errors, renderer.backend.name, "nearest", layers)
    assert (drawn[..., 3] == 255).all()


def test_boxes_blend_once_at_their_corners(renderer):
    border = area(5, 7, 40, 30) - area(8, 10, 34, 24)
    expected = over(over(BELOW, PINK, 0.6 * border), (0, 0, 255), 0.6 * 0.4 * area(8, 10, 34, 24))
    expected = over(expected, (0, 255, 0), area(80, 50, 30, 30) - area(82, 52, 30, 30))
    boxes = [
        yk.Box((5, 7, 40, 30), color=PINK, thickness=3, fill=(0, 0, 255, 102), opacity=0.6),
        yk.Box((80, 50, 30, 30)),
    ]
    check(renderer, boxes, expected)


def test_an_image_slides_past_every_edge(renderer):
    for x, y in [(30, 20), (-5, -3), (85, 53)]:
        check(renderer, [yk.Image(LOGO, (x, y), opacity=0.8)], with_logo(x, y, opacity=0.8))


def test_a_mask_is_enlarged_in_whole_blocks(renderer):
    mask = yk.Image(LOGO, (-4, 30), size=(57, 39), filter="nearest", opacity=0.5)
    check(renderer, [mask], with_logo(-4, 30, LOGO.repeat(3, axis=0).repeat(3, axis=1), 0.5))


def test_text_is_coverage_in_its_colour(renderer):
    for position in [(7, 9), (-6, 45)]:
        coverage = letters("Quick", position)
        assert coverage.sum() > 50
        check(
            renderer, [yk.Text("Quick", position, color=PINK, opacity=0.7)], over(BELOW, PINK, 0.7 * coverage)
        )


def test_one_raster_serves_several_quads_of_a_plan(renderer):
    expected = over(over(BELOW, PINK, letters("Ab", (3, 3))), (255, 255, 255), letters("Ab", (50, 30)))
    check(renderer, [yk.Text("Ab", (3, 3), color=PINK), yk.Text("Ab", (50, 30))], expected)


def test_new_content_of_the_same_size_is_never_stale(renderer):
    for logo in (LOGO, 255 - LOGO, LOGO):
        check(renderer, [yk.Image(logo, (4, 4))], with_logo(4, 4, logo))


def test_overlays_stack_in_order(renderer):
    line = yk.Polyline([(-9, 12), (200, 12)], color=PINK, thickness=4, opacity=0.5)
    expected = over(with_logo(20, 6), PINK, 0.5 * area(0, 10, 97, 4))
    expected = over(expected, (0, 255, 0), area(25, 0, 3, 61))
    check(renderer, [yk.Image(LOGO, (20, 6)), line, yk.Box((25, 0, 3, 61))], expected, layers=2)


def test_a_tiles_overlays_stay_inside_it(renderer):
    tiles = [
        yk.Tile(FRAME, (0, 0, 97, 61)),
        yk.Tile(None, (40, 20, 12, 9), overlays=[yk.Image(LOGO, (-2, -1))]),
    ]
    expected = BELOW.astype(float)
    expected[20:29, 40:52] = over(0, LOGO[1:10, 2:14, :3], LOGO[1:10, 2:14, 3] / 255)
    check(renderer, None, expected, content=tiles)


def test_overlays_that_only_move_are_not_uploaded_again(renderer):
    def uploads(overlays):
        before = renderer.stats.uploads
        renderer.render(FRAME, overlays=overlays)
        return renderer.stats.uploads - before

    def scene(x):
        return [yk.Text("CAM 1", (x, 2)), yk.Image(LOGO, (x, 40)), yk.Box((x, 30, 20, 20), label="cat 0.91")]

    uploads(scene(1))
    assert uploads(scene(9)) == uploads(None)
