"""Compressed files, against the frames that FFmpeg's own program decodes from them."""

import gc
import io
import os
import pickle
import random
import sys
import threading
import warnings
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest

import yuvkit as yk
from support import needs
from support.processes import run_python
from support.videos import Trickle, ffmpeg, packed, pattern, write

H264 = ("-c:v", "libx264", "-g", 8, "-bf", 3, "-threads", 1)
OPEN_H264 = (*H264, "-x264-params", "open-gop=1:b-adapt=0:scenecut=0", "-g", 10)
HEVC = (
    "-c:v",
    "libx265",
    "-preset",
    "ultrafast",
    "-x265-params",
    "crf=16:keyint=10:bframes=3:log-level=none",
)
FILES = {
    "closed.mp4": H264,
    "open.mkv": OPEN_H264,
    "open.ts": OPEN_H264,
    "open.h264": OPEN_H264,
    "reordered.avi": H264,
    "baseline.264": (*H264, "-bf", 0, "-f", "h264"),
    "interlaced.h264": (*H264, "-flags", "+ildct+ilme"),
    "open.hevc": HEVC,
    "hevc.mp4": HEVC,
    "vp9.webm": ("-c:v", "libvpx-vp9", "-g", 8, "-deadline", "realtime", "-cpu-used", 8),
}


@pytest.fixture(autouse=True)
def av():
    return needs.module("av")


@pytest.fixture(scope="module")
def movie(tmp_path_factory):
    path = tmp_path_factory.mktemp("movie") / "movie.mp4"
    ffmpeg(*pattern(), *H264, path)
    return path


