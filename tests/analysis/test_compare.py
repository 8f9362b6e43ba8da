import io
import subprocess
import warnings

import numpy as np
import pytest

import yuvkit as yk
from support import needs

pytestmark = pytest.mark.filterwarnings("error::yuvkit.Notice")


def gray(codes, **options):
    return yk.Frame.from_array(np.asarray(codes, np.uint8), **options)


def encoded(folder, name, source, *options):
    command = [
        needs.program("ffmpeg"),
        "-v",
        "error",
        *source,
        *options,
        "-pix_fmt",
        "yuv420p",
        folder / name,
    ]
    subprocess.run(command, check=True)
    return folder / name


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    pattern = ["-f", "lavfi", "-i", "testsrc2=size=160x96:duration=2"]
    return encoded(tmp_path_factory.mktemp("compare"), "source.y4m", pattern)


@pytest.fixture(scope="module")
def encode(source):
    return encoded(source.parent, "encode.mp4", ["-i", source], "-crf", "30")


def test_two_frames():
    result = yk.compare(gray(np.full((8, 8), 10)), np.full((8, 8), 12, np.uint8))
    assert (result.equal, result.frames_compared, result.overall["mse"]) == (False, 1, {"y": 4, "all": 4})
    assert result.first_difference == {"frame": 0, "component": "y", "position": (0, 0), "a": 10, "b": 12}
    assert repr(result) == "<Comparison of 1 frame: 42.11 dB>"


def test_the_mean_of_each_frames_psnr_leaves_out_equal_frames():
    a, b = ([gray(np.full((8, 8), code)) for code in codes] for codes in ((0, 0, 0), (1, 10, 0)))
    figures = yk.compare(a, iter(b)).overall
    assert figures["mean_psnr"]["y"] == pytest.approx(20 * np.log10(255) - 10)
    assert figures["psnr"]["y"] == pytest.approx(10 * np.log10(255**2 / (101 / 3)))


def test_paths_clips_and_several_encodes(source, encode):
    with yk.open(source) as clip:
        lossy, same = yk.compare(clip, encode, source)
        assert clip[0].size == (160, 96)  # it is still open
    assert same.equal and not lossy.equal
    assert (lossy.frames_compared, lossy.found_offset, lossy.b["name"]) == (50, 0, str(encode))


@pytest.mark.parametrize(
    ("part", "offset"),
    [(np.s_[:, 2:], -2), (np.s_[1:, :], 1), (np.s_[:, 30:40], -30), (np.s_[20:, :-5], 20)],
)
def test_a_frame_offset_is_found_and_can_be_applied(source, encode, part, offset):
    with yk.open(source) as a, yk.open(encode) as b:
        in_step = [frame["psnr"]["all"] for frame in yk.compare(a, b).frames]
        with pytest.warns(yk.Notice, match="out of step"):
            assert yk.compare(a[part[0]], b[part[1]]).found_offset == offset
        for how in ("auto", offset):
            result = yk.compare(a[part[0]], b[part[1]], frame_offset=how)
            expected = in_step[abs(offset) :][: result.frames_compared]
            assert (result.frame_offset, [f["psnr"]["all"] for f in result.frames]) == (offset, expected)


def test_a_pipes_offset_is_found_without_reading_it_twice(source):
    class Pipe:
        read = io.BytesIO(source.read_bytes()).read

    with yk.open(source) as a, yk.open(Pipe()) as b:
        result = yk.compare(a[3:], b, frame_offset="auto")
    assert (result.frame_offset, result.equal, result.frames_compared) == (3, True, 47)


def test_a_still_scene_whose_encode_improves_is_not_out_of_step():
    random = np.random.default_rng(0)
    picture = random.integers(40, 200, (64, 64))
    still = [gray(picture)] * 30
    improving = [gray(picture + random.integers(-n, n + 1, picture.shape)) for n in range(30, 0, -1)]
    assert yk.compare(still, improving).found_offset == yk.compare(improving, still).found_offset == 0


def test_ranges_that_differ_are_warned_of():
    codes = np.zeros((8, 8))
    with pytest.warns(yk.Notice, match="'A' is limited range and 'B' full range"):
        assert len(yk.compare(gray(codes, range="limited"), gray(codes, range="full")).notes) == 1


def test_luma_alone_or_scaled_is_never_equal(source):
    with yk.open(source) as clip, warnings.catch_warnings(action="ignore"):
        luma = yk.compare(clip[0], clip[0].component("y"))
        scaled = yk.compare(clip[0], clip[0], scale=(80, 48))
    assert (luma.luma_only, luma.frames_differing, luma.equal) == (True, 0, False)
    assert (scaled.scale, scaled.frames_differing, scaled.equal) == ((80, 48), 0, False)


def test_a_scaled_comparison_is_close_to_ffmpegs(source):
    small = encoded(source.parent, "small.y4m", ["-i", source], "-s", "80x48")
    restored = encoded(source.parent, "restored.y4m", ["-i", small], "-s", "160x96")
    with pytest.raises(yk.FrameError, match="scale="):
        yk.compare(source, small)
    ours, theirs = yk.compare(source, small, scale=(160, 96)), yk.compare(source, restored)
    assert ours.overall["psnr"]["y"] == pytest.approx(theirs.overall["psnr"]["y"], abs=0.3)


@pytest.mark.parametrize(
    ("b", "options", "message"),
    [
        (b"1234", {}, "describe raw bytes"),
        (None, {}, "frames, clips or paths"),
        ([], {}, "no frame to compare"),
        ([gray([[0]])], {"frame_offset": 5}, "smaller frame_offset"),
        ([gray([[0]])], {"frame_offset": "soon"}, "frame_offset"),
        ([gray([[0]])], {"frame_offset": (1, 2)}, "one for each"),
    ],
)
def test_wrong_arguments(b, options, message):
    with pytest.raises(yk.Error, match=message):
        yk.compare(gray([[0]]), b, **options)


@pytest.mark.parametrize("rotation", [0, 90])
def test_a_clip_is_scaled_alike_whatever_its_field_order(rotation):
    frame = gray(np.random.default_rng(0).integers(0, 256, (32, 32)), rotation=rotation)
    assert yk.compare(frame.replace(field_order="tff"), frame, scale=(16, 24)).frames_differing == 0


@pytest.mark.parametrize("format", ["bayer_rggb8", "gray32le", "grayf32be"])
def test_samples_that_cannot_be_scaled_are_refused(format):
    frame = yk.Frame.from_buffer(bytes(256), format, (8, 8), strides=32)
    with pytest.raises(yk.FormatError, match=f"{format} cannot be scaled; crop"):
        yk.compare(frame, frame, scale=(4, 4))
