"""Every back end against the float64 reference: formats x colour x geometry x sizes."""

import itertools

import numpy as np
import pytest

import yuvkit as yk
from support import reference
from support.backends import MeanError, assert_draws, assert_within_tolerance, rounds_to_8_bits
from support.pictures import flat, frame_of, noise, pack
from yuvkit.picture.formats import FORMATS

FILTERS = ["nearest", "bilinear", "bicubic", "lanczos"]
COMMON = ["i420", "yv12", "nv12", "nv21", "yuyv", "uyvy", "i444", "p010", "yuv420p10", "bgr24", "gray"]


@pytest.mark.parametrize("format", FORMATS, ids=str)
def test_every_format(renderer, format):
    picture = noise(format, (37, 19))
    frame = frame_of(picture, padding=5)
    assert_draws(renderer, picture, frame, filter="nearest")
    assert_draws(renderer, picture, frame, (50, 13), fit="stretch", background=(20, 200, 90))


@pytest.mark.parametrize("format", ["i420", "nv12", "yuyv", "p010", "yuv444p16", "rgb24", "rgb565", "gray"])
def test_every_matrix_and_range(renderer, format):
    for matrix, range in itertools.product(reference.KR_KB, ["limited", "full"]):
        picture = noise(format, (64, 12), matrix=matrix, range=range)
        assert_draws(renderer, picture, frame_of(picture), filter="nearest")


@pytest.mark.parametrize("format", ["i420", "nv12", "uyvy", "yuv410p", "yuv440p", "p010"])
def test_every_siting(renderer, format):
    for siting, size in itertools.product(reference.CO_SITED, [None, (101, 47)]):
        picture = noise(format, (70, 22), siting=siting)
        assert_draws(renderer, picture, frame_of(picture, padding=3), size)


@pytest.mark.parametrize("filter", FILTERS)
@pytest.mark.parametrize("format", ["i420", "nv12", "yuyv"])
def test_every_orientation(renderer, format, filter):
    for index, (rotation, mirror) in enumerate(itertools.product([0, 90, 180, 270], [False, True])):
        options = {"flip": index % 3 == 1, "crop": (3, 1, 39, 21)} if index % 3 else {}
        picture = noise(format, (45, 27), rotation=rotation, mirror=mirror, **options)
        frame = frame_of(picture, padding=index)
        assert_draws(renderer, picture, frame, filter=filter)
        assert_draws(renderer, picture, frame, (31, 56), filter=filter, fit="stretch")


@pytest.mark.parametrize("filter", FILTERS)
@pytest.mark.parametrize("fit", ["contain", "cover", "stretch", "none"])
def test_fit_zoom_and_pan(renderer, fit, filter):
    picture = noise("nv12", (40, 30), pixel_aspect=1.25)
    frame = frame_of(picture)
    for zoom, pan in [(1, (0.5, 0.5)), (2.5, (0.3, 0.8)), (0.4, (0, 1)), (1, (9, 9))]:
        assert_draws(
            renderer, picture, frame, (65, 64), filter, fit=fit, zoom=zoom, pan=pan, background=(9, 8, 70)
        )


@pytest.mark.parametrize("filter", FILTERS)
def test_a_zoom_into_four_samples(renderer, filter, request):
    picture = noise("nv12", (40, 30), pixel_aspect=1.25)
    if rounds_to_8_bits(renderer.backend) and filter != "nearest":
        reason = "llvmpipe's sampler rounds to 8 bits, so its mean error here is about 0.63"
        request.applymarker(pytest.mark.xfail(reason=reason, raises=MeanError, strict=True))
    assert_draws(renderer, picture, frame_of(picture), (65, 64), filter, zoom=300, pan=(0.71, 0.22))


@pytest.mark.parametrize("format", [*COMMON, "v210", "nv15", "yuv410p"])
def test_small_and_odd_sizes(renderer, format):
    for size in [
        (1, 1),
        (2, 2),
        (1, 5),
        (3, 3),
        (5, 1),
        (6, 6),
        (17, 10),
        (63, 2),
        (64, 3),
        (65, 7),
        (722, 2),
    ]:
        picture = noise(format, size)
        frame = frame_of(picture, padding=size[0] % 3)
        assert_draws(renderer, picture, frame, filter="nearest")
        assert_draws(renderer, picture, frame)


