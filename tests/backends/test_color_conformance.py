"""Every back end against the reference through the stages: tone, gamut, levels, controls and colour maps."""

import itertools

import numpy as np
import pytest

import yuvkit as yk
from support import reference
from support.pictures import flat, frame_of, noise

HEAT = [(0, 0, 40), (120, 10, 110), (250, 140, 10), (255, 255, 200)]
TAGS = [
    {"transfer": "pq"},
    {"transfer": "pq", "primaries": "p3", "peak": 6600, "range": "full"},
    {"transfer": "pq", "peak": 150},
    {"transfer": "hlg"},
    {"transfer": "hlg", "peak": 400},
    {"primaries": "bt2020"},
    {"primaries": "p3", "matrix": "derived"},
    {"primaries": "dcip3"},
    {"transfer": "linear"},
    {"matrix": "ycgco"},
]
LOOKS = [
    {"brightness": 0.2, "contrast": 1.4, "saturation": 0.5},
    {"contrast": 0},
    {"contrast": 6, "saturation": 2},
    {"contrast": 40},
    {"saturation": 0},
    {"gamma": 2.2},
    {"gamma": 0.4, "brightness": -0.1},
    {"colormap": HEAT},
    {"colormap": HEAT, "gamma": 1.5, "contrast": 1.2},
]


def errors(renderer, picture, frame=None, size=None, filter="nearest", **view):
    drawn = renderer.render(frame or frame_of(picture), size, view=yk.View(filter=filter, **view))
    return reference.errors(drawn, picture, size, filter=filter, **view)


def of_array(array, format=None, **options):
    """An array of floats as a frame and as the reference's picture."""
    frame = yk.Frame.from_array(array, format, **options)
    channels = np.moveaxis(np.atleast_3d(array), 2, 0)
    codes = dict(zip("y" if len(channels) == 1 else "rgba", channels, strict=False))
    return reference.Picture(frame.format, frame.size, codes, options), frame


@pytest.mark.parametrize("tags", TAGS, ids=str)
def test_transfers_and_primaries(renderer, tags):
    for format in ("p010", "yuv444p12", "nv12", "rgb48", "gray10"):
        assert errors(renderer, noise(format, (96, 40), **tags)).max() <= 2, format


@pytest.mark.parametrize(
    ("transfer", "codes", "rgb"),
    [
        ("pq", (327, 512, 512), (63, 63, 63)),
        ("pq", (450, 480, 540), (191, 122, 91)),
        ("pq", (723, 512, 512), (255, 255, 255)),
        ("hlg", (502, 512, 512), (137, 137, 137)),
        ("hlg", (500, 470, 550), (167, 129, 111)),
        ("hlg", (940, 512, 512), (255, 255, 255)),
    ],
)
def test_known_hdr_colors(renderer, transfer, codes, rgb):
    frame = frame_of(flat("p010", (40, 4), {"transfer": transfer}, **dict(zip("yuv", codes, strict=True))))
    for filter, size in itertools.product(("bilinear", "lanczos"), (None, (25, 3))):
        drawn = renderer.render(frame, size, view=yk.View(filter=filter, fit="stretch"))
        assert np.abs(drawn[..., :3] - np.array(rgb)).max() <= 1


def test_known_ycgco_color(renderer):
    frame = frame_of(flat("i444", (40, 2), {"matrix": "ycgco", "range": "full"}, y=128, u=255, v=128))
    assert np.abs(renderer.render(frame)[..., :3] - np.array([1, 255, 1])).max() <= 1


def test_tonemap_false_shows_the_codes(renderer):
    picture = noise("p010", (48, 10), transfer="pq", primaries="bt2020", matrix="bt2020")
    drawn = renderer.render(frame_of(picture), view=yk.View(filter="nearest", tonemap=False))
    assert reference.errors(drawn, noise("p010", (48, 10), matrix="bt2020"), filter="nearest").max() <= 1


@pytest.mark.parametrize("look", LOOKS, ids=str)
def test_controls_and_color_maps(renderer, look):
    for format in ("nv12", "yuyv", "p010", "gray", "gray16", "bgr24", "rgb565"):
        assert errors(renderer, noise(format, (70, 20)), **look).max() <= 2, format
    assert errors(renderer, noise("yuva420p", (70, 20)), background=(9, 90, 200), **look).max() <= 3


def test_every_stage_at_once(renderer):
    picture = noise("p010", (70, 20), transfer="hlg", rotation=90)
    look = {"levels": (40, 1000), "contrast": 0.9, "saturation": 0.8, "gamma": 0.9, "colormap": HEAT}
    assert errors(renderer, picture, **look).max() <= 2


@pytest.mark.parametrize(
    ("format", "levels"),
    [
        ("nv12", (60, 180)),
        ("i420", (235, 16)),
        ("p010", (400, 460)),
        ("rgb555", (4, 20)),
        ("rgb565", (4, 20)),
        ("gray", (-50, 400.5)),
    ],
)
def test_levels(renderer, format, levels):
    assert errors(renderer, noise(format, (70, 20)), levels=levels).max() <= 2


@pytest.mark.parametrize("levels", [(0, 42), "auto"])
def test_levels_keep_gray_gray_where_the_channels_differ_in_depth(renderer, levels):
    picture = noise("rgb565", (22, 8))
    ramp = np.broadcast_to(np.arange(22), (8, 22))
    picture.codes = {"r": ramp, "g": np.rint(ramp * 63 / 31).astype(int), "b": ramp}
    drawn = renderer.render(frame_of(picture), view=yk.View(levels=levels), order="rgb")
    white = 43 if levels == "auto" else 42
    expected = np.dstack([ramp * 63 / 31, picture.codes["g"], ramp * 63 / 31]) * 255 / white
    assert np.abs(drawn - expected.clip(0, 255)).max() <= 1


