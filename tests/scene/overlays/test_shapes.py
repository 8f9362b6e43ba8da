import itertools
import pickle

import numpy as np
import PIL.Image
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import yuvkit as yk
from support.overlays import bounds, drawn, flat_frame, overlay_quads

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


def coverage_by_distance(points, thickness, size):
    centres = np.dstack(np.meshgrid(np.arange(size[0]), np.arange(size[1]))) + 0.5
    distances = []
    for start, end in itertools.pairwise(np.array(points)):
        along = np.clip((centres - start) @ (end - start) / ((end - start) @ (end - start)), 0, 1)
        distances.append(np.linalg.norm(centres - start - along[..., None] * (end - start), axis=2))
    return np.clip(thickness / 2 + 0.5 - np.min(distances, axis=0), 0, 1)


@pytest.mark.parametrize("thickness", [1, 2, 7, 40])
@pytest.mark.parametrize("far", [100, 5000])
def test_a_polyline_covers_what_is_near_it_once(thickness, far):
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


@settings(max_examples=80, derandomize=True, deadline=None, database=None)
@given(
    st.one_of(
        st.builds(yk.Box.from_xyxy, st.tuples(*[coordinates] * 4), label=st.just("a 1"), space=spaces),
        st.builds(yk.Polyline, st.lists(points, max_size=4), thickness=st.floats(0, 256), space=spaces),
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
    ]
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
