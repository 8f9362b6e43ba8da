"""Every back end blends overlays by the rule out = a * rgb + (1 - a) * below, and keeps them up to date."""

import numpy as np
import PIL.Image
import PIL.ImageDraw
import PIL.ImageFont

import yuvkit as yk
from support.backends import assert_within_tolerance
from support.overlays import bilinear, coverage_by_distance, distance_to_path, inside_path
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


def check(renderer, overlays, expected, layers=1, content=FRAME, filter="nearest"):
    drawn = renderer.render(content, FRAME.size, view=yk.View(filter="nearest"), overlays=overlays)
    errors = np.abs(drawn[..., :3] - np.floor(expected + 0.5))
    assert_within_tolerance(errors, renderer.backend.name, filter, layers)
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


def test_an_image_is_enlarged_smoothly(renderer):
    of_one_alpha, of_one_color = LOGO.copy(), LOGO.copy()
    of_one_alpha[..., 3], of_one_color[..., :3] = 200, PINK
    for logo in (of_one_alpha, of_one_color):
        *rgb, alpha = (bilinear(logo[..., channel], (70, 50)) for channel in range(4))
        expected = BELOW.astype(float)
        expected[5:55, 9:79] = over(BELOW[5:55, 9:79], np.dstack(rgb), alpha / 255)
        image = yk.Image(logo, (9, 5), size=(70, 50), filter="bilinear")
        check(renderer, [image], expected, filter="bilinear")


def test_a_mask_has_smooth_edges_in_its_own_colour(renderer):
    for mask in (LOGO[..., 0] > 150, LOGO[..., 1] > 240):
        expected = over(BELOW, PINK, 0.5 * bilinear(mask, FRAME.size))
        check(renderer, [yk.Mask(mask, PINK)], expected, filter="bilinear")


def test_class_ids_take_their_palette(renderer):
    ids, palette = LOGO[..., 0] % 4, np.array([(9, 9, 9), PINK, (0, 90, 255), (40, 250, 0)])
    large = ids.repeat(5, axis=0).repeat(6, axis=1)[2:63, 7:104]
    mask = yk.Mask(ids, palette, (-7, -2, 19 * 6, 13 * 5), 0.7, filter="nearest")
    check(renderer, [mask], over(BELOW, palette[large], 0.7 * (large > 0)))


def test_a_heat_map_is_coloured_and_clear_where_it_is_nan(renderer):
    heat = LOGO[..., 0] / 40 - 1
    heat[LOGO[..., 1] > 200] = np.nan
    share = np.clip(heat.repeat(3, axis=0).repeat(3, axis=1) / 5, 0, 1)[..., None]
    expected = BELOW.astype(float)
    colors = np.nan_to_num(share * PINK + (1 - share) * (0, 200, 40))
    expected[:39, :57] = over(BELOW[:39, :57], colors, 0.6 * ~np.isnan(share[..., 0]))
    options = {"levels": (0, 5), "colormap": [(0, 200, 40), PINK], "opacity": 0.6, "filter": "nearest"}
    check(renderer, [yk.Image(heat, (0, 0), size=(57, 39), **options)], expected)


def test_points_and_their_edges(renderer):
    joints = np.array([(5.3, 4.1), (90.6, 9.2), (40.2, 58.7)])
    expected = over(BELOW, (0, 0, 255), coverage_by_distance(joints[[0, 2]], 2, FRAME.size))
    for joint, color in zip(joints, colors := [PINK, (0, 255, 0), (0, 0, 255)], strict=True):
        expected = over(expected, color, coverage_by_distance(joint, 8, FRAME.size))
    check(renderer, [yk.Points(joints, colors, 4, [(0, 2)])], expected)


def test_a_polygon_with_and_without_a_border(renderer):
    points = [(10.25, 5.5), (120, 20.75), (50.5, 30), (30, 70)]
    inside, distance = inside_path(points, FRAME.size), distance_to_path([*points, points[0]], FRAME.size)
    coverage = np.clip(0.5 + np.where(inside, distance, -distance), 0, 1)
    check(renderer, [yk.Polygon(points, (*PINK, 102))], over(BELOW, PINK, 0.4 * coverage))
    expected = over(over(BELOW, PINK, 0.4 * inside), (0, 0, 255), np.clip(2 - distance, 0, 1))
    check(renderer, [yk.Polygon(points, (*PINK, 102), color="blue", thickness=3)], expected)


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
