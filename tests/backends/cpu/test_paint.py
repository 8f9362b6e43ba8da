"""What the C core promises beyond the conformance suite."""

import itertools
import random
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import yuvkit as yk
from support import cpu_cases, reference
from support.cpu_cases import mask_quad, picture_quad
from support.pictures import flat, frame_of, noise
from support.processes import run_python
from support.reference import Picture
from yuvkit.backends import numpy_loops
from yuvkit.picture.formats import FORMATS
from yuvkit.scene.quad import Pixels
from yuvkit.scene.rects import subtract

pytestmark = pytest.mark.usefixtures("cpu")


@pytest.fixture(scope="module")
def large():
    return frame_of(noise("nv12", (800, 600)))


def test_every_route_matches_the_numpy_model(cpu, cases):
    for case in (case for case in cases if not case.magnifies):
        ours, model = case.canvas(), case.canvas()
        cpu.paint([case.quad], ours, case.order, 1)
        numpy_loops.paint([case.quad], model, case.order, 1)
        blended_picture = case.quad.shading.blend and case.quad.shading.color
        assert np.abs(ours.astype(int) - model).max() <= (2 if blended_picture else 1), case.name


def test_pixels_do_not_depend_on_the_clip(cpu, cases):
    pick = random.Random(1)
    for case in cases:
        whole, pieces, hole = case.canvas(), case.canvas(), cpu_cases.part_of(case.quad, pick).rect
        cpu.paint([case.quad], whole, case.order, 1)
        parts = [case.quad._replace(rect=rect) for rect in (hole, *subtract(case.quad.rect, [hole]))]
        cpu.paint(parts, pieces, case.order, 1)
        assert np.array_equal(pieces, whole), case.name


@pytest.mark.parametrize("filter", cpu_cases.FILTERS)
def test_pixels_do_not_depend_on_threads(large, filter):
    for rotation, size in itertools.product((0, 90, 180), [None, (901, 703)]):
        frame = large.replace(rotation=rotation)
        alone = yk.to_rgb(frame, size, filter=filter, threads=1)
        for threads in (3, 10**9):
            assert np.array_equal(yk.to_rgb(frame, size, filter=filter, threads=threads), alone)


@pytest.mark.parametrize("filter", cpu_cases.FILTERS)
def test_pixels_do_not_depend_on_the_layout_or_the_order(filter):
    frame = frame_of(noise("i422", (96, 10)))
    for size in (None, (67, 7), (130, 23), (9, 3)):
        expected = yk.to_rgb(frame, size, filter=filter)
        for format in ("nv16", "nv61", "yuyv", "uyvy"):
            drawn = yk.to_rgb(frame.repack(format), size, filter=filter, order="bgra")
            assert np.array_equal(drawn[..., 2::-1], expected), (format, size)


@pytest.mark.parametrize("range", ["limited", "full"])
@pytest.mark.parametrize("matrix", reference.KR_KB)
def test_conversion_is_within_a_tenth_of_perfect_rounding(matrix, range):
    picture = noise("i444", (256, 128), matrix=matrix, range=range)
    exact = 255 * reference.decode(picture, picture.codes)[..., :3]
    assert np.abs(yk.to_rgb(frame_of(picture)) - exact).max() < 0.6


def test_neutral_chroma_is_exactly_gray():
    for matrix, format in itertools.product(reference.KR_KB, ("nv12", "p010")):
        picture = flat(format, (256, 2), {"matrix": matrix}, y=0, u=128, v=128)
        picture.codes["y"][...] = np.arange(256)
        picture.codes = {name: codes << picture.format.depth - 8 for name, codes in picture.codes.items()}
        assert np.ptp(yk.to_rgb(frame_of(picture)), axis=2).max() == 0


@pytest.mark.parametrize("filter", ["bicubic", "lanczos"])
@pytest.mark.parametrize("signs", list(itertools.product((1, -1), repeat=3)), ids=str)
def test_the_worst_overshoot_is_clipped_only_after_the_matrix(filter, signs):
    lobes = np.tile([1, -1, 1, 1, -1, 1], 4)  # the signs of Lanczos's weights, half way between two samples
    codes = {name: 255 * (sign * np.outer(lobes, lobes) > 0) for name, sign in zip("yuv", signs, strict=True)}
    picture = Picture(noise("i444", (1, 1)).format, (24, 24), codes, {"matrix": "bt2020"})
    drawn = yk.to_rgb(frame_of(picture), (120, 120), filter=filter)
    assert reference.errors(drawn, picture, (120, 120), filter=filter, fit="stretch").max() <= 1