@pytest.mark.parametrize("filter", FILTERS)
@pytest.mark.parametrize("format", ["i420", "nv12", "p010", "yuva420p", "rgba"])
def test_scaling(renderer, format, filter):
    picture = noise(format, (192, 108))
    frame = frame_of(picture, padding=8)
    for size in [(96, 54), (128, 72), (211, 120), (23, 150), (1, 1)]:
        assert_draws(renderer, picture, frame, size, filter, fit="stretch", background=(255, 128, 0))


@pytest.mark.parametrize("filter", ["nearest", "bilinear"])
def test_long_rows_keep_their_precision(renderer, filter):
    for size, scaled in [((4096, 4), (2731, 3)), ((4, 4096), (3, 2731))]:
        picture = noise("nv12", size)
        assert_draws(renderer, picture, frame_of(picture), filter=filter)
        assert_draws(renderer, picture, frame_of(picture), scaled, filter, fit="stretch")


@pytest.mark.parametrize("format", [*COMMON, "v210"])
def test_negative_strides(renderer, format):
    for flip in (False, True):
        picture = noise(format, (35, 21), flip=flip)
        frame = frame_of(picture, padding=7, bottom_up=True)
        assert_draws(renderer, picture, frame, filter="nearest")
        assert_draws(renderer, picture, frame, (48, 30))


@pytest.mark.parametrize(
    "restride",
    [
        np.asfortranarray,
        lambda plane: plane[:, ::-1].copy()[:, ::-1],
        lambda plane: np.repeat(plane, 2, axis=1)[:, ::2],
        lambda plane: np.repeat(plane, 3, axis=1)[:, 1::3],
    ],
    ids=["column-major", "reversed", "pixel-stride-2", "pixel-stride-3"],
)
@pytest.mark.parametrize("format", ["i420", "nv12", "yuv420p10"])
def test_planes_with_any_strides(renderer, format, restride):
    picture = noise(format, (38, 14))
    planes = [restride(plane.view(picture.format.word)) for plane in pack(picture)]
    frame = yk.Frame.from_planes(planes, format)
    assert_draws(renderer, picture, frame, filter="nearest")
    assert_draws(renderer, picture, frame, (50, 20))


def test_broadcast_planes(renderer):
    planes = [
        np.broadcast_to(np.uint8(code), shape) for code, shape in [(81, (8, 8)), (90, (4, 4)), (240, (4, 4))]
    ]
    assert_draws(renderer, flat("i420", (8, 8), y=81, u=90, v=240), yk.Frame.from_planes(planes, "i420"))


def test_android_buffers_that_share_their_chroma(renderer):
    picture = noise("nv21", (36, 10))
    y, vu = (plane.ravel()[:-4] for plane in pack(picture, padding=4))
    frame = yk.Frame.from_planes([y, vu[1:], vu[:-1]], "i420", (36, 10), strides=40, pixel_strides=(1, 2, 2))
    assert_draws(renderer, picture, frame, filter="nearest")
    assert_draws(renderer, picture, frame)


@pytest.mark.parametrize("flip", [False, True])
def test_padded_height_never_shows(renderer, flip):
    picture = noise("nv12", (32, 10), flip=flip)
    y, uv = pack(picture, padding=8)
    data = y.tobytes() + b"\xff" * 40 * 6 + uv.tobytes() + b"\x00" * 40 * 3
    frame = yk.Frame.from_buffer(data, "nv12", (32, 10), strides=40, rows=16, flip=flip)
    assert_draws(renderer, picture, frame, (64, 20))


@pytest.mark.parametrize(
    ("format", "codes", "options", "rgb"),
    [
        ("i420", (16, 128, 128), {}, (0, 0, 0)),
        ("i420", (235, 128, 128), {}, (255, 255, 255)),
        ("i420", (16, 128, 128), {"range": "full"}, (16, 16, 16)),
        ("i420", (235, 128, 128), {"range": "full"}, (235, 235, 235)),
        ("i420", (63, 102, 240), {"matrix": "bt709"}, (255, 1, 0)),
        ("i420", (63, 102, 240), {"matrix": "bt601"}, (233, 0, 2)),
        *(
            (name, (81, 90, 240), {"matrix": "bt601"}, (254, 0, 0))
            for name in ("i420", "i444", "nv12", "yuyv")
        ),
        *(
            (name, (81, 90, 240), {"matrix": "bt709"}, (255, 24, 0))
            for name in ("i420", "i444", "nv12", "yuyv")
        ),
        ("p010", (940, 512, 512), {}, (255, 255, 255)),
        ("yuv420p10le", (940, 512, 512), {}, (255, 255, 255)),
    ],
)
def test_known_colors(renderer, format, codes, options, rgb):
    for size, filter in itertools.product([(3, 3), (96, 4)], ["nearest", "bilinear"]):
        frame = frame_of(flat(format, size, options, **dict(zip("yuv", codes, strict=True))))
        assert np.abs(renderer.render(frame, view=yk.View(filter=filter))[..., :3] - np.array(rgb)).max() <= 1