def decoded_by_ffmpeg(path, frame_bytes=64 * 48 * 3 // 2):
    data = ffmpeg("-i", path, "-vsync", "passthrough", "-f", "rawvideo", "-")
    return [data[start : start + frame_bytes] for start in range(0, len(data), frame_bytes)]


def assert_exact(path):
    expected = decoded_by_ffmpeg(path)
    assert all(a != b for a, b in pairwise(expected))
    order = random.Random(1).sample(range(len(expected)), len(expected))
    with warnings.catch_warnings(action="error"), yk.open(path) as clip:
        assert [index for index in order if packed(clip[index]) != expected[index]] == []
        assert len(clip) == len(expected)
        frames = list(clip)
    assert [packed(frame) for frame in frames] == expected
    return frames


@pytest.mark.parametrize("name", FILES)
def test_every_frame_is_exact_in_any_order(tmp_path, name):
    ffmpeg(*pattern(rate=30), *FILES[name], tmp_path / name)
    frames = assert_exact(tmp_path / name)
    assert [frame.time for frame in frames] == pytest.approx([n / 30 for n in range(30)], abs=0.001)
    assert yk.open(tmp_path / name).fps == pytest.approx(30)


def test_frames_that_an_edit_list_hides_are_not_counted(movie, tmp_path):
    ffmpeg("-ss", 0.2, "-i", movie, "-c", "copy", tmp_path / "cut.mp4")
    assert len(assert_exact(tmp_path / "cut.mp4")) == 25


def test_a_recording_that_starts_between_key_frames_or_restarts_its_clock(tmp_path):
    data = ffmpeg(*pattern(), *H264, "-f", "mpegts", "-")
    assert 8 < len(assert_exact(write(tmp_path / "late.ts", data[188 * 25 :]))) < 30
    times = [frame.time for frame in assert_exact(write(tmp_path / "twice.ts", data * 2))]
    assert times == pytest.approx([n / 25 for n in range(60)])


def test_a_splice_in_a_broadcast_does_not_stop_the_clock(tmp_path):
    parts = [
        ffmpeg(*pattern(3), *H264, "-output_ts_offset", start, "-f", "mpegts", "-") for start in (0, 900)
    ]
    for source in (write(tmp_path / "spliced.ts", b"".join(parts)), Trickle(b"".join(parts), 999)):
        assert [frame.time for frame in yk.open(source)] == pytest.approx([n / 25 for n in range(6)])


def test_a_file_that_is_truncated_while_open_says_so(tmp_path):
    ffmpeg(*pattern(60, "160x120"), "-c:v", "ffv1", "-g", 1, tmp_path / "long.mkv")
    clip = yk.open(tmp_path / "long.mkv")
    os.truncate(clip.name, 1000)
    with pytest.raises(yk.SourceError, match="cut short"):
        list(clip)


def test_frames_carry_their_own_timestamps_unless_fps_is_given(tmp_path):
    path = tmp_path / "uneven.mkv"
    ffmpeg(*pattern(5), "-vf", "setpts=N*N+50", "-vsync", "passthrough", *H264, path)
    assert [frame.time for frame in yk.open(path)] == pytest.approx([0, 0.04, 0.16, 0.36, 0.64])
    assert [frame.time for frame in yk.open(path, fps=10)] == pytest.approx([0, 0.1, 0.2, 0.3, 0.4])


def test_tags_are_kept_and_arguments_beat_them(tmp_path):
    path = tmp_path / "hdr.mp4"
    tags = "-colorspace bt2020nc -color_trc smpte2084 -color_primaries bt2020 -color_range pc -vf setsar=4/3"
    ffmpeg(*pattern(2), *H264, "-pix_fmt", "yuv420p10le", *tags.split(), path)
    frame, changed = yk.open(path)[1], yk.open(path, matrix="bt709", rotation=90)[1]
    assert "tone mapping" in yk.open(path).notes[-1]
    assert (frame.format.name, frame.matrix, frame.range) == ("yuv420p10le", "bt2020", "full")
    assert (frame.transfer, frame.primaries, frame.pixel_aspect) == ("pq", "bt2020", Fraction(4, 3))
    assert (changed.matrix, changed.range, changed.rotation) == ("bt709", "full", 90)


def test_a_rotated_movie_stands_as_ffmpeg_shows_it(av, movie, tmp_path):
    data = bytearray(movie.read_bytes())
    matrix = data.index(b"tkhd") + 44
    data[matrix : matrix + 20] = np.array([0, 1 << 16, 0, -1 << 16, 0], ">i4").tobytes()
    path = write(tmp_path / "phone.mp4", data)
    shown = np.frombuffer(decoded_by_ffmpeg(path)[3][: 64 * 48], np.uint8).reshape(64, 48)
    frame = yk.open(path)[3]
    assert frame.display_size == (48, 64)
    assert np.array_equal(np.rot90(frame.planes[0], -frame.rotation // 90), shown)


def test_a_stream_may_change_size(tmp_path):
    data = b"".join(ffmpeg(*pattern(3, size), *H264, "-f", "h264", "-") for size in ("64x48", "32x64"))
    clip = yk.open(write(tmp_path / "sizes.h264", data))
    assert [frame.size for frame in clip] == [(64, 48)] * 3 + [(32, 64)] * 3
    assert clip[1].size == (64, 48)


def test_content_is_known_whatever_the_name(movie, tmp_path):
    first = packed(yk.open(movie)[0])
    elementary = ffmpeg("-i", movie, "-c", "copy", "-f", "h264", "-")
    for source in (
        write(tmp_path / "50% [a]: 片_64x48.yuv".replace(":", ":" * (os.name != "nt")), movie.read_bytes()),
        write(tmp_path / "dump.bin", elementary),
        io.BytesIO(movie.read_bytes()),
    ):
        with yk.open(source) as clip:
            assert (len(clip), packed(clip[0])) == (30, first)


def test_a_dark_picture_that_begins_like_a_start_code_is_raw(tmp_path):
    path = write(tmp_path / "dump.bin", bytes([0, 0, 1, 6] + [7] * 4092))
    with pytest.raises(yk.SourceError, match="pass size="):
        yk.open(path)
    assert len(yk.open(path, size=(64, 64), format="gray")) == 1


def test_a_palette_image_is_converted(tmp_path):
    from PIL import Image

    Image.new("RGB", (4, 2), (255, 0, 51)).convert("P").save(tmp_path / "still%d.png")
    (frame,) = yk.open(tmp_path / "still%d.png")
    assert yk.to_rgb(frame)[0, 0].tolist() == [255, 0, 51]


def test_frames_are_read_only_and_safe_to_keep(movie):
    frame = yk.open(movie)[2]
    assert frame._owned
    assert not frame.planes[0].flags.writeable


def test_u_and_v_can_be_swapped_but_the_size_is_the_files_own(movie):
    with pytest.warns(yk.Notice, match="Ignored size=.*64x48"):
        frame = yk.open(movie, format="yv12", size=(2, 2))[4]
    assert np.array_equal(frame.component("u"), yk.open(movie)[4].component("v"))


def test_damaged_files_give_typed_errors_or_what_is_left(movie, tmp_path):
    with pytest.raises(yk.SourceError, match="damaged or cut off"):
        yk.open(write(tmp_path / "no_index.mp4", movie.read_bytes()[:2000]))
    ffmpeg("-f", "lavfi", "-i", "sine=d=0.1", tmp_path / "sound.mkv")
    with pytest.raises(yk.SourceError, match="no video"):
        yk.open(tmp_path / "sound.mkv")
    data = ffmpeg("-i", movie, "-c", "copy", "-f", "matroska", "-")
    clip = yk.open(write(tmp_path / "half.mkv", data[: len(data) * 2 // 3]))
    assert 8 < len(clip) == sum(1 for _ in clip) < 30


def test_a_frame_that_cannot_be_decoded_keeps_its_place(av, movie, tmp_path):
    with av.open(movie) as container:
        packet = max((p for p in container.demux() if p.size and p.pts < 4000), key=lambda p: p.dts)
    data = bytearray(movie.read_bytes())
    data[packet.pos : packet.pos + packet.size] = b"\xff" * packet.size
    with pytest.warns(yk.Notice, match="could not be decoded"):
        frames = list(yk.open(write(tmp_path / "damaged.mp4", data)))
    assert [packed(frame) for frame in frames[8:]] == decoded_by_ffmpeg(movie)[8:]


def test_a_playlist_in_disguise_opens_nothing_else(movie, tmp_path, monkeypatch):
    monkeypatch.chdir(movie.parent)
    with pytest.raises(yk.SourceError):
        yk.open(write(tmp_path / "list.mp4", b"ffconcat version 1.0\nfile movie.mp4\n"))


def decoding_threads():
    return [thread for thread in threading.enumerate() if thread.name == "yuvkit decoder"]


def test_the_thread_runs_a_bounded_way_ahead_and_ends_with_the_clip(movie):
    gc.collect()
    before = decoding_threads()
    for drop in (lambda clips: clips[0].close(), list.clear):
        clips = [yk.open(movie)]
        clips[0][1]
        shelf = clips[0]._reader._ahead._shelf
        with shelf.changed:
            assert shelf.changed.wait_for(lambda shelf=shelf: len(shelf.ready) == 4, 30)
            assert not shelf.ended
        drop(clips)
        shelf.thread.join(30)
        assert decoding_threads() == before


def test_clips_pickle(movie):
    part = pickle.loads(pickle.dumps(yk.open(movie)[20:5:-7]))
    assert [packed(frame) for frame in part] == decoded_by_ffmpeg(movie)[20:5:-7]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork here")
def test_an_open_clip_survives_a_fork_and_the_exit(movie):
    code = """
import os, sys, yuvkit as yk
clip = yk.open(sys.argv[1])
expected = [frame.planes[0].tobytes() for frame in clip]
clip[3]
child = os.fork()
assert all(clip[n].planes[0].tobytes() == expected[n] for n in (4, 25, 9))
sys.exit(child and os.waitpid(child, 0)[1] != 0)
"""
    run_python(code, movie)


def test_without_pyav_the_message_says_how_to_install_it(movie, monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    for source in (movie, "lavfi:testsrc"):
        with pytest.raises(ImportError, match=r"pip install 'yuvkit\[video\]'") as caught:
            yk.open(source)
        assert isinstance(caught.value, yk.Error)
