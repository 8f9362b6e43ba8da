"""Dumps that gzip, xz, zstd and bzip2 have compressed, and arrays that NumPy has saved."""

import io
import pickle
import shutil
import subprocess

import numpy as np
import pytest

import yuvkit as yk
from support import dumps, needs
from support.videos import Trickle, noise, numbered, numbers, packed, write, y4m

pytestmark = pytest.mark.filterwarnings("error::yuvkit.Notice")

PROGRAMS = {"gz": "gzip", "xz": "xz", "zst": "zstd", "bz2": "bzip2"}


def compressed(data, extension="gz"):
    return subprocess.run(
        [needs.program(PROGRAMS[extension])], input=data, capture_output=True, check=True
    ).stdout


def saved(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


@pytest.mark.parametrize("extension", PROGRAMS)
def test_a_compressed_dump_opens_as_what_it_holds(tmp_path, extension):
    data = numbered(9)
    joined = compressed(data[:40], extension) + compressed(data[40:], extension)
    clip = yk.open(write(tmp_path / f"a_4x2.nv21.{extension.upper()}", joined))
    assert (numbers(clip[::-4]), clip.format.name, clip.name[-2:].isupper()) == ([8, 4, 0], "nv21", True)
    assert numbers(pickle.loads(pickle.dumps(clip[7:]))) == [7, 8]
    for source in (write(tmp_path / "dump", data := compressed(y4m(5), extension)), data, Trickle(data)):
        assert numbers(yk.open(source)) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("extension", PROGRAMS)
def test_one_that_is_cut_off_or_damaged_says_so(tmp_path, extension):
    raw = noise(40 * 65536)
    data = compressed(raw, extension)
    with pytest.warns(yk.Notice) as caught:
        frames = list(yk.open(write(tmp_path / f"a_256x256.y.{extension}", data[:-99999])))
    assert "is cut off" in str(caught[-1].message)
    assert len(frames) > 20
    assert raw.startswith(b"".join(map(packed, frames)))
    with pytest.raises(yk.SourceError, match="cut off"):
        list(yk.open(Trickle(data[:-99999], 1 << 20), size=(256, 256), format="gray"))
    with pytest.raises(yk.SourceError, match="damaged"):
        yk.open(data[:9999] + b"wrong" + data[10004:], size=(256, 256), format="gray")


def test_a_name_that_only_claims_compression_and_an_archive(tmp_path):
    assert numbers(yk.open(write(tmp_path / "a_4x2.yuv.gz", numbered(2)))) == [0, 1]
    write(tmp_path / "in" / "a.yuv", numbered(2))
    for kind in ("gztar", "zip"):
        with pytest.raises(yk.SourceError, match="unpack it"):
            yk.open(shutil.make_archive(tmp_path / "a_4x2", kind, tmp_path / "in"))


def test_decompressing_stops_short_of_filling_the_disk(monkeypatch):
    usage = shutil.disk_usage(".")._replace(free=3 << 20)
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: usage)
    with pytest.raises(yk.SourceError, match=r"fill the disk.*TMPDIR"):
        yk.open(compressed(bytes(9 << 20)), size=(4, 2))


def test_a_compressed_dump_is_guessed(tmp_path):
    path = write(tmp_path / "dump.gz", compressed(dumps.frame_bytes(dumps.scene((320, 180)), "nv12")))
    assert yk.guess(path)[0].options["size"] == yk.open(path, guess=True).size == (320, 180)


def codes(*shape, dtype="u1"):
    return np.random.default_rng(0).integers(0, np.iinfo(dtype).max, shape).astype(dtype)


