import pickle

import numpy as np
import PIL.Image
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import yuvkit as yk
from support import needs
from support.overlays import (
    bounds,
    coverage_by_distance,
    distance_to_path,
    drawn,
    flat_frame,
    inside_path,
    overlay_quads,
)
from yuvkit.scene.overlays import raster, strokes

WHITE_DOT = np.full((4, 6, 4), 255, np.uint8)


@pytest.mark.parametrize(
    ("size", "frame", "view", "rect"),
    [
        ((160, 90), flat_frame(), None, (10, 20, 30, 40)),
        ((320, 200), flat_frame(), None, (20, 50, 60, 80)),
        ((320, 90), flat_frame(), yk.View(fit="stretch"), (20, 20, 60, 40)),
        ((160, 180), flat_frame(), yk.View(zoom=2, pan=(0.25, 0.5)), (20, 40, 60, 80)),
        ((180, 320), flat_frame(rotation=90, mirror=True), None, (20, 40, 60, 80)),
    ],
)
def test_picture_space_is_pixels_of_to_rgb(size, frame, view, rect):
    box = drawn([yk.Box((10, 20, 30, 40))], size, frame, view)
    assert bounds(box) == rect
    assert (box[..., 1] == 255).sum() == rect[2] * rect[3] - (rect[2] - 4) * (rect[3] - 4)
    image = yk.Image(WHITE_DOT, (10, 20), size=(30, 40), space="picture")
    assert bounds(drawn([image], size, frame, view)) == rect


def test_view_space_is_logical_pixels_of_the_tile():
    tile = yk.Tile(
        None, (20, 10, 50, 30), overlays=[yk.Box((5, 5, 10, 10), space="view"), yk.Box((0, 0, 9, 9))]
    )
    image = drawn(None, (160, 90), [tile], density=2)
    assert bounds(image) == (50, 30, 20, 20)
    assert (image[40, :, 1] == 255).sum() == 8


@pytest.mark.parametrize(
    "corners", [(10, 20, 40, 60), [40, 60, 10, 20], np.array([10, 20, 40, 60], np.uint8)]
)
def test_from_xyxy(corners):
    assert yk.Box.from_xyxy(corners).rect == (10, 20, 30, 40)


@pytest.mark.parametrize("label", ["cat", "cat 0.87"])
def test_a_label_sits_on_its_box_or_moves_into_view(label):
    x, y, width, height = bounds(drawn([yk.Box((30, 50, 5, 5), label=label)]))
    assert (x, y + height) == (30, 55) and width > 20 and height > 15
    assert bounds(drawn([yk.Box((150, 0, 5, 5), label=label)])) == (160 - width, 0, width, height - 5)
    assert not overlay_quads([yk.Box((170, 30, 5, 5), label=label)])


def test_a_label_in_two_pieces_looks_like_one():
    opaque, whole = (drawn([yk.Box((9, 50, 5, 5), label="cat 8", opacity=o)]) for o in (1, 0.9999))
    assert bounds(opaque) == bounds(whole)
    assert np.abs(opaque - whole).max() <= 2
    assert opaque[36:46, 38:46, 1].min() < 100


def test_changing_scores_and_colours_need_no_new_rasters():
    def slots(pairs):
        boxes = [yk.Box((9, 50, 5, 5), label=f"{name} 0.{score}", color=name) for name, score in pairs]
        return {quad.pixels.slot for quad in overlay_quads(boxes) if quad.pixels}

    assert slots([("red", 25), ("blue", 52)]) == slots([("red", 52), ("blue", 25)])


@pytest.mark.parametrize("rect", [(30, 40, 50, 30), (30, 0, 50, 30), (30, 5, 3, 70), (-9, -9, 60, 60)])
def test_no_part_of_a_translucent_box_blends_twice(rect):
    white = {"color": "white", "fill": "white", "label_color": "white"}
    levels = np.unique(drawn([yk.Box(rect, label="cat 0.5", thickness=4, opacity=0.4, **white)]))
    assert levels.tolist() == [0, 102]


@pytest.fixture(params=["C", "NumPy"])
def either_rasteriser(request, monkeypatch):
    monkeypatch.setattr(raster, "_rasters", raster.ByteCache(1 << 20, 1 << 20))
    if request.param == "NumPy":
        monkeypatch.setattr(strokes, "_core", None)