@pytest.mark.parametrize("filter", ["bicubic", "lanczos"])
@pytest.mark.parametrize("shrunk", [1, 3, 50, 90, 200, 330])
def test_extreme_reductions_hold_on_the_worst_content(filter, shrunk):
    """White wherever a weight of 14 bits would be rounded up, so that those errors would all add."""
    index, middle = np.arange(-4 * 3840, 5 * 3840), shrunk // 2
    weights = reference.kernel(filter, (index + 0.5) / 3840 * shrunk - (middle + 0.5))
    weights = np.bincount(index.clip(0, 3839), weights / weights.sum())
    stripes = np.where(np.rint(weights * 2**14) > weights * 2**14, 255, 0).astype(np.uint8)
    for codes, size in [(stripes[None], (shrunk, 1)), (stripes[:, None], (1, shrunk))]:
        drawn = yk.to_rgb(yk.Frame.from_array(codes), size, filter=filter)[..., 0].ravel()
        assert abs(drawn[middle] - np.clip(weights @ stripes, 0, 255)) < 0.7


def test_blending_rounds_every_alpha_correctly(cpu):
    alpha, below = np.mgrid[:256, :256]
    image = np.repeat(below[..., None], 4, axis=2).astype(np.uint8)
    cpu.paint([mask_quad(alpha.astype(np.uint8), (255, 0, 77, 255), 1.0)], image, "rgba", 1)
    expected = [np.rint((alpha * level + (255 - alpha) * below) / 255) for level in (255, 0, 77)]
    assert np.array_equal(image, np.dstack([*expected, below]))


def test_out_may_be_the_frames_own_memory():
    pixels = np.random.default_rng(0).integers(0, 256, (600, 600, 4), np.uint8)
    frame = yk.Frame.from_buffer(pixels, "bgra", (600, 600), rotation=90)
    expected = yk.to_rgb(frame, order="rgba")
    assert np.array_equal(yk.to_rgb(frame, order="rgba", out=pixels), expected)


def test_out_may_run_bottom_up_and_its_padding_is_left_alone(large):
    memory = np.full((600, 811, 3), 7, np.uint8)
    assert np.array_equal(yk.to_rgb(large, out=memory[::-1, 5:805]), yk.to_rgb(large))
    assert (memory[:, :5] == 7).all() and (memory[:, 805:] == 7).all()


def test_python_allocates_next_to_nothing_for_a_frame(large):
    out = yk.to_rgb(large, (640, 360), filter="bicubic")
    tracemalloc.start()
    yk.to_rgb(large, (640, 360), filter="bicubic", out=out)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000


def test_callers_on_many_threads_get_their_own_pictures(large):
    frames = [large.replace(rotation=rotation) for rotation in (0, 90, 180, 270)]
    expected = [yk.to_rgb(frame, threads=1) for frame in frames]
    together = threading.Barrier(len(frames))

    def convert(index):
        together.wait()
        return all(np.array_equal(yk.to_rgb(frames[index], threads=3), expected[index]) for _ in range(15))

    with ThreadPoolExecutor(len(frames)) as pool:
        assert all(pool.map(convert, range(len(frames))))


_FORK = """
import os, threading, numpy as np, yuvkit as yk
frame = yk.Frame.from_buffer(np.random.default_rng(0).bytes(720_000), "nv12", (800, 600))
expected = yk.to_rgb(frame, threads=3)
threading.Thread(target=lambda: [yk.to_rgb(frame, threads=3) for _ in range(200)], daemon=True).start()
for _ in range(8):
    if not os.fork():
        right = np.array_equal(yk.to_rgb(frame, threads=3), expected)
        os._exit(0 if right and len(os.listdir("/proc/self/task")) == 3 else 1)
    assert os.wait()[1] == 0
"""


@pytest.mark.skipif(sys.platform != "linux", reason="forks, and counts threads in /proc")
def test_a_child_forked_in_mid_frame_starts_its_own_threads():
    run_python(_FORK, OPENBLAS_NUM_THREADS="1")


def test_the_core_refuses_what_would_leave_a_buffer(cpu):
    quad = picture_quad(frame_of(noise("nv12", (40, 20))), (40, 20), "bilinear")
    y, uv = quad.pixels.planes
    image = np.zeros((30, 50, 4), np.uint8)
    for wrong in [
        *(quad._replace(rect=r) for r in [(-1, 0, 4, 4), (0, 0, 41, 20), (0, 0, 4, 0), (2**31 - 1, 0, 9, 9)]),
        *(quad._replace(anchor=anchor) for anchor in [(1, 0), (0, -1), (-(2**31), 0), (2**40, 0)]),
        quad._replace(rect=(20, 0, 40, 20), anchor=(20, 0)),
        *(quad._replace(pixels=Pixels(p, 0)) for p in [(y,), (y[:-1], uv), (y, uv[:, :-1]), (y.ravel(), uv)]),
        quad._replace(pixels=None),
    ]:
        with pytest.raises(ValueError):
            cpu.paint([quad, wrong], image, "rgba", 1)
    for wrong_image in (image[:, ::-1], image[..., :2], image[0], image.astype(np.uint16)):
        with pytest.raises(ValueError):
            cpu.paint([quad], wrong_image, "rgba", 1)
    assert not image.any()


