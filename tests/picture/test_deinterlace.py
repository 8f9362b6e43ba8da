import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import yuvkit as yk
from support import cpu_cases, needs
from support.pictures import frame_of, noise
from yuvkit.picture import deinterlace
from yuvkit.picture.deinterlace import deinterlaced_field, numpy_filter

FORMATS = [
    "i420",
    "nv12",
    "uyvy",
    "p010",
    "yuv422p10le",
    "yuv422p10be",
    "v210",
    "rgb24",
    "rgb565le",
    "rgb48le",
]


@pytest.fixture(params=["core", "numpy"])
def either_form(request, monkeypatch):
    if request.param == "numpy":
        monkeypatch.setattr(deinterlace, "_filter", lambda: numpy_filter)
    else:
        needs.module("yuvkit.core")


def woven(lumas, order="tff", **options):
    """Each pair of pictures as the two fields of a frame."""
    for earlier, later in zip(lumas[::2], lumas[1::2], strict=True):
        frame, rows = earlier.copy(), slice(order == "tff", None, 2)
        frame[rows] = later[rows]
        yield yk.Frame.from_array(frame[::-1] if options.get("flip") else frame, field_order=order, **options)


def moving_bar(count=8):
    lumas = np.full((count, 11, 120), 30, np.uint8)
    for index, luma in enumerate(lumas):
        luma[:, 9 * index : 9 * index + 40] = 220
    return lumas


@pytest.mark.parametrize("format", FORMATS)
def test_a_still_picture_keeps_every_sample(either_form, format):
    for size, order, flip in [((54, 13), "tff", False), ((48, 8), "bff", True), ((6, 2), "tff", False)]:
        picture = noise(format, size, field_order=order, flip=flip, rotation=90, range="full")
        frame = frame_of(picture, padding=3, bottom_up=flip)
        for field in list(yk.deinterlaced([frame] * 3))[2:]:
            assert (field.field_order, field.rotation, field.range, field.flip) == (
                "progressive",
                90,
                "full",
                flip,
            )
            for name, codes in picture.codes.items():
                assert np.array_equal(field.component(name), codes), (size, name)


@pytest.mark.parametrize("flip", [False, True])
@pytest.mark.parametrize("order", ["tff", "bff"])
@pytest.mark.parametrize("rate", ["field", "frame"])
def test_a_moving_bar_has_no_comb(either_form, rate, order, flip):
    lumas = moving_bar()[:, :10]
    made = [yk.to_rgb(field)[..., 0] for field in yk.deinterlaced(woven(lumas, order, flip=flip), rate)]
    assert np.array_equal(made, lumas[:: 1 if rate == "field" else 2])


def test_fine_stripes_stay_beside_what_moves(either_form):
    lumas = moving_bar()
    lumas[:, ::2, 110:] = 255
    assert np.array_equal([field.planes[0] for field in yk.deinterlaced(woven(lumas))][2:], lumas[2:])


@pytest.mark.parametrize("cut", [4, 5])
def test_a_cut_to_a_flat_picture_leaves_no_ghost(either_form, cut):
    lumas = np.zeros((8, 12, 40), np.uint8)
    lumas[:cut], lumas[:cut, 4:6] = 100, 255
    assert not any(field.planes[0].any() for field in list(yk.deinterlaced(woven(lumas)))[cut:])


def test_chroma_stays_in_its_field():
    y, u, v = np.full((8, 40), 81, np.uint8), np.full((4, 20), 90, np.uint8), np.full((4, 20), 240, np.uint8)
    y[1::2], u[1::2], v[1::2] = 41, 240, 110
    black = [np.full_like(plane, code) for plane, code in [(y, 200), (u, 0), (v, 0)]]
    frames = [yk.Frame.from_planes(each, "i420", field_order="tff") for each in (black, [y, u, v])]
    red, blue = map(yk.to_rgb, list(yk.deinterlaced(frames))[2:])
    assert (red == (254, 0, 0)).all() and (blue == (0, 0, 255)).all()


@pytest.fixture
def scores(monkeypatch):
    needs.module("av")
    monkeypatch.syspath_prepend(needs.ROOT)
    return needs.module("benchmarks.deinterlace_accuracy").scores


def test_real_video_comes_out_better_than_yadifs(scores):
    frames = np.fromfile(needs.sample("cars_128x96.nv12"), np.uint8).reshape(-1, 144, 128)
    psnr = scores(list(frames[:, :96]))
    assert psnr["yuvkit"] > max(psnr["yadif"], psnr["one field"], psnr["woven"]), psnr


def test_a_zoom_into_aliased_detail_comes_out_better_than_bwdifs(scores):
    # Here the other field misleads: one field alone, and yadif, are 0.3 dB better than either.
    source = ["-f", "lavfi", "-i", "mandelbrot=s=192x108:end_pts=60", "-frames:v", "20", "-pix_fmt", "gray"]
    data = subprocess.check_output([needs.program("ffmpeg"), "-v", "error", *source, "-f", "rawvideo", "-"])
    psnr = scores(list(np.frombuffer(data, np.uint8).reshape(20, 108, 192)))
    assert psnr["yuvkit"] > max(psnr["bwdif"], psnr["woven"]), psnr