@pytest.mark.parametrize("thickness", [1, 2, 7, 40])
@pytest.mark.parametrize("far", [100, 5000])
def test_a_polyline_covers_what_is_near_it_once(thickness, far, either_rasteriser):
    points = [(10.25, 80), (50, 5.5), (150.75, 70), (20, 30), (-far, far / 2), (155, 88), (170, -20)]
    image = drawn([yk.Polyline(points, thickness=thickness, opacity=0.5)])
    assert np.abs(image[..., 1] - 127.5 * coverage_by_distance(points, thickness, (160, 90))).max() <= 1


@pytest.mark.parametrize("thickness", [1, 2, 3])
def test_level_and_upright_lines_are_sharp(thickness):
    contour = np.array([[[10.3, 10]], [[50, 10]], [[50, 40.6]], [[10.3, 40.6]]])
    green = drawn([yk.Polyline(contour, closed=True, thickness=thickness)])[..., 1]
    for cut in (green[25], green[:, 30]):
        assert cut[cut > 0].tolist() == [255] * 2 * thickness


def test_one_point_is_a_dot_and_none_is_nothing():
    assert drawn([yk.Polyline([(50, 50)], thickness=10)]).sum() / 255 == pytest.approx(25 * np.pi, 0.02)
    assert not overlay_quads([yk.Polyline([]), yk.Polyline([(1, 1), (9, 9)], thickness=0)])


def test_nan_leaves_a_gap():
    parts, gap = [[(10, 10), (50, 30)], [(80, 40)], [(100, 80), (150, 80), (150, 20)]], (np.nan, 5)
    together = yk.Polyline([gap, *parts[0], gap, *parts[1], gap, gap, *parts[2]], thickness=5)
    assert np.abs(drawn([together]) - drawn([yk.Polyline(part, thickness=5) for part in parts])).max() <= 1
    assert not overlay_quads([yk.Polyline([gap, gap])])


def test_a_polyline_that_only_moves_keeps_its_raster():
    points = np.array([(10.1, 10.7), (40.3, 30.2)])
    first, moved = (overlay_quads([yk.Polyline(points + shift)])[0] for shift in (0, 17))
    assert first.pixels is moved.pixels and first.shading is moved.shading


@pytest.mark.parametrize("thickness", [1, 9, 50])
def test_a_dense_jittering_track_is_the_union_of_its_segments(thickness):
    steps = np.random.default_rng(thickness).normal(0.15, 1, (400, 2))
    points = np.rint(64 * (15 + steps.cumsum(axis=0))) / 64
    green = drawn([yk.Polyline(points, thickness=thickness)])[..., 1]
    assert np.abs(green - 255 * coverage_by_distance(points, thickness, (160, 90))).max() <= 1


