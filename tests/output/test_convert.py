import gc
import random
import tracemalloc
from fractions import Fraction

import numpy as np
import pytest

import yuvkit as yk
from support import converting, pictures, reference
from support.videos import packed
from yuvkit.output.results import is_target_format
from yuvkit.picture.formats import FORMATS
from yuvkit.picture.spec import describe

REGULAR = [row for row in FORMATS if is_target_format(row) and not row.limits]
SITINGS = ("left", "center", "topleft", "top")
ROUNDED = 0.53  # and a little for float32, or for the 15-bit gains from 8-bit RGB


def tolerance(source, target):
    """The rule is one code. These are what the arithmetic promises, from the unrounded value."""
    if source.model == "rgb" and source.depth == target.depth == 8 and target.subsampling[1] == 2:
        return 0.76  # two rows' mean is rounded to a byte, and then has a gain of a half
    return ROUNDED if target.depth <= 14 else 0.6


def opaque(picture):
    if alpha := picture.format.alpha:
        picture.codes["a"][...] = 2**alpha.depth - 1
    return picture


def check(picture, format, size=None, filter="bilinear", padding=3, **options):
    source = pictures.frame_of(picture, padding * picture.format.word.itemsize)
    result = yk.convert(source, format, size, filter=filter, **options)
    error = converting.worst_error(result, converting.expected(picture, source, result, filter))
    assert error <= tolerance(source.format, result.format), (
        source,
        result,
        picture.options,
        options,
    )
    return result


def test_every_target_follows_the_equations(loops):
    sources = [pictures.noise(name, (37, 11)) for name in ("rgb24", "p010", "yuyv")]
    for index, format in enumerate(REGULAR):
        for picture in sources if loops == "c" else [sources[index % 3]]:
            check(picture, format, matrix="bt709" if format.model == "yuv" else None)


def test_every_source_follows_the_equations(loops):
    for index, format in enumerate(REGULAR):
        check(opaque(pictures.noise(format, (70, 6))), ("nv12", "yuv444p12le")[index % 2])
        check(pictures.noise(format, (70, 6)), "yuva420p10le", (47, 5))


def test_any_mixture_follows_the_equations(loops):
    pick = random.Random(1)
    common = ["i420", "nv12", "nv21", "yuyv", "p010", "bgra", "rgb24", "v210", "gray", "yuv410p", "yuv444p"]
    for seed in range(250 if loops == "c" else 60):
        width, height = pick.randint(1, 90), pick.randint(1, 14)
        x, y = pick.randrange(width) // 3, pick.randrange(height) // 3
        options = {
            "siting": pick.choice(SITINGS),
            "range": pick.choice(["full", "limited"]),
            "flip": pick.random() < 0.3,
            "mirror": pick.random() < 0.3,
            "rotation": pick.choice([0, 0, 0, 90, 180, 270]),
            "crop": (x, y, width - x, height - y),
        }
        source, target = (pick.choice(pick.choice([common, REGULAR])) for _ in range(2))
        size = pick.choice([None, (pick.randint(1, 120), pick.randint(1, 20))])
        check(
            opaque(pictures.noise(source, (width, height), seed, **options)),
            target,
            size,
            pick.choice(["bilinear", "bilinear", "bicubic", "lanczos"]),
            matrix=pick.choice([None, "bt601", "bt2020"]),
            range=pick.choice([None, "full", "limited"]),
            siting=pick.choice([None, *SITINGS]),
        )


@pytest.mark.parametrize("siting", SITINGS)
@pytest.mark.parametrize(
    "source", ["bgra", "rgb24", "0bgr", "yuyv", "uyvy", "nv16", "yuv420p10le", "p010", "nv21"]
)
def test_the_integer_loops_follow_the_equations(source, siting):
    for target in ("i420", "nv12", "nv21", "yuv422p"):
        for size in ((131, 7), (128, 8)):
            check(opaque(pictures.noise(source, size, siting=siting)), target, siting=siting, padding=0)


