"""One texture for each plane, one for the whole buffer, and pixel buffers."""

import numpy as np
import pytest

import yuvkit as yk
from support.backends import assert_draws, open_renderer
from support.opengl import intercepted
from support.pictures import frame_of, noise, pack
from yuvkit.backends.gles import driver
from yuvkit.backends.gpu import staging


@pytest.fixture(scope="module")
def strategies():
    with open_renderer("gles3:planes") as planes, open_renderer("gles3:single") as single:
        yield planes, single


@pytest.mark.parametrize("format", ["nv21", "nv12", "i420", "yv12", "yuyv", "uyvy", "i444"])
def test_both_strategies_draw_the_same_pixels_at_any_height(strategies, format):
    planes, single = strategies
    # The last two wrap into several rows of the one texture, and the very last fills them exactly.
    for size in [(18, 6), (18, 10), (17, 7), (22, 9), (130, 54), (128, 64)]:
        picture = noise(format, size)
        frame, made = frame_of(picture), single.stats.textures_made
        assert_draws(single, picture, frame, filter="nearest")
        assert single.stats.textures_made <= made + 1
        for filter in ("nearest", "bilinear"):
            view = yk.View(filter=filter)
            assert np.array_equal(planes.render(frame, view=view), single.render(frame, view=view))


def test_single_uploads_once_and_takes_planes_that_lie_apart_one_by_one():
    picture = noise("i420", (64, 64))
    with intercepted() as calls, open_renderer("gles3:single") as renderer:
        for frame, uploads in [(frame_of(picture), 1), (yk.Frame.from_planes(pack(picture), "i420"), 3)]:
            calls.clear()
            assert_draws(renderer, picture, frame)
            assert [name for name, _ in calls].count("TexSubImage2D") == uploads


def test_single_repeats_a_row_whose_stride_is_zero(strategies):
    row = np.arange(0, 250, 10, np.uint8).copy()
    frame = yk.Frame.from_planes([np.broadcast_to(row, (6, 25))], "gray")
    assert (strategies[1].render(frame)[..., 0] == row).all()


@pytest.fixture
def as_on_hardware(monkeypatch):
    monkeypatch.setattr(driver, "is_hardware", lambda renderer: True)
    monkeypatch.setattr(staging, "WORTH_IT_BYTES", 3000)


@pytest.mark.parametrize("name", ["gles3:planes", "gles3:single", "gl"])
def test_large_planes_go_through_a_ring_of_pixel_buffers(as_on_hardware, name):
    with intercepted() as calls, open_renderer(name) as renderer:
        for seed in range(5):
            picture = noise("nv12", (90, 50), seed)
            calls.clear()
            assert_draws(renderer, picture, frame_of(picture, padding=6))
            names = [name for name, _ in calls]
            assert (names.count("MapBufferRange"), names.count("GenBuffers")) == (1, seed < 2)


def test_a_pixel_buffer_that_lost_its_contents_is_a_lost_device(as_on_hardware):
    answers, picture = [False], noise("nv12", (90, 50))
    unmap = {"UnmapBuffer": lambda real, target: real(target) and (not answers or answers.pop())}
    with intercepted(**unmap), open_renderer("gles3:planes") as renderer:
        assert_draws(renderer, picture, frame_of(picture))
        assert renderer.stats.recoveries == 1


def test_a_software_driver_gets_no_pixel_buffers(monkeypatch):
    monkeypatch.setattr(driver, "is_hardware", lambda renderer: False)
    monkeypatch.setattr(staging, "WORTH_IT_BYTES", 1)
    with intercepted() as calls, open_renderer("gles3:planes") as renderer:
        renderer.render(frame_of(noise("nv12", (8, 8))))
    assert "MapBufferRange" not in dict(calls)
