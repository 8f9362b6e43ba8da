import gc
import subprocess
from fractions import Fraction

import numpy as np
import pytest

import yuvkit as yk
from support import needs
from yuvkit.picture.format_names import ffmpeg_format

av = needs.module("av")

ORANGE = (220, 120, 40)


def yuv_frame(y, u, v, size=(18, 10), **tags):
    frame = av.VideoFrame(*size, "yuv420p")
    for plane, code in zip(frame.planes, (y, u, v), strict=True):
        plane.update(bytes([code]) * plane.buffer_size)
    for name, value in tags.items():
        setattr(frame, name, value)
    return frame


def gradient(size=(34, 18)):
    rows, columns = np.mgrid[: size[1], : size[0]]
    return np.dstack([40 + 5 * columns, 30 + 10 * rows, 200 - 3 * columns]).astype(np.uint8)


def assert_close(got, want, levels=1):
    assert np.abs(got.astype(int) - want).max() <= levels


def test_memory_is_shared_and_kept_alive():
    source = yuv_frame(81, 90, 240)
    frame = yk.Frame.from_av(source)
    assert [plane.ctypes.data for plane in frame.planes] == [plane.buffer_ptr for plane in source.planes]
    assert [plane.strides[0] for plane in frame.planes] == [plane.line_size for plane in source.planes]
    del source
    gc.collect()
    others = [yuv_frame(0, 0, 0) for _ in range(8)]
    assert_close(yk.to_rgb(frame), (254, 0, 0))
    assert len(others) == 8


@pytest.mark.parametrize("format", ["yuv420p", "nv12", "rgb24"])
def test_negative_line_sizes(format):
    source = av.VideoFrame.from_ndarray(gradient(), "rgb24").reformat(format=format)
    graph = av.filter.Graph()
    buffer = graph.add_buffer(width=34, height=18, format=format, time_base=Fraction(1, 25))
    graph.link_nodes(buffer, graph.add("vflip"), graph.add("buffersink")).configure()
    graph.push(source)
    flipped = graph.pull()
    assert flipped.planes[0].line_size < 0
    assert_close(yk.to_rgb(flipped, filter="nearest"), yk.to_rgb(source, filter="nearest")[::-1], 0)


@pytest.mark.parametrize(
    ("tags", "rgb"),
    [
        ({}, (233, 0, 2)),
        ({"colorspace": 1}, (255, 1, 0)),
        ({"colorspace": 6, "color_range": 1}, (233, 0, 2)),
        ({"colorspace": 5, "color_range": 2}, (220, 0, 17)),
    ],
)
def test_tags_decide_the_colour(tags, rgb):
    assert_close(yk.to_rgb(yuv_frame(63, 102, 240, **tags)), rgb)


def test_tags_and_time_are_kept_and_arguments_beat_them():
    source = yuv_frame(63, 102, 240, colorspace=9, color_range=2, pts=3, time_base=Fraction(1, 4))
    frame = yk.Frame.from_av(source)
    assert (frame.matrix, frame.range, frame.time, frame.assumed) == ("bt2020", "full", 0.75, ("siting",))
    frame = yk.Frame.from_av(source, matrix="bt709", range=None, rotation=90)
    assert (frame.matrix, frame.range, frame.rotation) == ("bt709", "full", 90)
    assert yk.Frame.from_av(yuv_frame(0, 0, 0)).time is None


def test_an_unsupported_matrix_gives_a_notice():
    with pytest.warns(yk.Notice, match="matrix 14"):
        assert "matrix" in yk.Frame.from_av(yuv_frame(63, 102, 240, colorspace=14)).assumed


@pytest.mark.parametrize("format", ["rgb24", "gray", "yuvj420p"])
def test_white_stays_white_and_black_black_through_reformat(format):
    for luma, level in ((16, 0), (126, 128), (235, 255)):
        source = yuv_frame(luma, 128, 128, colorspace=1, color_range=1)
        assert_close(yk.to_rgb(source.reformat(format=format)), level, 2)


def test_rgb_is_full_range_whatever_its_tag():
    source = av.VideoFrame.from_ndarray(gradient(), "rgb24")
    source.color_range = 1
    assert_close(yk.to_rgb(source), gradient(), 0)


@pytest.mark.parametrize("mirror", [False, True])
@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_a_files_display_matrix_is_applied_as_ffmpeg_does(tmp_path, degrees, mirror):
    path = tmp_path / "turned.mov"
    with av.open(str(path), "w") as container:
        stream = container.add_stream("png", rate=25, width=34, height=18, pix_fmt="rgb24")
        stream.set_display_rotation(degrees, hflip=mirror)
        container.mux(stream.encode(av.VideoFrame.from_ndarray(gradient(), "rgb24")) + stream.encode())
    with av.open(str(path)) as container:
        drawn = yk.to_rgb(next(container.decode(video=0)))
    turned = np.rot90(gradient(), degrees // 90)
    assert np.array_equal(drawn, turned[:, ::-1] if mirror else turned)
    command = [needs.program("ffmpeg"), "-v", "error", "-i", path, "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
    assert drawn.tobytes() == subprocess.run(command, capture_output=True, check=True).stdout


def test_every_format_that_ffmpeg_can_write_draws():
    """Those in the table are read in place, so this also shows that no name means something else there."""
    source = av.VideoFrame.from_ndarray(np.full((16, 32, 3), ORANGE, np.uint8), "rgb24")
    in_place, converted, wrong = [], [], {}
    for name in sorted(av.video.format.names):
        try:
            frame = source.reformat(format=name)
            want = frame.reformat(format="rgb24").to_ndarray()
        except (ValueError, OSError, RuntimeError):
            continue
        (in_place if ffmpeg_format(name) else converted).append(name)
        drawn = yk.to_rgb(frame)
        # FFmpeg's own converter is 3 off, and more where it shifts nibbles or takes floats as limited range.
        if np.abs(drawn.astype(int) - want).max() > {"444": 15, "f32": 6}.get(name[-5:-2], 4):
            wrong[name] = drawn[0, 0].tolist()
    assert not wrong
    assert len(in_place) > 170
    assert "xyz12le" in converted


def test_a_palette_is_converted_when_drawn_and_refused_by_from_av():
    palette = np.zeros((256, 4), np.uint8)
    palette[7] = (255, *ORANGE)
    source = av.VideoFrame.from_ndarray((np.full((4, 6), 7, np.uint8), palette), "pal8")
    assert_close(yk.to_rgb(source), ORANGE, 0)
    with pytest.raises(yk.FormatError, match="pal8 cannot be read in place"):
        yk.Frame.from_av(source)


def test_a_converted_frame_keeps_its_tags():
    source = yuv_frame(63, 102, 240).reformat(format="yuv440p10le")
    source.colorspace, source.color_range = 1, 1
    assert_close(yk.to_rgb(source), (255, 1, 0))
    source.colorspace, source.color_range = 5, 2
    assert_close(yk.to_rgb(source), (220, 0, 17), 2)


def test_other_things_are_refused():
    for other in (av.AudioFrame(samples=16), av.Packet(4), None):
        with pytest.raises(yk.Error, match=r"av\.VideoFrame"):
            yk.Frame.from_av(other)
    with pytest.raises(yk.FrameError):
        yk.to_rgb(av.VideoFrame())