def test_a_long_line_is_blended_only_near_itself():
    frame = flat_frame((4200, 1080))
    line = yk.Polyline([(0, 0), (4200, 1080), (4200, 7), (0, 7)])
    quads = overlay_quads([line], frame.size, frame)
    assert sum(quad.rect[2] * quad.rect[3] for quad in quads) < 4200 * 1080 / 10
    green = drawn([line], frame.size, frame)[..., 1]
    assert (green[6:8] == 255).all() and green[np.arange(1080), np.arange(1080) * 4200 // 1080].min() > 200


def test_the_core_refuses_strokes_and_runs_that_it_cannot_draw():
    core, atlas = needs.module("yuvkit.core")._core, np.zeros((32, 16), np.uint8)
    stroke, run = np.array([(0, 0, 9, 9, 1.5)]), np.array([(0, 0, 16, 32, 0, 0)], np.int32)
    for arguments in [
        *[(atlas, run + np.eye(6, dtype=np.int32)[column], stroke, None) for column in range(1, 6)],
        (atlas, run, stroke * np.nan, None),
        (atlas, run.astype(np.int64), stroke, None),
        (atlas, run, stroke, np.zeros((1, 4), np.uint8)),
        (np.zeros((32, 16, 4), np.uint8), run, stroke, np.zeros((0, 4), np.uint8)),
    ]:
        with pytest.raises(ValueError):
            core.draw_strokes(*arguments)
    assert not atlas.any()


STAR = [(80.25, -20), (120.5, 100), (20, 25.75), (170, 20.5), (40.5, 85)]


def test_a_polygons_fill_has_smooth_edges_and_follows_the_even_odd_rule(either_rasteriser):
    inside, distance = inside_path(STAR, (160, 90)), distance_to_path([*STAR, STAR[0]], (160, 90))
    assert inside[10, 80] and not inside[40, 80]
    expected = 0.8 * 200 * np.clip(0.5 + np.where(inside, distance, -distance), 0, 1)
    assert np.abs(drawn([yk.Polygon(STAR, (255, 0, 0, 200), opacity=0.8)])[..., 0] - expected).max() <= 1.5


def test_a_polygons_rings_make_holes_and_its_level_edges_are_sharp():
    outer, hole = (
        [(10.2, 10), (70, 10), (70, 60.4), (10.2, 60.4)],
        [(20.3, 20), (30, 20), (30, 40), (20.3, 40)],
    )
    expected = np.zeros((90, 160))
    expected[10:60, 10:70], expected[20:40, 20:30] = 64, 0
    assert np.array_equal(drawn([yk.Polygon([*outer, (np.nan, np.nan), *hole])])[..., 0], expected)


def test_a_polygon_follows_the_zoom_and_its_border_and_fill_are_one_layer():
    zone = yk.Polygon([(60, 30), (100, 35), (70, 60)], "white", color="white", thickness=6, opacity=0.4)
    red = drawn([zone], view=yk.View(zoom=2))[..., 0]
    assert (red[inside_path([(40, 15), (120, 25), (60, 75)], (160, 90))] == 102).all()
    assert bounds(red[..., None]) == (37, 12, 86, 66)
    assert (drawn([zone], view=yk.View(zoom=4096, pan=(0.5, 0.45))) == 102).all()


def test_points_and_edges_lie_in_order_as_one_layer(either_rasteriser):
    random = np.random.default_rng(1)
    people, colors = random.uniform(-10, (170, 100), (4, 5, 2)), random.integers(0, 256, (4, 5, 4))
    edges, layer = [(0, 1), (1, 2), (4, 1)], np.zeros((90, 160, 3))
    shapes = [(people[p, edge], 3, colors[p, edge[1]]) for p in range(4) for edge in edges]
    shapes += [(people[at], 15, colors[at]) for at in np.ndindex(4, 5)]
    for points, thickness, color in shapes:
        alpha = coverage_by_distance(points, thickness, (160, 90))[..., None] * color[3] / 255
        layer = alpha * color[:3] + (1 - alpha) * layer
    image = drawn([yk.Points(people, colors, 7.5, edges, thickness=3, opacity=0.6)])
    assert np.abs(image - 0.6 * layer).max() <= 2


def test_weak_and_missing_points_are_left_out_with_their_edges():
    joints = np.array([(10, 10, 0.9), (50, 20, 0.5), (90, 80, 0.49), (np.nan, 5, 1), (150, 5, np.nan)])
    edges = [(0, 1), (1, 2), (1, 3), (4, 0)]
    assert np.array_equal(
        drawn([yk.Points(joints, edges=edges)]), drawn([yk.Points(joints[:2, :2], edges=[(0, 1)])])
    )
    assert bounds(drawn([yk.Points(joints, threshold=0.4)])) == (7, 7, 86, 76)


RED, GREEN, BLUE = [255, 0, 0], [0, 255, 0], [0, 0, 255]


@pytest.mark.parametrize(
    ("colors", "expected"),
    [
        ("red", [RED] * 6),
        (BLUE, [BLUE] * 6),
        (["red", GREEN, (0, 0, 255, 255)], [RED, GREEN, BLUE] * 2),
        (["red", "blue"], [RED] * 3 + [BLUE] * 3),
        ([["red"], ["blue"]], [RED] * 3 + [BLUE] * 3),
        (np.array([RED, BLUE] * 3), [RED, BLUE] * 3),
    ],
)
def test_points_take_a_colour_for_all_or_for_each_joint_person_or_point(colors, expected):
    people = np.array([[(x, y) for x in (20, 40, 60)] for y in (20, 40)])
    x, y = people.reshape(-1, 2).T
    assert drawn([yk.Points(people, colors)])[y, x].tolist() == expected


def test_points_keep_their_size_at_any_zoom_and_are_copied():
    joints = np.array([(70.0, 45.0), (90.0, 45.0)])
    points = yk.Points(joints, "red", 4, [(0, 1)], edge_colors="blue")
    joints[:] = 0
    assert bounds(drawn([points])) == (66, 41, 28, 8)
    assert bounds(zoomed := drawn([points], view=yk.View(zoom=2))) == (56, 41, 48, 8)
    assert zoomed[45, [60, 80]].tolist() == [RED, BLUE]
    assert bounds(drawn([points], density=2)) == (62, 37, 36, 16)
    assert overlay_quads([points])[0].pixels is overlay_quads([points])[0].pixels


@pytest.mark.parametrize("shape", [(0,), (0, 2), (0, 17, 3), (1, 0, 2), (0, 160, 160)])
def test_empty_arrays_draw_nothing(shape):
    empty = np.zeros(shape, np.float32)
    overlays = [yk.Points(empty, ["red"] * 17, edges=[(0, 16)]), yk.Polygon(empty), yk.Polyline(empty)]
    overlays += [yk.Mask(empty), yk.Mask(empty, []), yk.Image(empty, size=(9, None), colormap="turbo")]
    assert not overlay_quads(overlays)


def test_an_image_comes_from_a_file_an_image_or_an_array_and_is_copied(tmp_path):
    array = np.random.default_rng(0).integers(0, 256, (5, 7, 3), np.uint8)
    want = array.copy()
    PIL.Image.fromarray(array).save(tmp_path / "标志.png")
    images = [
        yk.Image(source, (3, 2)) for source in (tmp_path / "标志.png", PIL.Image.fromarray(array), array)
    ]
    array[...] = 0
    for image in images:
        assert np.array_equal(drawn([image])[2:7, 3:10], want)


def test_an_images_size_anchor_and_density():
    assert bounds(drawn([yk.Image(WHITE_DOT, (80, 40), size=(30, None), anchor="center")])) == (
        65,
        30,
        30,
        20,
    )
    assert bounds(drawn([yk.Image(WHITE_DOT, anchor="Bottom-Right")], density=2)) == (124, 58, 12, 8)


def test_transparent_colours_do_not_bleed_when_an_image_is_scaled():
    pixels = np.array([[(255, 0, 0, 0), (0, 255, 0, 255)]], np.uint8)
    image = drawn([yk.Image(pixels, (0, 0), size=(80, 40))])
    assert not image[..., 0].any() and 0 < image[20, 40, 1] < 255


@pytest.mark.parametrize("filter", ["bilinear", "bicubic", "lanczos"])
@pytest.mark.parametrize("alpha", [0, 1, 20])
def test_an_enlarged_logo_has_no_fringe_of_the_black_around_it(filter, alpha):
    logo = np.full((9, 9, 4), (0, 0, 0, alpha), np.uint8)
    logo[3:6, 3:6] = logo[2, 2] = 255
    image = drawn([yk.Image(logo, (0, 0), size=(90, 90), filter=filter)], frame=flat_frame(level=255))
    assert image[..., :3].min() >= 255 - 1.5 * alpha - 2  # wider filters overshoot


def test_the_back_end_enlarges_an_image_that_would_get_no_fringe():
    glow = np.zeros((16, 64, 4), np.uint8)
    glow[..., 0] = glow[..., 3] = 4 * np.arange(64)
    (quad,) = overlay_quads([yk.Image(glow, (0, 0), size=(128, 90))])
    assert quad.pixels.planes[0].shape == (16, 4 * 64)


@pytest.mark.parametrize("filter", ["nearest", "bilinear", "bicubic"])
def test_a_zoomed_image_lies_exactly_on_the_picture(filter):
    mask = np.random.default_rng(0).integers(60, 200, (90, 160), np.uint8)
    view = yk.View(zoom=50, pan=(0.3, 0.6), filter=filter)
    image = drawn([yk.Image(mask, (0, 0), space="picture", filter=filter)], view=view)
    assert np.abs(image - drawn(None, frame=yk.Frame.from_array(mask), view=view)).max() <= 2


coordinates = st.one_of(st.floats(-200, 200), st.floats(-1e9, 1e9))
points = st.tuples(coordinates, coordinates)
spaces = st.sampled_from(["view", "picture"])
sides = st.sampled_from([0.01, 1, 77.7, 1e9])


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    st.one_of(
        st.builds(yk.Box.from_xyxy, st.tuples(*[coordinates] * 4), label=st.just("a 1"), space=spaces),
        st.builds(yk.Polyline, st.lists(points, max_size=4), thickness=st.floats(0, 256), space=spaces),
        st.builds(yk.Polygon, st.lists(points, max_size=5), color=st.sampled_from([None, 9]), space=spaces),
        st.builds(yk.Points, st.tuples(points, points), edges=st.just([(0, 1)]), space=spaces),
        st.builds(lambda at, size: yk.Mask(np.eye(3), rect=at + size), points, st.tuples(sides, sides)),
        st.builds(
            yk.Image,
            st.just(WHITE_DOT),
            points,
            size=st.tuples(sides, sides),
            filter=st.sampled_from(["nearest", "bicubic"]),
            space=spaces,
        ),
        st.builds(yk.Text, st.just("Ag\n."), points, size=st.sampled_from([1, 30, 2048]), space=spaces),
    ),
    st.sampled_from([1 / 4096, 1, 4096]),
    st.sampled_from([0.5, 1, 3]),
)
def test_wild_places_and_sizes_stay_in_the_target_and_in_little_memory(overlay, zoom, density):
    drawn([overlay], view=yk.View(zoom=zoom), density=density)
    for quad in overlay_quads([overlay], view=yk.View(zoom=zoom), density=density):
        assert quad.pixels is None or quad.pixels.planes[0].nbytes <= 4 << 20


