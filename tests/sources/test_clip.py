"""What every clip does, shown on raw files and pipes."""

import gzip
import io
import multiprocessing
import os
import pickle
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

import yuvkit as yk
from support import needs
from support.videos import Trickle, numbered, numbers, write, y4m


@pytest.fixture
def path(tmp_path):
    return write(tmp_path / "clip_4x2_10fps.yuv", numbered(10))


def test_a_clip_is_a_sequence(path):
    with yk.open(path) as clip:
        assert (len(clip), clip.fps, clip.size, clip.format.name) == (10, 10, (4, 2), "yuv420p")
        assert (clip.name, clip.seekable) == (str(path), True)
        assert numbers([clip[0], clip[np.int64(7)], clip[-1]]) == [0, 7, 9]
        assert numbers(clip) == numbers(clip) == list(range(10))
        assert numbers(reversed(clip)) == list(range(9, -1, -1))
        assert [frame.time for frame in clip[2:4]] == [0.2, 0.3]


@pytest.mark.parametrize("key", [np.s_[2:5], np.s_[-3:], np.s_[::-4], np.s_[8:99], np.s_[5:2], np.s_[1::3]])
def test_slices_are_those_of_a_list(path, key):
    part, expected = yk.open(path)[key], list(range(10))[key]
    assert (numbers(part), len(part), bool(part)) == (expected, len(expected), bool(expected))
    assert numbers(part[1:][::-1]) == expected[1:][::-1]


def test_bad_indices_are_typed_errors(path):
    clip = yk.open(path)
    for kind, read in [
        (IndexError, lambda: clip[10]),
        (IndexError, lambda: clip[-11]),
        (IndexError, lambda: clip[10**30]),
        (IndexError, lambda: clip[2:4][2]),
        (TypeError, lambda: clip[1.0]),
        (TypeError, lambda: clip[0.5:]),
        (ValueError, lambda: clip[::0]),
    ]:
        with pytest.raises(kind) as caught:
            read()
        assert isinstance(caught.value, yk.Error)


def test_frames_and_views_of_them_outlive_the_clip_and_later_reads(path):
    with yk.open(path) as clip:
        frames, views = list(clip), [frame.component("v")[:, 1:] for frame in clip]
        assert numbers(clip) == list(range(10))
    assert numbers(frames) == [int(view[0, 0]) for view in views] == list(range(10))
    assert all(frame._owned for frame in frames)


@pytest.mark.parametrize("kind", ["file", "pipe"])
def test_steady_playback_allocates_no_frames(tmp_path, kind):
    frame_bytes = 640 * 480
    path = write(tmp_path / "long_640x480.y", numbered(40, frame_bytes))
    frames = iter(
        yk.open(path if kind == "file" else Trickle(path.read_bytes(), 9999), size="vga", format="gray")
    )
    for _ in range(5):
        frame = next(frames)
    tracemalloc.start()
    try:
        for frame in frames:
            last = frame
        assert tracemalloc.get_traced_memory()[1] < frame_bytes / 2
    finally:
        tracemalloc.stop()
    assert numbers([last]) == [39]


def test_closing_a_slice_leaves_its_clip_open_but_not_the_reverse(path):
    clip = yk.open(path)
    first, second, frames = clip[:2], clip[2:], iter(clip)
    first.close()
    assert numbers([second[0], next(frames)]) == [2, 0]
    clip.close()
    clip.close()
    for read in (lambda: first[0], lambda: second[0], lambda: len(clip), lambda: next(frames)):
        with pytest.raises(yk.SourceError, match="closed"):
            read()


@pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="open files are counted in /proc")
def test_no_file_stays_open(path):
    before = len(os.listdir("/proc/self/fd"))
    for _ in range(50):
        yk.open(path).close()
        yk.open(path)[3:][0]
        with pytest.raises(yk.Error):
            yk.open(path, size=(400, 400))
    assert len(os.listdir("/proc/self/fd")) <= before


@pytest.mark.parametrize("source", [lambda path: path, lambda path: io.BytesIO(path.read_bytes())])
def test_threads_may_share_a_clip(path, source):
    clip, indices = yk.open(source(path), size=(4, 2)), list(range(10)) * 50
    with ThreadPoolExecutor(4) as pool:
        assert numbers(pool.map(clip.__getitem__, indices)) == indices


def test_a_clip_pickles_as_its_path_and_description(path, monkeypatch):
    monkeypatch.chdir(path.parent)
    clip = yk.open(path.name, rotation=90)
    data, part = pickle.dumps(clip), pickle.dumps(clip[7:2:-2])
    monkeypatch.chdir(path.parent.parent)
    copy = pickle.loads(data)
    assert (numbers(copy), copy[0].rotation, copy.fps) == (list(range(10)), 90, 10)
    assert (copy.assumed, copy.notes) == (clip.assumed, clip.notes)
    assert numbers(pickle.loads(part)) == [7, 5, 3]
    with pytest.raises(TypeError, match="no path"):
        pickle.dumps(yk.open(y4m()))


def test_worker_processes_take_slices_and_return_frames(path):
    clip = yk.open(path)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert [numbers(frames) for frames in pool.map(list, [clip[:2], clip[8:]])] == [[0, 1], [8, 9]]


def test_a_callers_file_is_read_from_where_it_stands_and_left_open(tmp_path):
    with open(write(tmp_path / "in_4x2.nv12", b"header" + numbered(3)), "rb") as file:
        file.read(6)
        with yk.open(file) as clip:
            assert (numbers(clip), clip.format.name) == ([0, 1, 2], "nv12")
        assert not file.closed
    with gzip.open(write(tmp_path / "in.y4m.gz", gzip.compress(y4m(5)))) as file:
        assert numbers(yk.open(file)[::-2]) == [4, 2, 0]


def test_a_pipe_has_no_length_and_goes_forward_only():
    clip = yk.open(Trickle(numbered(10)), size=(4, 2))
    assert clip
    assert not clip.seekable
    for measure in (len, lambda clip: clip[-1], lambda clip: clip[-2:]):
        with pytest.raises(TypeError, match="pipe") as caught:
            measure(clip)
        assert isinstance(caught.value, yk.Error)
    assert numbers([clip[0], clip[0], next(iter(clip)), next(iter(clip))]) == [0, 0, 0, 1]
    assert numbers(clip[3:8:2]) == [3, 5, 7]
    with pytest.raises(IndexError, match="gone by"):
        clip[2]
    assert numbers(list(clip)) == [8, 9]
    with pytest.raises(IndexError, match="has 10 frames"):
        clip[10]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="there are no named pipes here")
def test_closing_ends_a_read_that_waits_on_a_pipe(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    with open(tmp_path / "fifo", "r+b", buffering=0) as writer:
        writer.write(y4m(1))
        clip = yk.open(tmp_path / "fifo")
        assert numbers([clip[0]]) == [0]  # without waiting for a byte more
        threading.Timer(0.1, clip.close).start()
        with pytest.raises(yk.SourceError, match="closed"):
            clip[1]


def test_the_batch_example(tmp_path):
    source = write(tmp_path / "a.y4m", y4m(53, "W16 H9 Cmono", 144))
    example = needs.ROOT / "examples" / "batch_thumbnails.py"
    subprocess.run([sys.executable, example, source, tmp_path / "out"], check=True)
    thumbnails = sorted((tmp_path / "out").iterdir())
    assert [np.asarray(Image.open(path))[45, 80, 0] for path in thumbnails] == list(range(53))
