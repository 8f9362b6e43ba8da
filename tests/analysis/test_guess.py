import gzip
import io
import os
import random
import runpy
import zlib

import numpy as np
import pytest
from PIL import Image

import yuvkit as yk
from support import dumps, needs, sensors, written
from yuvkit.analysis.guess.scoring import weigh
from yuvkit.analysis.guess.weights import CURVES
from yuvkit.picture.format_names import find_format

SIZE = (190, 122)
RGB = dumps.scene(SIZE)


def best(data, **fixed):
    return yk.guess(data, **fixed)[0].options


def clip(format, count=3, **how):
    wide = dumps.scene((SIZE[0] + count, SIZE[1]))
    return [dumps.frame_bytes(wide[:, n : n + SIZE[0]], format, **how) for n in range(count)]


@pytest.mark.parametrize(
    "format",
    [
        *("yuv420p", "nv12", "nv21", "yuyv422", "uyvy422", "yuv422p", "yuv444p", "nv16", "gray", "rgb24"),
        *("bgra", "rgb565le", "p010le", "p012lsb", "yuv420p10le", "yuv420p10be", "y210le", "gray10le"),
    ],
)
def test_tight_frame_gives_format_and_size_alone(format):
    assert best(dumps.frame_bytes(RGB, format)) == {"format": format, "size": SIZE}


@pytest.mark.parametrize("filling", dumps.FILLINGS)
def test_stride_and_rows_whatever_fills_them(filling):
    data = dumps.frame_bytes(RGB, "nv12", strides=(256, 256), rows=128, filling=filling)
    assert best(data) == {"format": "nv12", "size": SIZE, "strides": (256, 256), "rows": 128}


@pytest.mark.parametrize("format", ["yuv420p", "nv12"])
def test_odd_size(format):
    assert best(dumps.frame_bytes(RGB[:121, :189], format)) == {"format": format, "size": (189, 121)}


def test_header_and_gaps_between_frames():
    frames = clip("nv12")
    data = random.Random(0).randbytes(100) + b"".join(frame + bytes(64) for frame in frames)
    candidate = yk.guess(data)[0]
    assert candidate.options == {
        "format": "nv12",
        "size": SIZE,
        "offset": 100,
        "frame_bytes": len(frames[0]) + 64,
    }
    assert candidate.frames == 3
    assert any("header of 100 bytes" in sentence for sentence in candidate.evidence)


def test_frames_of_one_plane_are_not_one_tall_picture():
    candidate = yk.guess(b"".join(clip("gray", 6)))[0]
    assert (candidate.options, candidate.frames) == ({"format": "gray", "size": SIZE}, 6)


def test_android_buffers():
    planes = dumps.store(RGB, "i420", strides=(192, 96, 96))
    data = b"".join(plane.tobytes() for plane in dumps.android_planes(planes, SIZE, 192))
    options = best(data)
    assert options["pixel_strides"] == (1, 2, 2)
    with yk.open(data, **options) as opened:
        assert np.array_equal(opened[0].component("v"), dumps.encode(RGB, "i420")["v"])


def test_black_bars_are_picture():
    boxed = dumps.treat(dumps.treat(RGB, "letterbox", 0.5, None), "pillarbox", 0.5, None)
    assert best(dumps.frame_bytes(boxed, "nv12")) == {"format": "nv12", "size": SIZE}


def test_black_bars_do_not_move_the_end_of_a_header():
    boxed = dumps.frame_bytes(dumps.treat(RGB, "pillarbox", 0.5, None), "nv12")
    assert best(bytes(4096) + boxed) == {"format": "nv12", "size": SIZE, "offset": 4096}


def test_plain_margin_of_a_ragged_width_is_picture():
    page = RGB[:, :189].copy()
    page[:, 150:] = page[:, 149:150]
    assert best(dumps.frame_bytes(page, "i420")) == {"format": "yuv420p", "size": (189, 122)}


def test_black_rows_may_be_picture_too():
    data = dumps.frame_bytes(RGB, "i420", rows=128, filling="black")
    assert [candidate.options["size"] for candidate in yk.guess(data)[:3]] == [SIZE, SIZE, (190, 128)]