def test_overlays_pickle():
    overlays = [
        yk.Box((9, 30, 9, 9), label="a"),
        yk.Text("b"),
        yk.Polyline([(0, 0), (50, 9)]),
        yk.Image(WHITE_DOT),
        yk.Image(np.eye(3), (9, 9), size=(30, 30), colormap="turbo"),
        yk.Mask(np.eye(3)),
        yk.Points([(9, 9)]),
        yk.Polygon(STAR),
    ]
    drawn(overlays)
    assert np.array_equal(drawn(pickle.loads(pickle.dumps(overlays))), drawn(overlays))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: yk.Box((0, 0, -1, 5)), "from_xyxy"),
        (lambda: yk.Box((0, 0, 5)), r"\(x, y, width, height\)"),
        (lambda: yk.Box("1234"), r"\(x, y, width, height\)"),
        (lambda: yk.Box(("1", 0, 5, 5)), "box's x"),
        (lambda: yk.Box.from_xyxy((0, np.nan, 5, 5)), "box's y1"),
        (lambda: yk.Box((0, 0, 5, 5), color="greem"), "color"),
        (lambda: yk.Box((0, 0, 5, 5), space="screen"), "space"),
        (lambda: yk.Box((0, 0, 5, 5), label="x" * 1_000_000), "limit"),
        (lambda: yk.Polyline([1, 2, 3, 4]), "pairs"),
        (lambda: yk.Polyline([(1, 2), (3,)]), "pairs"),
        (lambda: yk.Polyline([(1, np.inf)]), "finite"),
        (lambda: yk.Polyline(np.zeros((200_000, 2))), "limit"),
        (lambda: yk.Polygon(np.zeros((5, 3))), r"\(count, 2\); got \(5, 3\)"),
        (lambda: yk.Points(np.zeros((2, 17))), r"\(people, joints, 2\).*got \(2, 17\)"),
        (lambda: yk.Points([(1, np.inf)]), "finite"),
        (lambda: yk.Points(None), "numbers, got NoneType"),
        (lambda: yk.Points(np.zeros((17, 2)), edges=[(16, 17)]), "subtract 1"),
        (lambda: yk.Points(np.zeros((17, 2)), edges=[0, 1]), r"\(count, 2\)"),
        (lambda: yk.Points(np.zeros((99, 2, 2)), edges=[(0, 1)] * 2000), "limit"),
        (lambda: yk.Points(np.zeros((3, 17, 2)), ["red", "blue"]), r"joint \(17\), person \(3\)"),
        (lambda: yk.Points(np.zeros((2, 2)), [(0.5, 0.5, 1)] * 2), "whole levels"),
        (lambda: yk.Points(np.zeros((2, 2)), [(0, 256, 1)] * 2), "whole levels"),
        (lambda: yk.Points(np.zeros((2, 2)), ["red", "greem"]), "greem"),
        (lambda: yk.Mask([1, 0]), r"\(instances, height, width\)"),
        (lambda: yk.Mask(np.zeros((9, 9, 3), np.uint8)), "colour image"),
        (lambda: yk.Mask(np.eye(2), rect=(0, 0, -1, 1)), "negative"),
        (lambda: yk.Mask(np.eye(2), {"cat": "red"}), "whole number"),
        (lambda: yk.Mask(np.eye(2), []), "at least one"),
        (lambda: yk.Image(WHITE_DOT, colormap="turbo"), r"\(height, width\)"),
        (lambda: yk.Image(np.eye(2), colormap="turdo"), "turbo"),
        (lambda: yk.Image("no such file.png"), "cannot read"),
        (lambda: yk.Image(__file__), "cannot read"),
        (lambda: yk.Image(np.zeros((4, 4, 3))), "uint8"),
        (lambda: yk.Image(flat_frame()), "to_rgb"),
        (lambda: yk.Image(WHITE_DOT, size=(0, 5)), "size"),
        (lambda: yk.Image(WHITE_DOT, opacity=50), "opacity"),
    ],
)
def test_mistakes_are_named(make, message):
    with pytest.raises(yk.Error, match=message):
        make()