@pytest.mark.parametrize("dtype", ["u1", ">u2", "<u4"])
def test_copy_plane_takes_any_strides(cpu, dtype):
    whole = np.random.default_rng(0).integers(0, 256, (1100, 1100)).astype(dtype)
    for source in (whole, whole[::-1, 3:], whole[:, ::2], whole[:9, ::-3], whole[:50].T, whole[:1, :1]):
        padded = np.zeros((len(source), source.shape[1] + 3), dtype)
        cpu.copy_plane(padded[:, :-3], source)
        assert np.array_equal(padded[:, :-3], source) and not padded[:, -3:].any()
    with pytest.raises(ValueError):
        cpu.copy_plane(np.empty((1100, 1101), dtype), whole)


@pytest.mark.parametrize("start", [0, 4, 16, 48])
@pytest.mark.parametrize("rotation", [90, 270])
def test_a_large_turned_picture_is_right_wherever_its_rows_start_in_a_cache_line(cpu, rotation, start):
    pixels = np.random.default_rng(0).integers(0, 256, (540, 500, 4), np.uint8)
    memory = np.zeros(pixels.size + 128, np.uint8)
    start += -memory.ctypes.data % 64
    out = memory[start : start + pixels.size].reshape(500, 540, 4)
    yk.to_rgb(yk.Frame.from_buffer(pixels, "rgba", (500, 540), rotation=rotation), order="rgba", out=out)
    assert np.array_equal(out, np.rot90(pixels, -rotation // 90))
    assert not memory[:start].any() and not memory[start + pixels.size :].any()


@pytest.mark.parametrize("start", [0, 3])
def test_stage_puts_each_plane_in_its_place_and_nothing_between(cpu, start):
    noisy = np.random.default_rng(0).integers(1, 256, (1500, 1500), np.uint8)
    planes = [noisy, noisy[:1, :1], noisy[::-2, 5:70], noisy.view(">u2")[:700, :333], noisy[:3, :64]]
    places, expected = [], [np.zeros(start, np.uint8)]
    for plane in planes:
        rows = np.pad(plane.copy().view(np.uint8), [(0, 0), (0, 16 + -plane[0].nbytes % 16)])
        places.append((plane, sum(map(len, expected)), rows.shape[1]))
        expected.append(rows.ravel())
    for host in (cpu, numpy_loops):
        memory = np.zeros(sum(map(len, expected)), np.uint8)
        host.stage(memory.data, places)
        assert np.array_equal(memory, np.concatenate(expected))


def test_stage_refuses_what_would_not_fit(cpu):
    memory, plane = np.zeros(64, np.uint8), np.ones((4, 8), np.uint8)
    wrong = [
        (plane, 33, 8),
        (plane, -1, 8),
        (plane, 0, 7),
        (plane, 0, 17),
        (plane, 0, 1 << 62),
        (plane, 65, 8),
    ]
    wrong += [(plane[:, ::2], 0, 8), (plane[:0], 0, 8), (plane[0], 0, 8), (memory.reshape(8, 8)[:2], 32, 8)]
    for place in wrong:
        with pytest.raises(ValueError):
            cpu.stage(memory.data, [(plane, 0, 8), place])
    assert not memory.any()


def test_unpack_reads_every_format(cpu):
    for format in FORMATS:
        picture = noise(format, (53, 3))
        planes = frame_of(picture, padding=1).planes
        for component in format.components:
            codes = picture.codes[component.name]
            target = np.empty(codes.shape, np.uint8 if component.depth <= 8 else np.uint16)
            cpu.unpack(target, planes[component.plane], component)
            assert np.array_equal(target, codes), (format, component.name)
    with pytest.raises(ValueError):
        cpu.unpack(np.empty((3, 54), np.uint16), planes[0], format.components[1]._replace(plane=0))


def test_without_the_core_yuvkit_says_how_to_get_it_and_still_converts():
    code = """
import sys
sys.modules["yuvkit.core._core"] = None
import yuvkit as yk
print(yk.to_rgb(yk.Frame.from_buffer(b"\\x07", "gray", (1, 1))).tolist())
"""
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert result.stdout.strip() == "[[[7, 7, 7]]]"
    assert "install a C compiler, then reinstall" in result.stderr