def test_chroma_is_reduced_by_the_stated_filters():
    impulse = pictures.flat("yuv444p", (8, 8), y=128, u=0, v=0)
    impulse.codes["u"][3, 3] = 128
    frame = pictures.frame_of(impulse)
    left = yk.convert(frame, "i420", siting="left").component("u")
    assert left[1:3, 1:3].tolist() == [[128 * 3 // 8 // 4] * 2, [128 // 8 // 4] * 2]
    assert yk.convert(frame, "i420", siting="center").component("u")[1:3, 1:3].tolist() == [[18, 6], [6, 2]]


def test_a_change_of_layout_or_a_greater_depth_loses_nothing(loops):
    for format in REGULAR:
        frame = pictures.frame_of(pictures.noise(format, (35, 5), range="full"))
        used = bytearray(b"\xff" * format.frame_bytes(frame.size))
        assert packed(yk.convert(frame, format, range="full", out=used)) == packed(zeroed(frame)), format
    for range in ("limited", "full"):
        frame = pictures.frame_of(pictures.noise("i420", (66, 6), range=range))
        for deep in ("p010", "yuv420p16be", "nv15"):
            assert packed(yk.convert(yk.convert(frame, deep), "i420")) == packed(frame)


def zeroed(frame):
    """With zero in every bit that is no sample's."""
    from yuvkit.picture.frame import blank_frame
    from yuvkit.picture.samples import write_codes

    blank = blank_frame(describe(frame.format, frame.size))
    for part in frame.format.components:
        write_codes(blank.planes[part.plane], part, frame.component(part.name))
    return blank


def test_codes_outside_rgb_survive_a_change_of_matrix():
    picture = pictures.flat("yuv444p", (2, 2), {"matrix": "bt601"}, y=245, u=60, v=200)
    there = yk.convert(pictures.frame_of(picture), "yuv444p12le", matrix="bt709")
    back = yk.convert(there, "yuv444p", matrix="bt601")
    assert [back.component(name)[0, 0] for name in "yuv"] == [245, 60, 200]


def test_nearest_takes_the_samples_that_to_rgb_takes():
    frame = pictures.frame_of(pictures.noise("rgb24", (40, 30), rotation=90))
    result = yk.convert(frame, "bgr24", (20, 53), filter="nearest")
    assert np.array_equal(yk.to_rgb(result), yk.to_rgb(frame, (20, 53), filter="nearest"))


def test_tags_follow_the_source_or_the_new_size():
    def tags(frame):
        return frame.matrix, frame.range, frame.siting, frame.assumed

    rgb = yk.Frame.from_array(np.zeros((4, 4, 3), np.uint8), "rgb24", time=1.5)
    assert tags(yk.convert(rgb, "nv12")) == ("bt601", "limited", "left", ())
    assert tags(yk.convert(rgb, "nv12", (1280, 2))) == ("bt709", "limited", "left", ())
    assert tags(yk.convert(rgb, "yuvj420p")) == ("bt601", "full", "center", ())
    jpeg = pictures.frame_of(pictures.noise("yuvj420p", (1280, 2)))
    assert tags(yk.convert(jpeg, "nv12", (8, 2))) == ("bt709", "full", "center", ())
    assert (yk.convert(jpeg, "rgb24").range, yk.convert(rgb, "nv12").time) == ("full", 1.5)


def test_orientation_is_applied_and_the_pixel_aspect_stays():
    frame = pictures.frame_of(
        pictures.noise("i420", (16, 8), pixel_aspect=2, rotation=90, crop=(2, 0, 12, 8))
    )
    result = yk.convert(frame, "nv12", fit="contain")
    assert (result.size, result.pixel_aspect, result.rotation) == ((8, 12), Fraction(1, 2), 0)
    assert np.array_equal(result.component("y"), np.rot90(frame.component("y")[:, 2:14], -1))
    assert yk.convert(frame, "nv12", (8, 24)).pixel_aspect == 1


@pytest.mark.parametrize("format", ["nv12", "yuyv", "v210", "rgb565"])
def test_bars_take_the_background(loops, format):
    frame = yk.convert(pictures.frame_of(pictures.noise("rgb24", (16, 8))), format)
    result = yk.convert(frame, format, (28, 12), fit="none", background="red")
    red = yk.convert(yk.Frame.from_buffer(b"\xff\0\0", "rgb24", (1, 1)), format)
    for part in frame.format.components:
        across, down = part.subsampling
        expected = np.full(part.size((28, 12))[::-1], red.component(part.name)[0, 0])
        expected[2 // down : 10 // down, 6 // across : 22 // across] = frame.component(part.name)
        assert np.array_equal(result.component(part.name), expected)


@pytest.mark.parametrize(("source", "format"), [("bgra", "nv12"), ("rgba64le", "p010"), ("rgba", "yuv444p")])
def test_alpha_blends_before_chroma_is_reduced(loops, source, format):
    picture = pictures.noise(source, (4100, 70) if loops == "c" and source == "bgra" else (40, 9))
    top = 2**picture.format.depth - 1
    picture.codes["a"][:-2] = top  # only the last rows give it away
    result = yk.convert(pictures.frame_of(picture), format, background=(10, 200, 90))
    alpha, flat = picture.codes["a"] / top, pictures.noise("rgb48le", picture.size)
    for name, below in zip("rgb", (10, 200, 90), strict=True):
        flat.codes[name] = 65535 * (alpha * picture.codes[name] / top + (1 - alpha) * below / 255)
    assert (
        converting.worst_error(result, converting.expected(flat, pictures.frame_of(picture), result))
        <= ROUNDED
    )


HDR = {"transfer": "pq", "primaries": "bt2020", "peak": 1000}


def test_only_a_reduction_to_8_bits_tone_maps(loops):
    frame = pictures.frame_of(pictures.flat("p010", (4, 4), HDR, y=450, u=480, v=540))
    sdr = yk.convert(frame, "nv12")
    assert (sdr.matrix, sdr.transfer, sdr.primaries, sdr.peak) == ("bt709", "bt709", "bt709", None)
    assert np.abs(yk.to_rgb(sdr).astype(int) - (191, 122, 91)).max() <= 2
    deep, kept = yk.convert(frame, "yuv420p12le"), yk.convert(frame, "nv12", tonemap=False)
    assert (deep.component("y")[0, 0], deep.transfer, deep.peak) == (1800, "pq", 1000)
    assert (kept.component("u")[0, 0], kept.transfer, kept.matrix) == (120, "pq", "bt2020")


@pytest.mark.parametrize("format", ["rgb24", "rgb48le", "yuv444p12le"])
@pytest.mark.parametrize(
    "look",
    [{"levels": (60, 180)}, {"gamma": 1.8, "contrast": 1.3}, {"colormap": [(0, 0, 90), (255, 200, 0)]}],
)
def test_colour_options_are_those_of_to_rgb(loops, format, look):
    frame = pictures.frame_of(pictures.noise("yuv444p", (33, 70), rotation=90))
    drawn = yk.to_rgb(yk.convert(frame, format, **look), filter="nearest").astype(int)
    assert np.abs(drawn - yk.to_rgb(frame, filter="nearest", **look)).max() <= 1


@pytest.mark.parametrize("format", ["gray", "gray16le", "yuv444p10le"])
@pytest.mark.parametrize("rotation", [0, 90])
def test_floats_are_clipped_and_nan_is_the_background(loops, format, rotation):
    values = np.array([[0.2, np.nan, 7], [-np.inf, 0.6, 1]], np.float32)
    result = yk.convert(yk.Frame.from_array(values, rotation=rotation), format, background="white")
    assert np.array_equal(
        yk.to_rgb(result)[..., 1], np.rot90([[51, 255, 255], [0, 153, 255]], -rotation // 90)
    )
    finite = yk.convert(yk.Frame.from_array(np.nan_to_num(values, neginf=-3)), format, range="limited")
    assert (finite.component("y")[1, ::2] >> finite.format.depth - 8).tolist() == [16, 235]
    assert finite.component("y")[0, 2] == 235 << finite.format.depth - 8


def test_a_mosaic_is_demosaiced_and_counts_as_rgb():
    frame = yk.Frame.from_array(np.tile(np.array([[255, 0], [0, 0]], np.uint8), (4, 4)), "bayer_rggb8")
    result = yk.convert(frame, "nv12")
    assert (result.range, *({*result.component(name).flat} for name in "yuv")) == (
        "limited",
        {81},
        {90},
        {240},
    )
    with pytest.raises(yk.FormatError, match="not converted to it"):
        yk.convert(result, "bayer_rggb8")


def test_a_target_may_hold_floats():
    frame = pictures.frame_of(pictures.noise("rgb24", (9, 3)))
    for format in ("bgr24:f32", "gbrp:f16"):
        assert np.allclose(yk.convert(frame, format).component("r"), frame.component("r") / 255, atol=5e-4)


def two_fields(format, size, **options):
    """The top field is red and the bottom one blue."""
    picture = pictures.flat(format, size, {"field_order": "tff", **options}, y=81, u=90, v=240)
    for name, code in zip("yuv", (41, 240, 110), strict=True):
        picture.codes[name][1::2] = code
    return pictures.frame_of(picture)


@pytest.mark.parametrize("format", ["nv12", "yuyv"])
@pytest.mark.parametrize(
    ("options", "size", "order"),
    [
        ({}, None, "tff"),
        ({}, (10, 26), "tff"),
        ({"crop": (0, 1, 8, 12)}, (6, 8), "bff"),
        ({"rotation": 180}, None, "bff"),
    ],
)
def test_fields_never_mix_and_their_order_stays_true(loops, format, options, size, order):
    for source in ("i420", "yuv444p"):
        result = yk.convert(two_fields(source, (8, 16), **options), format, size, filter="lanczos")
        assert result.field_order == order
        for name, first, second in zip("yuv", (81, 90, 240), (41, 240, 110), strict=True):
            codes = result.component(name)
            assert {*codes[int(order == "bff") :: 2].flat} == {first}
            assert {*codes[int(order == "tff") :: 2].flat} == {second}


def test_fields_are_scaled_in_their_places():
    ramp = yk.Frame.from_array(np.arange(0, 256, 8, np.uint8)[:, None].repeat(2, 1), field_order="tff")
    assert yk.convert(ramp, "gray", (2, 16)).component("y")[1:-1, 0].tolist() == list(range(20, 240, 16))
    assert yk.convert(ramp, "gray", (2, 34), fit="none").field_order == "bff"
    woven = pictures.frame_of(pictures.noise("i420", (6, 14), field_order="bff"))
    assert packed(yk.convert(woven, "nv12")) == packed(woven.repack("nv12"))
    with pytest.raises(yk.FrameError, match="quarter turn"):
        yk.convert(ramp.replace(rotation=90), "gray")


def some_overlays():
    patch = np.random.default_rng(0).integers(0, 256, (20, 30, 4), np.uint8)
    return [yk.Box((9, 7, 41, 50), label="a"), yk.Image(patch, (55, 25))]


@pytest.mark.parametrize("format", ["rgb24", "bgra", "nv12", "yuyv", "p010", "yuva420p"])
def test_overlays_are_those_that_a_window_draws(loops, format):
    frame = pictures.frame_of(pictures.flat("rgb24", (4100, 80), r=30, g=120, b=220))
    with yk.Renderer("numpy" if loops == "numpy" else "cpu") as renderer:
        drawn = renderer.render(frame, overlays=some_overlays(), order="rgb")
    picture = reference.Picture(
        frame.format, frame.size, dict(zip("rgb", drawn.transpose(2, 0, 1), strict=True))
    )
    picture.size, picture.codes = (100, 80), {name: codes[:, :100] for name, codes in picture.codes.items()}
    result = yk.convert(frame, format, overlays=some_overlays())
    part = yk.convert(result.replace(crop=(0, 0, 100, 80)), format)
    assert (
        converting.worst_error(part, converting.expected(picture, frame, part)) <= 2 << part.format.depth - 8
    )


def test_overlays_leave_other_samples_alone():
    frame = pictures.frame_of(pictures.noise("p010", (64, 64)))
    result = yk.convert(frame, "p010", overlays=[yk.Box((20, 20, 12, 12))])
    for name, near in zip("yuv", (slice(14, 38), slice(6, 20), slice(6, 20)), strict=True):
        changed = result.component(name) != frame.component(name)
        assert changed[near, near].sum() == changed.sum() > 0


@pytest.mark.parametrize(("transfer", "code"), [("pq", 573), ("hlg", 721)])
def test_white_is_203_nits_in_an_hdr_target(transfer, code):
    frame = pictures.frame_of(pictures.flat("p010", (8, 8), {"transfer": transfer}, y=64, u=512, v=512))
    white = yk.Image(np.full((4, 8), 255, np.uint8), (0, 0))
    luma = yk.convert(frame, "p010", (8, 12), fit="none", background="white", overlays=[white]).component("y")
    assert luma[:, 0].tolist() in ([code] * 4 + [64] * 6 + [code] * 2, [code] * 6 + [64] * 4 + [code] * 2)


def test_overlays_are_composited_over_a_translucent_picture(loops):
    frame = yk.Frame.from_buffer(bytes([200, 0, 0, 128, 9, 9, 9, 0, 1, 2, 3, 4]), "rgba", (3, 1))
    blue = yk.Image(np.array([[(0, 0, 255, 128)] * 2], np.uint8), (0, 0))
    pixels = yk.convert(frame, "rgba", overlays=[blue]).planes[0].reshape(3, 4).astype(int)
    assert np.abs(pixels - [(66, 0, 170, 192), (0, 0, 255, 128), (1, 2, 3, 4)]).max() <= 1


@pytest.mark.parametrize("format", ["rgbf16le", "gbrapf16le", "rgbf32le"])
def test_overlays_go_onto_floats(loops, format):
    frame = yk.Frame.from_buffer(bytes([255, 0, 51] * 2), "rgb24", (2, 1))
    green = yk.Image(np.array([[(0, 255, 0, 102)]], np.uint8), (0, 0))
    result = yk.convert(frame, format, overlays=[green])
    values = [result.component(name)[0] for name in "rgb"]
    assert np.allclose(values, [(0.6, 1), (0.4, 0), (0.12, 0.2)], atol=0.002)


def test_out_may_be_a_buffer_or_a_padded_frame_and_the_source_itself():
    frame = pictures.frame_of(pictures.noise("i420", (70, 8), matrix="bt709"))
    expected, memory = packed(yk.convert(frame, "nv12")), bytearray(b"\xaa" * (80 * 12))
    padded = yk.Frame.from_buffer(memory, "nv12", (70, 8), strides=-80)
    assert (packed(yk.convert(frame, "nv12", out=padded)), memory[70::80]) == (expected, b"\xaa" * 12)
    data = np.frombuffer(bytearray(packed(frame)), np.uint8)
    result = yk.convert(yk.Frame.from_buffer(data, "i420", (70, 8), matrix="bt709"), "nv12", out=data)
    assert (data.tobytes(), result.matrix) == (expected, "bt709")
    assert yk.convert(frame, "nv12", out=result) is result
    assert yk.convert(frame.replace(matrix="bt601"), "nv12", out=result).matrix == "bt709"


@pytest.mark.parametrize(("source", "options"), [("rgb24", {}), ("bgra", {}), ("p010", {"gamma": 2})])
def test_nothing_frame_sized_is_allocated_with_out(source, options):
    size = (2560, 2560)
    frame = yk.Frame.from_buffer(bytes(4 * size[0] * size[1]), source, size)
    out = np.empty(size[0] * size[1] * 3 // 2, np.uint8)
    yk.convert(frame, "nv12", out=out, overlays=some_overlays(), **options)
    gc.collect()
    tracemalloc.start()
    yk.convert(frame, "nv12", out=out, overlays=some_overlays(), **options)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < out.nbytes * 0.75


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"out": bytearray(11)}, "must be 12 contiguous bytes"),
        ({"out": np.zeros(24, np.uint8)[::2]}, "with gaps"),
        ({"out": bytes(12)}, "read-only"),
        ({"out": [0] * 12}, "out must be a Frame"),
        ({"out": yk.Frame.from_buffer(bytearray(12), "i420", (4, 2))}, "must be nv12 4x2, got yuv420p"),
        ({"out": yk.Frame.from_buffer(bytearray(12), "nv12", (4, 2), mirror=True)}, "none of them"),
        ({"format": "gray:s16"}, "not converted to it"),
        ({"format": "nv13"}, "nv12"),
        ({"size": (0, 4)}, "at least 1x1"),
        ({"matrix": "709x"}, "unknown matrix"),
        ({"threads": 0}, "at least 1"),
        ({"overlays": ["text"]}, "overlays must be"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(yk.Error, match=message):
        yk.convert(yk.Frame.from_buffer(bytes(12), "i420", (4, 2)), **{"format": "nv12"} | options)