def test_header_before_each_frame_of_wide_pixels():
    header = random.Random(0).randbytes(64)
    candidate = yk.guess(b"".join(header + frame for frame in clip("bgra", 6)))[0]
    assert (candidate.options["size"], candidate.options["offset"], candidate.frames) == (SIZE, 64, 6)


def test_tiny_still_frames_are_not_rows():
    candidate = yk.guess(dumps.frame_bytes(dumps.scene((44, 32)), "yuyv") * 7)[0]
    assert (candidate.options["size"], candidate.frames) == ((44, 32), 7)


@pytest.mark.parametrize(("size", "stride", "header"), [((50, 38), 64, 0), (SIZE, 256, 54)])
def test_android_buffers_when_tiny_or_after_a_header(size, stride, header):
    planes = dumps.store(dumps.scene(size), "i420", strides=(stride, stride // 2, stride // 2))
    frame = b"".join(plane.tobytes() for plane in dumps.android_planes(planes, size, stride))
    options = best(bytes(header) + frame * 5)
    assert (options["size"], options["pixel_strides"], options.get("offset", 0)) == (size, (1, 2, 2), header)


@pytest.mark.parametrize("format", ["nv12", "yuyv422", "rgba", "yuv420p10le"])
@pytest.mark.parametrize("header", [b"FRM0\xbe\0\0\0z\0\0\0\1\0\0\0\7\1\0\0", b"frame of 190 by 122 pixels"])
def test_short_header_before_each_frame(format, header):
    candidate = yk.guess(b"".join(header + frame for frame in clip(format, 4)))[0]
    found = (candidate.options["size"], candidate.options["offset"], candidate.frames)
    assert found == (SIZE, len(header), 4)


@pytest.mark.parametrize("format", ["yuv420p", "gray", "rgb24"])
def test_header_before_each_frame_of_enlarged_pixels(format):
    frame = dumps.frame_bytes(dumps.treat(RGB, "blocky", 0.5, None), format)
    candidate = yk.guess((bytes(1024) + frame) * 5)[0]
    assert (candidate.options["size"], candidate.options["offset"], candidate.frames) == (SIZE, 1024, 5)


def test_header_longer_than_a_tiny_frame():
    dice, frame = random.Random(0), dumps.frame_bytes(dumps.scene((46, 38)), "nv12")
    candidate = yk.guess(b"".join(dice.randbytes(3001) + frame for _ in range(4)))[0]
    assert (candidate.options["size"], candidate.options["offset"], candidate.frames) == ((46, 38), 3001, 4)


@pytest.mark.parametrize("format", ["nv12", "yuv420p", "yuv422p", "nv16"])
def test_noise_shows_the_layout_of_gray_chroma(format):
    gray = dumps.treat(dumps.treat(RGB, "gray", 0, None), "noisy", 0.3, np.random.default_rng(0))
    formats = [candidate.options["format"] for candidate in yk.guess(dumps.frame_bytes(gray, format))]
    assert format in formats[:2]


def test_chroma_rows_aligned_on_their_own_before_a_gap():
    data = dumps.frame_bytes(dumps.scene((600, 122)), "i420", strides=(768, 512, 512)) + bytes(400)
    options = best(data)
    assert (options["size"], options["strides"]) == ((600, 122), (768, 512, 512))


@pytest.mark.parametrize(
    ("format", "size", "seed", "padding"),
    [("p010le", (44, 30), 1, {"strides": (256, 256)}), ("yuv420p10le", (50, 28), 0, {"rows": 64})],
)
def test_second_pass_finds_a_tiny_frame_among_noise(format, size, seed, padding):
    data = dumps.frame_bytes(dumps.scene(size, seed), format, filling="noise", **padding)
    candidate = yk.guess(data)[0]
    assert candidate.options == {"format": format, "size": size, **padding}
    assert candidate.confidence < 0.2


def test_a_given_size_costs_no_confidence():
    data = dumps.frame_bytes(RGB, "nv12", strides=(256, 256), rows=128)
    assert sum(candidate.confidence for candidate in yk.guess(data, size=SIZE)) > 0.9


def test_curves_are_straight_between_knots_and_level_beyond():
    for name, (knots, odds) in CURVES.items():
        for value in np.linspace(knots[0] - 1, knots[-1] + 1, 9):
            assert weigh({name: value}) == pytest.approx(np.interp(value, knots, odds))


def test_a_clue_without_a_curve_is_an_error():
    with pytest.raises(KeyError):
        weigh({"never fitted": 1.0})


def test_clip_that_opens_in_black():
    black = dumps.frame_bytes(np.zeros_like(RGB), "i420")
    assert best(black * 4 + b"".join(clip("i420"))) == {"format": "yuv420p", "size": SIZE}


def test_full_range_is_noticed():
    contrasty = (RGB * 1.6 - 50).clip(0, 255)
    assert best(dumps.frame_bytes(contrasty, "nv12", full_range=True))["range"] == "full"


def test_both_orders_of_u_and_v_are_listed():
    candidates = yk.guess(dumps.frame_bytes(RGB, "nv12"))
    assert [candidate.options["format"] for candidate in candidates[:2]] == ["nv12", "nv21"]
    assert any("order of U and V" in sentence for sentence in candidates[0].evidence)
    assert candidates[0].confidence > 0.5


def test_flat_picture_is_never_sure():
    candidates = yk.guess(bytes([60]) * 640 * 480 + bytes([128]) * 640 * 240)
    assert len(candidates) > 1 and candidates[0].confidence < 0.5
    assert "flat" in candidates[0].evidence[0]


def test_noise_and_compressed_data_are_not_video():
    png = io.BytesIO()
    Image.fromarray(RGB).save(png, "PNG")
    noise = random.Random(0).randbytes(460800)
    for data in (b"", b"abc", noise, noise[:3000], noise[:136], zlib.compress(RGB.tobytes()), png.getvalue()):
        assert yk.guess(data) == []


def test_text_is_not_confidently_video():
    text = (needs.ROOT / "src" / "yuvkit" / "picture" / "frame.py").read_bytes()
    assert all(candidate.confidence < 0.2 for candidate in yk.guess(text))


@pytest.mark.parametrize(
    "fixed",
    [
        {"format": "nv21"},
        {"size": (180, 100)},
        {"strides": 256},
        {"rows": 128},
        {"offset": 0},
        {"matrix": "bt709"},
    ],
)
def test_given_options_are_held(fixed):
    candidates = yk.guess(dumps.frame_bytes(RGB, "nv12", strides=(256, 256), rows=128), **fixed)
    assert all(fixed.items() <= candidate.options.items() for candidate in candidates)
    assert candidates[0].options["rows"] == 128
    assert candidates[0].options["strides"] in (256, (256, 256))


@pytest.mark.parametrize(
    "fixed",
    [{"format": "nope"}, {"size": (0, 4)}, {"offset": -1}, {"colour": 1}, {"size": SIZE, "strides": 8}],
)
def test_bad_options_are_typed_errors(fixed):
    with pytest.raises(yk.Error):
        yk.guess(RGB.tobytes(), **fixed)


def test_unreadable_sources_are_typed_errors(tmp_path):
    for source in (tmp_path / "missing", tmp_path, "a\0b", 7):
        with pytest.raises(yk.Error):
            yk.guess(source)


def test_y4m_is_answered_from_its_header():
    (candidate,) = yk.guess(b"YUV4MPEG2 W4 H2 C444\n" + (b"FRAME\n" + bytes(24)) * 2)
    assert (candidate.options, candidate.frames) == ({"format": "yuv444p", "size": (4, 2)}, 2)


@pytest.mark.skipif(not os.path.exists("/proc/self/io"), reason="counts bytes read with Linux's /proc")
def test_huge_file_is_read_in_part(tmp_path):
    def bytes_read():
        with open("/proc/self/io") as counters:
            return int(counters.readline().split()[1])

    frame = dumps.frame_bytes(dumps.scene((640, 360)), "nv12")
    with open(tmp_path / "huge", "wb") as file:
        file.write(frame * 8)
        file.truncate(len(frame) * 150_000)
    before = bytes_read()
    candidate = yk.guess(tmp_path / "huge")[0]
    assert bytes_read() - before < 100 << 20
    assert (candidate.options, candidate.frames) == ({"format": "nv12", "size": (640, 360)}, 150_000)


def test_accuracy_on_random_layouts():
    verdicts = []
    for seed in range(24):
        dump = dumps.random_dump([Image.fromarray(dumps.scene((200, 150), seed))], seed, largest=180)
        verdicts.append(dumps.judge(dump, yk.guess(dump.data)))
    assert np.sum(verdicts, axis=0).min() >= 22


@pytest.mark.parametrize(
    ("name", "format", "size", "frames"),
    [
        ("CiscoVT2people_320x192_12fps.yuv", "yuv420p", (320, 180), 9),  # the other 12 rows are zeros
        ("RTn23_80x44p15_f15.yuv", "yuv420p", (80, 44), 15),
        ("Static_152_100.yuv", "yuv420p", (152, 100), 10),
        ("cars_128x96.nv12", "nv12", (128, 96), 60),
        ("input_70x46.uyvy", "uyvy422", (70, 46), 1),
        ("minnie-318x240.yu12", "yuv420p", (318, 240), 1),
        ("minnie-320x240.rgb", "rgb24", (320, 240), 1),
        ("minnie-320x240.y", "gray", (320, 240), 1),
        ("puppets-480x270_20230825.i420.yuv", "yuv420p", (480, 270), 1),
        ("puppets-480x270_20230825.nv12.yuv", "nv12", (480, 270), 1),
        ("raw_p010_image.p010", "p010le", (1280, 720), 1),
        ("sparks_ref_480x270.yuv42010le.yuv", "yuv420p10le", (480, 270), 5),
    ],
)
def test_real_files_with_their_names_hidden(name, format, size, frames):
    candidates = yk.guess(needs.sample(name).read_bytes())
    assert (candidates[0].options["size"], candidates[0].frames) == (size, frames)
    assert format in [candidate.options["format"] for candidate in candidates[:2]]


def test_real_file_with_black_rows_is_also_listed_whole():
    candidates = yk.guess(needs.sample("CiscoVT2people_320x192_12fps.yuv").read_bytes())
    assert {"format": "yuv420p", "size": (320, 192)} in [candidate.options for candidate in candidates[:3]]


def test_real_tiled_file():
    candidate = yk.guess(needs.sample("puppets-480x270_20230825.mm21.yuv").read_bytes())[0]
    assert candidate.options == {"format": "mm21", "size": (480, 270)}


@pytest.mark.parametrize(
    ("name", "format"),
    [
        ("openisp_test.RAW.gz", "bayer_rggb10le"),
        ("ColorCheckerRAW_1920x1080_12bit_BGGR.raw.gz", "bayer_bggr12le"),
    ],
)
def test_real_mosaics(name, format):
    candidates = yk.guess(needs.sample(f"../field/{name}").read_bytes())
    assert {"format": format, "size": (1920, 1080)} in [candidate.options for candidate in candidates[:2]]


@pytest.mark.parametrize("order", ["grbg", None])
@pytest.mark.parametrize(
    ("kind", "depth"),
    [
        ("words", 8),
        ("words", 12),
        ("mipi", 10),
        ("mipi", 12),
        ("mipi", 14),
        ("stream", 10),
        ("stream", 12),
        ("gige", 12),
    ],
)
def test_sensor_formats_with_padded_rows(kind, depth, order):
    rows = sensors.pack(sensors.expose(dumps.scene((200, 150)), order, depth), kind, depth)
    stride = dumps.round_up(rows.shape[1], 32)
    candidates = yk.guess(np.pad(rows, ((0, 0), (0, stride - rows.shape[1]))).tobytes())
    format = find_format(sensors.format_name(kind, order, depth) if order or depth > 8 else "gray")
    listed = [candidate.options for candidate in candidates[: 2 if order else 1]]
    assert {"format": format.name, "size": (200, 150), "strides": (stride,)} in listed
    assert not order or any("order of red and blue" in sentence for sentence in candidates[0].evidence)


@pytest.mark.parametrize("format", [*written.TILED, "SAND128"])
def test_tiled_formats(format):
    needs.program("ffmpeg" if format == "SAND128" else "gst-launch-1.0")
    content, size = [dumps.scene((320, 240), seed) for seed in (0, 1)], (320, 240)
    dump = written.sand(content, size) if format == "SAND128" else written.tiled(content, format, size, 2)
    assert dumps.judge(dump, yk.guess(dump.data)) == (True, True)
    assert dumps.judge(dump, yk.guess(dump.data, format=format, size=size)) == (True, True)


@pytest.mark.parametrize(
    ("pattern", "format", "size", "count"),
    [
        ("pal75bars", "yuyv422", (1280, 720), 2),
        ("smptehdbars", "nv12", (640, 360), 1),
        ("testsrc", "uyvy422", (640, 480), 2),
        ("testsrc2", "p010le", (320, 240), 3),
        ("yuvtestsrc", "yuv420p", (352, 288), 1),
    ],
)
def test_ffmpeg_test_patterns(pattern, format, size, count):
    needs.program("ffmpeg")
    dump = written.ffmpeg(pattern, format, size, count)
    assert dumps.judge(dump, yk.guess(dump.data))[0]


@pytest.mark.parametrize("size", [(384, 288), (384, 240), (704, 480), (672, 360)])
def test_picture_is_not_taken_for_the_padding_of_a_usual_size(size):
    needs.program("ffmpeg")
    wide = dumps.scene((size[0] + 8, size[1]))
    dump = written.ffmpeg([wide[:, x : x + size[0]] for x in (0, 4, 8)], "yuyv422", size, 3)
    candidate = yk.guess(dump.data)[0]
    assert (candidate.options, candidate.frames) == (dump.options, 3)


@pytest.mark.parametrize("fixed", [{}, {"size": (1000, 750)}])
def test_planes_without_their_last_rows_padding(fixed):
    rgb = dumps.scene((1000, 750))
    data = b"".join(
        dumps.without_last_padding(dumps.store(rgb, "nv21", strides=(1032, 1032)), "nv21", (1000, 750))
    )
    with yk.open(data, **best(data, **fixed)) as opened:
        assert np.array_equal(opened[0].component("v"), dumps.encode(rgb, "nv21")["v"])


def test_compressed_dump_is_named_and_guessed():
    candidate = yk.guess(gzip.compress(dumps.frame_bytes(RGB, "nv12")))[0]
    assert candidate.options == {"format": "nv12", "size": SIZE}
    assert "compressed with gzip" in candidate.evidence[-1]


@pytest.mark.parametrize("format", ["grayf32le", "rgb444le", "monob"])
def test_a_format_that_is_not_searched_gets_no_sure_answer(format):
    needs.program("ffmpeg")
    assert (
        dumps.layout_confidence(yk.guess(written.ffmpeg([dumps.scene((320, 240))], format, (320, 240)).data))
        < 0.9
    )


def test_a_rare_format_is_searched_when_named():
    assert best(dumps.frame_bytes(RGB, "rgb444le"), format="rgb444le")["size"] == SIZE
    with pytest.raises(yk.Error, match="cannot be guessed"):
        yk.guess(bytes(4096), format="grayf32le")


def test_a_fixed_stride_never_gives_frames_that_overlap():
    target = runpy.run_path(str(needs.ROOT / "fuzz" / "fuzz_guess.py"))
    target["check"](bytes.fromhex("022018010414151a181c1617181b1516"))


def test_fuzzing_recipes():
    target, dice = runpy.run_path(str(needs.ROOT / "fuzz" / "fuzz_guess.py")), random.Random(0)
    for _ in range(10):
        recipe = bytearray(dice.randbytes(16))
        recipe[4] &= dice.randrange(256) & dice.randrange(256)  # few options at once, so that most fit
        target["check"](bytes(recipe) + dice.choice([b"", *target["WORDS"]]))