@pytest.mark.parametrize(
    ("array", "options", "format", "first"),
    [
        (codes(6, 8), {}, "gray", lambda array: [array]),
        (codes(6, 8, 1), {}, "gray", lambda array: [array[..., 0]]),
        (codes(6, 8, dtype=">u2"), {}, "gray16be", lambda array: [array]),
        (codes(8, 6).T, {}, "gray", lambda array: [array]),
        (codes(3, 6, 8, dtype="<u2"), {}, "gray16le", lambda array: array),
        (codes(6, 8, 3), {}, "rgb24", lambda array: [array[..., 0]]),
        (codes(6, 8, 3), {"format": "bgr24"}, "bgr24", lambda array: [array[..., 2]]),
        (np.asfortranarray(codes(6, 8, 3)), {}, "gbrp", lambda array: [array[..., 0]]),
        (codes(5, 6, 8, 4), {}, "rgba", lambda array: array[..., 0]),
        (codes(3, 6, 8), {"format": "rgb24"}, "gbrp", lambda array: array[:1]),
        (codes(5, 3, 6, 8), {"format": "rgb24"}, "gbrp", lambda array: array[:, 0]),
        (codes(9, 8), {"format": "nv12"}, "nv12", lambda array: [array[:6]]),
        (codes(2, 9, 8), {"format": "i420"}, "yuv420p", lambda array: array[:, :6]),
        (codes(2, 9, 8), {"size": (8, 6)}, "yuv420p", lambda array: array[:, :6]),
        (codes(2, 72), {"size": (8, 6)}, "yuv420p", lambda array: array[:, :48].reshape(2, 6, 8)),
        (codes(72), {"size": (8, 6), "format": "nv21"}, "nv21", lambda array: [array[:48].reshape(6, 8)]),
    ],
)
def test_an_array_is_read_by_its_header(tmp_path, array, options, format, first):
    path = write(tmp_path / "a.npy", saved(array))
    again = pickle.loads(pickle.dumps(yk.open(path, **options)))
    for clip in (
        again,
        yk.open(Trickle(saved(array), 50), **options),
        yk.open(compressed(saved(array)), **options),
    ):
        assert (clip.size, clip.format.name) == ((8, 6), format)
        assert np.array_equal(
            [frame.component(frame.format.components[0].name) for frame in clip], first(array)
        )


def test_the_order_of_channels_is_assumed_unless_the_name_has_it(tmp_path):
    data = saved(codes(6, 8, 3))
    assert "format" in yk.open(data).assumed
    assert yk.guess(data)[0].options == {"format": "rgb24", "size": (8, 6)}
    with pytest.warns(yk.Notice, match="Ignored size=.*8x6"):
        assert yk.open(write(tmp_path / "a_1080p_bgr.npy", data)).format.name == "bgr24"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (saved(np.zeros((6, 8), "i8")), "int64.*uint8"),
        (saved(np.array([[None]])), "object"),
        (saved(np.zeros((6, 8, 2), "u1")), "channel order"),
        (saved(np.zeros((0, 8), "u1")), "shape"),
        (saved(np.zeros((5, 6, 8), "u1", "F")), "Fortran"),
        (saved(np.zeros(72, "u1")), "pass size="),
        (saved(np.zeros((6, 8), "u1"))[:-1], "shorter than one frame"),
        (saved(np.zeros((6, 8), "u1")).replace(b"(6, 8), }      ", b"(99999, 99999)}"), "past the limit"),
        (saved(np.zeros((6, 8), "u1")).replace(b"{", b"("), "damaged"),
        (saved(np.zeros((6, 8), "u1")).replace(b"(6, 8), }   ", b"(True, 8), }"), "damaged"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff{", "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_array_that_is_no_picture_is_a_typed_error(data, message):
    with pytest.raises(yk.Error, match=message):
        yk.open(data)


@pytest.mark.parametrize(("shape", "word"), [((2, 6, 8), "i2"), ((2, 6, 8), "f8"), ((2, 6, 8, 3), ">f4")])
def test_npy_of_floats_and_signed_integers(shape, word):
    array = np.random.default_rng(0).uniform(-99, 99, shape).astype(word)
    clip = yk.open(saved(array))
    for each in (clip, yk.open(saved(array), **clip.options)):
        name, expected = ("b", array[1, ..., 2]) if array.ndim == 4 else ("y", array[1])
        assert np.array_equal(each[1].component(name), expected)


@pytest.mark.parametrize(
    ("name", "shape", "word", "format", "size"),
    [
        ("depth_16bit", (48, 64), "<u2", "gray16le", (64, 48)),
        ("ir_64x48_10bit", (48, 64), "<u2", "gray10le", (64, 48)),
        ("clip_64x48_10bit", (72, 64), "<u2", "yuv420p10le", (64, 48)),
        ("photo_12bit", (48, 64, 3), "<u2", "rgb12le", (64, 48)),
        ("thermal_gray", (48, 64), "<u2", "gray16le", (64, 48)),
        ("photo_bgr", (48, 64, 3), "<u2", "bgr48le", (64, 48)),
        ("rgb_depth", (48, 66), "u1", "gray", (66, 48)),
        ("luma_64x48_nv12", (48, 64), "u1", "gray", (64, 48)),
        ("frame_nv12", (72, 64), "u1", "nv12", (64, 48)),
    ],
)
def test_an_array_outweighs_its_name(tmp_path, name, shape, word, format, size):
    clip = yk.open(write(tmp_path / f"{name}.npy", saved(np.zeros(shape, word))))
    assert (clip.format.name, clip.size) == (format, size)