@pytest.mark.parametrize("low", [0, 29300, 65519])
def test_a_window_of_sixteen_codes(renderer, low):
    picture = noise("gray16", (70, 20))
    picture.codes["y"] = low + picture.codes["y"] % 17
    assert errors(renderer, picture, filter="bilinear", levels=(low, low + 16)).max() <= 1
    for filter in ("bilinear", "bicubic"):
        view = {"filter": filter, "fit": "stretch", "levels": (low, low + 16)}
        drawn = renderer.render(frame_of(picture), (101, 13), view=yk.View(**view))
        assert reference.errors(drawn, picture, (101, 13), **view).max() <= 2


@pytest.mark.parametrize("filter", ["bilinear", "bicubic", "lanczos"])
@pytest.mark.parametrize("transfer", ["pq", "hlg"])
def test_stages_come_after_the_filter(renderer, transfer, filter):
    """A stage may magnify the filter's error, so the reference is taken over all inputs within that."""
    picture, size = noise("p010", (64, 24), transfer=transfer), (45, 31)
    drawn = renderer.render(frame_of(picture), size, view=yk.View(filter=filter, fit="stretch"))[..., :3]
    where = ((0, 0, *size), np.arange(size[0]), np.arange(size[1]), filter, None)
    codes = {c.name: reference.sample(picture, c, *where[:4], (0, 0)) for c in picture.format.components}
    signal = reference.matrixed(picture, codes)
    nudges = itertools.product((-1 / 255, 0, 1 / 255), repeat=3)
    allowed = np.rint([255 * reference.tone_mapped(signal + nudge, picture.options) for nudge in nudges])
    assert (allowed.min(axis=0) - 1 <= drawn).all() and (drawn <= allowed.max(axis=0) + 1).all()
    assert np.abs(drawn - allowed[13]).mean() < 0.2


@pytest.mark.parametrize("filter", ["nearest", "bilinear", "bicubic"])
@pytest.mark.parametrize("format", [None, "rgb24", "rgba"])
def test_floats_with_holes(renderer, format, filter):
    random = np.random.default_rng(2)
    array = random.uniform(-0.1, 1.1, (22, 38, {None: 1, "rgb24": 3, "rgba": 4}[format])).astype(np.float32)
    array[3:9, 4:11], array[15, 20, 0], array[0, 37, -1] = np.nan, np.nan, np.nan
    for size, flip in itertools.product([(38, 22), (19, 11), (61, 40)], (False, True)):
        picture, frame = of_array(array.squeeze(), format, flip=flip)
        view = {"filter": filter, "fit": "stretch", "background": (200, 0, 99)}
        drawn = renderer.render(frame, size, view=yk.View(**view))
        assert reference.errors(drawn, picture, size, **view).max() <= 2 + (format == "rgba")


def test_a_depth_map_in_metres(renderer):
    depth = np.random.default_rng(3).uniform(0.5, 6, (20, 40)).astype(np.float32)
    depth[4, 4:9], depth[9, 9], depth[10, 2] = np.inf, -np.inf, np.nan
    assert errors(renderer, *of_array(depth), levels=(1, 5), colormap=HEAT, background=(1, 99, 2)).max() <= 2


def test_signed_values_run_from_least_to_greatest(renderer):
    frame = yk.Frame.from_array(np.array([[-32768, -1, 0, 32767]], np.int16))
    assert np.abs(renderer.render(frame)[0, :, 0] - np.array([0, 127.5, 127.5, 255])).max() <= 1
    assert renderer.render(frame, view=yk.View(levels=(-1, 0)))[0, :, 0].tolist() == [0, 0, 255, 255]


def test_changing_the_look_compiles_nothing(renderer):
    frame = frame_of(noise("nv12", (48, 32)))
    for view in (None, yk.View(levels=(1, 2), colormap=HEAT)):
        renderer.render(frame, view=view)
    textures, shaders = renderer.stats.textures_made, renderer.stats.shaders_compiled
    for low in range(5):
        renderer.render(frame, view=yk.View(levels=(low, 200), contrast=1 + low, colormap=HEAT))
    assert renderer.stats.textures_made == textures
    for look in LOOKS:
        renderer.render(frame.replace(transfer="pq"), view=yk.View(**look))
    assert renderer.stats.shaders_compiled == shaders


def test_tiles_keep_their_own_looks_and_overlays_have_none(renderer):
    picture = noise("p010", (32, 16), transfer="hlg")
    looks = [{}, {"colormap": HEAT}, {"tonemap": False}, {"gamma": 2}]
    tiles = [
        yk.Tile(frame_of(picture), (32 * n, 0, 32, 16), yk.View(filter="nearest", **look))
        for n, look in enumerate(looks)
    ]
    drawn = renderer.render(
        tiles, (128, 20), overlays=[yk.Box((0, 17, 128, 3), color="#804020", space="view")]
    )
    for n, look in enumerate(looks):
        assert (
            reference.errors(drawn[:16, 32 * n : 32 * n + 32], picture, filter="nearest", **look).max() <= 2
        )
    assert drawn[18, 64].tolist() == [128, 64, 32, 255]
