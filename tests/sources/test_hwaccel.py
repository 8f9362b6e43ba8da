import subprocess

import numpy as np
import pytest

import yuvkit as yk
from support import needs


@pytest.fixture(autouse=True)
def av():
    return needs.module("av")


def encoded(folder, codec):
    path = folder / f"{codec}.mkv"
    source = ["-f", "lavfi", "-i", "testsrc2=s=256x144", "-frames:v", "5", "-pix_fmt", "yuv420p"]
    subprocess.run([needs.program("ffmpeg"), "-v", "error", *source, "-c:v", codec, path], check=True)
    return path


def starts(av, name):
    try:
        return av.CodecContext.create("h264", "r", hwaccel=av.codec.hwaccel.HWAccel(name)).is_hwaccel
    except (av.FFmpegError, ValueError):
        return False


@pytest.mark.parametrize("name", ["cuda", "vaapi", "videotoolbox", "d3d11va", "qsv"])
def test_a_device_gives_the_same_pictures_or_is_refused_at_once(av, tmp_path, name):
    path = encoded(tmp_path, "libx264")
    if not starts(av, name):
        for source, options in [(path, {}), ("lavfi:testsrc2", {"reconnect": True})]:
            with pytest.raises(yk.SourceError, match=f"{name}.*leave hwaccel= out"):
                yk.open(source, hwaccel=name, **options)
        return
    with yk.open(path) as expected, yk.open(path, hwaccel=name) as clip:
        for ours, theirs in zip(clip, expected, strict=True):
            assert all(np.array_equal(ours.component(each), theirs.component(each)) for each in "yuv")


@pytest.mark.parametrize("name", ["nvidia", "none", "", True])
def test_an_unknown_name_lists_the_known(tmp_path, name):
    with pytest.raises(yk.Error, match=r"unknown hwaccel.*cuda"):
        yk.open(tmp_path / "absent.mp4", hwaccel=name)


def test_a_codec_that_no_device_decodes_is_refused(tmp_path, monkeypatch):
    from yuvkit.sources.compressed import hardware

    monkeypatch.setattr(hardware, "_working", str)  # whether or not there is such a device
    with pytest.raises(yk.SourceError, match=r"ffvhuff.*cuda.*leave hwaccel= out"):
        yk.open(encoded(tmp_path, "ffvhuff"), hwaccel="cuda")