@pytest.mark.parametrize("rate", ["field", "frame"])
def test_no_frame_is_read_early_and_the_source_may_reuse_its_memory(rate):
    frames, read = [frame_of(noise("gray", (40, 9), seed, field_order="tff")) for seed in range(4)], []

    def camera(memory=np.empty((9, 40), np.uint8)):  # noqa: B008
        for frame in frames:
            memory[...] = frame.planes[0]
            read.append(frame)
            yield yk.Frame.from_array(memory, field_order="tff")

    count, made = 2 if rate == "field" else 1, []
    for index, field in enumerate(yk.deinterlaced(camera(), rate)):
        assert len(read) == index // count + 1
        assert not field.planes[0].flags.writeable
        made.append(field)
    pairs = zip(frames, [None, *frames], strict=False)
    expected = [deinterlaced_field(*pair, index) for pair in pairs for index in range(count)]
    assert np.array_equal([field.planes for field in made], [field.planes for field in expected])


def test_second_fields_fall_halfway_even_across_lost_frames():
    frame = frame_of(noise("i420", (8, 8), field_order="tff"))

    class Clip(list):
        fps = 25

    def times(source):
        return [field.time for field in yk.deinterlaced(source)]

    frames = [frame.replace(time=time) for time in (0, 0.04, 0.2, 0.24)]
    assert times(Clip(frames)) == pytest.approx([0, 0.02, 0.04, 0.06, 0.2, 0.22, 0.24, 0.26])
    assert times(frames)[:4] == pytest.approx([0, 1 / 60, 0.04, 0.06])
    assert times([frame]) == [None, None]


def test_a_change_of_layout_starts_afresh_and_progressive_frames_pass():
    plain = frame_of(noise("i420", (8, 8)))
    frames = [
        plain.replace(field_order="tff"),
        plain.replace(field_order="bff"),
        plain,
        plain.replace(field_order="bff"),
        frame_of(noise("nv12", (8, 8), field_order="bff")),
        frame_of(noise("nv12", (9, 1), field_order="bff")),
        *[yk.Frame.from_array(np.eye(4, dtype=np.float32), field_order="tff")] * 2,
    ]
    made = list(yk.deinterlaced(frames, rate="Frame"))
    assert made[2] is plain
    for field, frame in zip(made, frames, strict=True):
        assert field is plain or np.array_equal(field.component("y"), frame.field(0).component("y"))


def test_wrong_arguments_are_refused_at_once():
    with pytest.raises(yk.Error, match="field, frame"):
        yk.deinterlaced([], rate=50)
    for wrong in (frame_of(noise("gray", (4, 4))), "clip.y4m", Path("clip.y4m"), None):
        with pytest.raises(yk.Error, match="expected a clip or an iterable of frames"):
            yk.deinterlaced(wrong)


def test_every_tier_equals_numpy_on_random_planes():
    core, random = needs.module("yuvkit.core"), np.random.default_rng(0)
    before = core.tier()
    for _ in range(400):
        word, depth = (np.uint8, 8) if random.integers(2) else (np.uint16, int(random.integers(1, 17)))
        bits, shape = np.iinfo(word).bits, (3, random.integers(2, 10), random.integers(1, 100))
        field = (*map(bool, random.integers(0, 2, 2)), depth, int(random.integers(bits - depth + 1)))
        spread = 2 ** int(random.integers(1, bits + 1))
        sources = (random.integers(2**bits) + random.integers(0, spread, shape)).astype(word)
        numpy_filter(expected := np.empty_like(sources[0]), *sources, *field)
        for tier in core.TIERS:
            core.set_tier(tier)
            core._core.deinterlace(made := ~expected, *sources, *field)
            core.set_tier(before)
            assert np.array_equal(made, expected), (tier, shape, field)


def test_the_core_refuses_planes_that_it_would_overrun():
    core, good = needs.module("yuvkit.core")._core, np.zeros((4, 40), np.uint16)
    odd = np.ndarray((4, 40), np.uint16, bytes(321), 1)
    for wrong in (
        good[:3],
        good[:, :39],
        good[:, ::-1],
        good.astype(np.uint8),
        good.astype(">u2"),
        odd,
        good[0],
    ):
        with pytest.raises(ValueError, match=r"alike|dimensions"):
            core.deinterlace(good.copy(), good, good, wrong, 0, False, 10, 0)
    for depth, shift in [(0, 0), (17, 0), (10, 7), (10, -1), (2**31 - 1, 2**31 - 1)]:
        with pytest.raises(ValueError, match="16-bit word"):
            core.deinterlace(good.copy(), good, good, good, 0, False, depth, shift)


@pytest.mark.skipif(sys.platform != "linux", reason="builds for Linux")
@pytest.mark.parametrize(
    ("compiler", "flags", "emulator"),
    [("gcc", cpu_cases.SANITIZERS, []), ("aarch64-linux-gnu-gcc", ["-static"], ["qemu-aarch64-static"])],
    ids=["sanitizers", "neon"],
)
def test_tiers_agree_between_guard_pages(tmp_path, compiler, flags, emulator):
    sources = [path for path in (cpu_cases.CORE / "deinterlace").glob("*.c") if path.name != "module.c"]
    command = [needs.program(compiler), "-O1", "-Wall", "-Wextra", "-Werror", f"-I{cpu_cases.CORE}", *flags]
    program = Path(__file__).with_name("deinterlace_tiers.c")
    subprocess.run([*command, *sources, program, "-o", tmp_path / "tiers"], check=True)
    assert (
        subprocess.check_output([*map(needs.program, emulator), tmp_path / "tiers"]) == b"3000 cases agree\n"
    )
