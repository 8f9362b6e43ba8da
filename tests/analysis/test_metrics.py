import dataclasses
import itertools
import math
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import yuvkit as yk
from support import cpu_cases, needs, pictures
from yuvkit.analysis.difference import difference, pair_up, subtract, suitable_gain
from yuvkit.analysis.metrics import Mismatch, errors_by_numpy, overall, score_frames
from yuvkit.analysis.probe import probe
from yuvkit.analysis.scopes import histogram, vectorscope, waveform
from yuvkit.picture.format_names import ALL_FORMATS, find_format


def stored_as(picture, format, **options):
    return pictures.frame_of(dataclasses.replace(picture, format=find_format(format), options=options), 2)


def degraded(picture, strength, seed=0):
    random, codes = np.random.default_rng(seed), {}
    for component in picture.format.components:
        plane, top = picture.codes[component.name], 2**component.depth - 1
        codes[component.name] = np.clip(plane + random.normal(0, strength * top, plane.shape), 0, top)
    return dataclasses.replace(picture, codes={name: plane.astype(int) for name, plane in codes.items()})


def shaded(format, size, seed):
    """Dark and smooth in places, where SSIM's constants matter."""
    picture = pictures.noise(format, size, seed)
    for plane in picture.codes.values():
        plane[...] = plane * np.linspace(0, 1, plane.shape[1]) ** 3
    return picture