def test_zero_padding_leaves_no_green_edge(renderer):
    data = (b"\x80" * 6 + b"\0\0") * 2 + b"\x80\x80\x80\0" * 2
    drawn = renderer.render(yk.Frame.from_buffer(data, "i420", (6, 2), strides=(8, 4, 4)), (48, 16))
    assert np.abs(drawn[..., :3].astype(int) - 130).max() <= 1


def test_pixels_are_read_afresh(renderer):
    data = bytearray(16)
    frame = yk.Frame.from_buffer(data, "gray", (4, 4))
    for level in (10, 200, 90):
        data[:] = bytes([level]) * 16
        assert (renderer.render(frame)[..., :3] == level).all()


def test_a_stream_changes_size_and_format(renderer):
    for seed, (format, size) in enumerate(
        [("i420", (4, 2)), ("i420", (2, 4)), ("p010", (4, 2)), ("i420", (4, 2))]
    ):
        picture = noise(format, size, seed)
        assert_draws(renderer, picture, frame_of(picture), (24, 24))


def test_tiles(renderer):
    layout = [
        (noise("nv12", (40, 30), 1), (2, 3, 50, 20), {"fit": "contain", "background": (90, 0, 0)}),
        (noise("yuyv", (16, 16), 2, rotation=90), (40, 10, 30, 33), {"fit": "cover"}),
        (noise("nv12", (40, 30), 3), (-10, 30, 37, 40), {"fit": "stretch", "zoom": 2}),
    ]
    expected = np.empty((100, 120, 4), int)  # with a margin of 20, for the tile that leaves the target
    expected[...] = (0, 0, 60, 255)
    for picture, (x, y, width, height), view in layout:
        expected[y + 20 : y + 20 + height, x + 20 : x + 20 + width] = reference.render(
            picture, (width, height), **view
        )
    tiles = [yk.Tile(frame_of(picture), rect, yk.View(**view)) for picture, rect, view in layout]
    drawn = renderer.render(tiles, (80, 60), view=yk.View(background=(0, 0, 60)))
    errors = np.abs(drawn - expected[20:80, 20:100])
    assert_within_tolerance(errors, renderer.backend.name, "bilinear")


def test_textures_are_made_once_and_shaders_never_for_colour_or_geometry(renderer):
    frame = frame_of(noise("nv12", (48, 32)))
    renderer.render(frame, (60, 60))
    before = (renderer.stats.textures_made, renderer.stats.shaders_compiled)
    for options, view in [
        ({"matrix": "bt2020", "range": "full", "siting": "top"}, {}),
        ({"rotation": 90, "mirror": True, "flip": True}, {"fit": "cover"}),
        ({"crop": (1, 1, 20, 9), "pixel_aspect": 2}, {"zoom": 3, "pan": (0.2, 0.4), "background": "white"}),
        ({}, {"filter": "nearest"}),
    ]:
        renderer.render(frame.copy().replace(**options), (60, 60), view=yk.View(**view))
    assert (renderer.stats.textures_made, renderer.stats.shaders_compiled) == before


@pytest.mark.parametrize("order", ["rgb", "bgr", "rgba", "bgra"])
def test_channel_orders_and_a_callers_array(renderer, order):
    picture, view = noise("nv12", (37, 21)), yk.View(filter="nearest")
    whole = np.full((30, 50, len(order)), 7, np.uint8)
    out = whole[2:23, 5:42]
    assert renderer.render(frame_of(picture), view=view, order=order, out=out) is out
    assert np.array_equal(out, renderer.render(frame_of(picture), view=view, order=order.upper()))
    rgb = out[..., [order.index(channel) for channel in "rgb"]]
    assert reference.errors(rgb, picture, filter="nearest").max() <= 1 and (out[..., 3:] == 255).all()
    out[...] = 7
    assert (whole == 7).all()
    with pytest.raises(yk.Error, match=rf"shape \(21, 37, {len(order)}\)"):
        renderer.render(frame_of(picture), order=order, out=whole)