@pytest.mark.parametrize(
    ("format", "size"),
    [
        ("yuv420p", (67, 45)),
        ("yuv422p10le", (64, 48)),
        ("yuv444p12le", (24, 20)),
        ("yuv420p16le", (40, 32)),
        ("gray", (700, 402)),
        ("gbrp", (32, 24)),
    ],
)
def test_scores_agree_with_ffmpeg(format, size, tmp_path):
    sources = [shaded(format, size, seed) for seed in range(3)]
    clips = [
        sources,
        [degraded(p, strength) for p, strength in zip(sources, (0.002, 0.03, 0.6), strict=True)],
    ]
    command = [needs.program("ffmpeg"), "-cpuflags", "0"]  # its vector SSIM reads past odd widths
    in_storage_order = sorted(sources[0].format.components, key=lambda component: component.plane)
    for name, clip in zip("ab", clips, strict=True):
        planes = [p.codes[part.name].astype(p.format.word) for p in clip for part in in_storage_order]
        (tmp_path / name).write_bytes(b"".join(plane.tobytes() for plane in planes))
        command += ["-f", "rawvideo", "-pix_fmt", format, "-s", "{}x{}".format(*size), "-i", name]
    command += ["-lavfi", "[0][1]psnr=stats_file=psnr.log;[0][1]ssim", "-f", "null", "-"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr

    def figures(line):
        found = {name.lower(): float(value) for name, value in re.findall(r"(\w+):([\d.]+)", line)}
        return {"all": found.get("average", found.get("psnr_avg")), **found}

    frames = [score_frames(*map(pictures.frame_of, pair)) for pair in zip(*clips, strict=True)]
    psnr, ssim = (figures(re.search(rf"\] {metric} (.*)", log)[1]) for metric in ("PSNR", "SSIM"))
    for name, score in overall(frames).items():
        assert score.psnr == pytest.approx(psnr[name], abs=0.001)
        assert score.ssim == pytest.approx(ssim[name], abs=1e-4)
    for frame, line in zip(frames, (tmp_path / "psnr.log").read_text().splitlines(), strict=True):
        expected = figures(line)
        for name, score in frame.scores.items():
            assert score.psnr == pytest.approx(expected.get(f"psnr_{name}", expected["all"]), abs=0.01)


@pytest.mark.parametrize(
    ("one", "other"), [("i420", "nv21"), ("yuv420p10le", "p010"), ("yuv422p10be", "v210"), ("gbrp", "bgr0")]
)
def test_one_picture_in_two_layouts_is_equal(one, other):
    picture = pictures.noise(one, (18, 16))
    result = score_frames(stored_as(picture, one), stored_as(picture, other))
    assert result.first is None
    assert {(score.psnr, score.ssim, score.differing) for score in result.scores.values()} == {
        (math.inf, 1, 0)
    }


def test_ten_minus_twelve_reads_minus_two():
    a = pictures.frame_of(pictures.flat("yuv420p10le", (4, 4), y=10, u=512, v=512))
    b = pictures.frame_of(pictures.flat("p010", (4, 4), y=12, u=512, v=511))
    assert subtract(a, b, probe(a, (0, 0)).codes, probe(b, (0, 0)).codes) == {"y": -2, "u": 0, "v": 1}
    assert probe(difference(a, b, gain=8), (1, 1)).codes == {"y": 112, "u": 128, "v": 136}
    assert probe(difference(a, b, gain=200), (1, 1)).codes == {"y": 0, "u": 128, "v": 255}
    score = score_frames(a, b).scores["y"]
    assert (score.mse, score.largest, score.differing, score.ssim) == (4, 2, 16, None)


def test_the_first_difference_is_the_first_in_reading_order_in_any_component():
    a, b = (pictures.flat("nv12", (16, 16), y=50, u=60, v=70) for _ in range(2))
    b.codes["y"][9, 1], b.codes["v"][3, 5], b.codes["u"][3, 6] = 51, 75, 0
    assert score_frames(pictures.frame_of(a), pictures.frame_of(b)).first == Mismatch("v", (10, 6), 70, 75)


def test_flip_crop_and_rotation_are_applied_before_comparing():
    picture = pictures.noise("i420", (12, 8))
    turned = {name: np.rot90(np.pad(plane, (0, 2)))[::-1] for name, plane in picture.codes.items()}
    turned["y"] = np.rot90(np.pad(picture.codes["y"], (0, 4)))[::-1]
    other = dataclasses.replace(picture, size=(12, 16), codes=turned)
    a, b = pictures.frame_of(picture), stored_as(other, "nv12", flip=True, crop=(0, 4, 8, 12), rotation=90)
    assert score_frames(a, b).first is None
    assert (yk.to_rgb(difference(b, a, gain=64)) == np.full((8, 12, 3), 128)).all()


def test_shallower_codes_are_shifted_to_the_deeper():
    a = pictures.frame_of(pictures.flat("i420", (2, 2), y=235, u=128, v=128))
    b = pictures.frame_of(pictures.flat("p010", (2, 2), y=940, u=512, v=513))
    assert score_frames(a, b).first == Mismatch("v", (0, 0), 512, 513)


@pytest.mark.parametrize(
    ("format", "size", "crop", "message"),
    [
        ("gbrp", (4, 4), None, "same components"),
        ("i420", (6, 4), None, "4x4 and 6x4"),
        ("i420", (6, 4), (1, 0, 4, 4), "different places"),
    ],
)
def test_frames_that_do_not_pair_up_are_refused(format, size, crop, message):
    a, b = pictures.noise("i420", (4, 4)), pictures.noise(format, size, crop=crop)
    with pytest.raises(yk.FrameError, match=message):
        score_frames(pictures.frame_of(a), pictures.frame_of(b))


def test_only_luma_is_scored_where_chroma_does_not_pair_up():
    a = pictures.frame_of(pictures.flat("i420", (8, 8), y=50, u=0, v=0))
    for format in ("i444", "gray"):
        b = pictures.frame_of(pictures.flat(format, (8, 8), y=53, u=200, v=200))
        assert {name: score.mse for name, score in score_frames(a, b).scores.items()} == {"y": 9, "all": 9}
        assert (yk.to_rgb(difference(a, b, 2)) == 122).all()


def test_floats_are_scored_on_their_values_and_nan_equals_nan():
    a = np.full((8, 8), 0.5, np.float32)
    a[0, 0] = np.nan
    b = a.copy()
    assert score_frames(yk.Frame.from_array(a), yk.Frame.from_array(b)).first is None
    b[5, 2] = 0.75
    scores, first = score_frames(yk.Frame.from_array(a), yk.Frame.from_array(b))
    assert (scores["y"].mse, scores["y"].largest, first) == (1 / 16 / 64, 0.25, ("y", (2, 5), 0.5, 0.75))


@pytest.mark.parametrize(
    ("format", "gap", "gain"), [("gray", 2, 16), ("gray", 40, 0.5), ("gray16le", 2000, 1 / 64)]
)
def test_the_gain_suits_the_difference(format, gap, gain):
    a, b = (pictures.frame_of(pictures.flat(format, (4, 4), y=y)) for y in (0, gap))
    assert (suitable_gain(a, b), suitable_gain(a, a)) == (gain, None)


@pytest.mark.parametrize("format", ["nv12", "p010", "yuv420p16be", "yuyv", "rgb565", "v210"])
def test_numpy_every_tier_and_any_threads_give_the_same_figures(format):
    core = pytest.importorskip("yuvkit.core")
    picture = shaded(format, (798, 422), 0)
    for pair in pair_up(*(stored_as(p, format, mirror=True) for p in (picture, degraded(picture, 0.01)))):
        found, before = set(), core.tier()
        for tier, threads in itertools.product(core.TIERS, (1, 2)):
            core.set_tier(tier)
            found.add(core._core.compare_planes(pair.a, pair.b, pair.depth, threads))
        core.set_tier(before)
        (errors,), expected = found, errors_by_numpy(pair)
        assert errors[:4] == pytest.approx(expected[:4], rel=1e-12) and errors[4] == expected.first


@pytest.mark.skipif(sys.platform != "linux", reason="builds for Linux")
@pytest.mark.parametrize("machine", ["this", "aarch64"])
def test_the_c_keeps_to_the_definitions_and_to_its_memory(machine, tmp_path):
    core, program = cpu_cases.CORE, tmp_path / "check"
    sources = [Path(__file__).with_name("metrics_check.c"), core / "pool.c"]
    sources += [path for path in (core / "metrics").glob("*.c") if path.name != "module.c"]
    compiler, flags, runner = "gcc", ["-O2", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"], []
    if machine == "aarch64":
        compiler, flags, runner = (
            "aarch64-linux-gnu-gcc",
            ["-O3", "-static"],
            [needs.program("qemu-aarch64-static")],
        )
    flags += ["-Wall", "-Wextra", "-Werror", "-ffp-contract=off", "-pthread", f"-I{core}"]
    subprocess.run([needs.program(compiler), *flags, *sources, "-lm", "-o", program], check=True)
    subprocess.run([*runner, program], check=True)


def test_every_format_is_scored_probed_and_measured_on_its_stored_values():
    data, size = np.random.default_rng(0).integers(0, 256, 1 << 18, np.uint8), (24, 8)
    for format in ALL_FORMATS:
        a, b = (yk.Frame.from_buffer(part, format, size) for part in (data, data[64:]))
        name = format.components[0].name
        ours, theirs = a.component(name), b.component(name)
        differing = np.count_nonzero((ours != theirs) & ((ours == ours) | (theirs == theirs)))
        assert score_frames(a, b).scores[name].differing == differing, format
        assert np.array_equal(probe(a, (5.5, 2.5)).codes[name], ours[2, 5], equal_nan=True), format
        assert histogram(a)[name].sum() == waveform(a, name).sum() == ours.size and vectorscope(a).any(), (
            format
        )
        assert (yk.to_rgb(difference(a, a)) == 128).all() and suitable_gain(a, b), format
