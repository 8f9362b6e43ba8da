"""Stills that libavif's and libheif's own programs write, against the samples that they were given."""

import subprocess

import numpy as np
import pytest
from PIL import Image, ImageOps

import yuvkit as yk
from support import needs
from support.videos import Trickle, ffmpeg, packed, pattern, write


@pytest.fixture(autouse=True)
def av():
    return needs.module("av")


def avifenc(source, *options):
    output = source.with_suffix(".avif")
    command = [needs.program("avifenc"), "-s", "10", *options, source, output]
    subprocess.run(command, check=True, capture_output=True)
    return output


@pytest.fixture
def photo(tmp_path):
    pixels = np.random.default_rng(0).integers(1, 256, (128, 192, 4), np.uint8)
    Image.fromarray(pixels).save(tmp_path / "photo.png")
    return tmp_path / "photo.png"


@pytest.mark.parametrize("format", ["yuv420p", "yuv444p10le"])
def test_tiles_are_joined_sample_for_sample(tmp_path, format):
    ffmpeg(*pattern(1, "192x128"), "-pix_fmt", format, "-strict", -1, source := tmp_path / "a.y4m")
    path = avifenc(source, "--grid", "3x2", "--min", "0", "--max", "0", "--cicp", "9/16/9")
    (frame,) = yk.open(path)
    assert (frame.format.name, packed(frame)) == (format, ffmpeg("-i", source, "-f", "rawvideo", "-"))
    assert (frame.matrix, frame.range, frame.transfer, frame.primaries) == (
        "bt2020",
        "limited",
        "pq",
        "bt2020",
    )
    with pytest.raises(yk.SourceError):  # and never one tile
        yk.open(Trickle(path.read_bytes(), 9999))


@pytest.mark.parametrize(
    "options", ["", "--irot 1", "--imir 0", "--irot 3 --imir 1 --grid 3x2", "--irot 1 --imir 0"]
)
def test_alpha_and_orientation_are_as_libavif_shows_them(photo, options):
    needs.module("PIL.AvifImagePlugin")
    path = avifenc(photo, "--lossless", *options.split())
    assert np.array_equal(
        yk.to_rgb(yk.open(path)[0], order="rgba"), ImageOps.exif_transpose(Image.open(path))
    )


def test_a_clean_aperture_is_a_crop(photo):
    assert yk.open(avifenc(photo, "--crop", "10,20,64,32"))[0].crop == (10, 20, 64, 32)


def test_heic_gives_its_main_image_with_alpha(photo):
    path = photo.with_suffix(".heic")
    subprocess.run(
        [needs.program("heif-enc"), "-L", "-t", "64", photo, "-o", path], check=True, capture_output=True
    )
    (frame,) = yk.open(path)
    assert (frame.size, frame.siting) == ((192, 128), "left")
    assert np.array_equal(frame.component("a"), np.asarray(Image.open(photo))[..., 3])


def test_a_damaged_list_of_images_is_a_typed_error(photo):
    data, refused = avifenc(photo, "--grid", "2x2").read_bytes(), 0
    for at in range(data.index(b"meta"), data.index(b"mdat"), 3):
        try:
            yk.open(write(photo.with_name("b.avif"), data[:at] + b"\xfe" + data[at + 1 :]))[0]
        except yk.Error:
            refused += 1
    assert refused > 20


@pytest.mark.parametrize(
    ("cicp", "nits", "peak"), [("9/16/9", 703, 703), ("9/16/9", 0, None), ("9/18/9", 703, None)]
)
def test_pq_takes_its_peak_from_the_content_light_level(photo, cicp, nits, peak):
    data = avifenc(photo, "--grid", "2x2", "--cicp", cicp).read_bytes()
    # This avifenc writes no `clli`, so one takes the place of `pixi`, which nobody needs.
    data = data.replace(b"pixi\0\0", b"clli" + nits.to_bytes(2), 1)
    assert yk.open(data)[0].peak == peak


def test_a_still_needs_no_particular_brand(photo):
    data = avifenc(photo, "--grid", "2x2").read_bytes()
    (frame,), (unbranded,) = (yk.open(each) for each in (data, data.replace(b"mif1", b"miaf", 1)))
    assert (unbranded.size, packed(unbranded)) == ((192, 128), packed(frame))


@pytest.mark.parametrize(("brand", "tracks"), [(b"mif1", b""), (b"miaf", b""), (b"mif1", b"\0\0\0\x08moov")])
def test_a_tile_with_no_size_is_refused_before_ffmpeg_loops_on_it(photo, brand, tracks):
    data = bytearray(avifenc(photo, "--grid", "2x2").read_bytes().replace(b"mif1", brand, 1) + tracks)
    first = data.index(b"ipma") + 12  # each entry is an item's number, a count and so many bytes
    for _ in range(2):
        first += 3 + data[first + 2]
        data[first] = 0x7F
    with pytest.raises(yk.Error, match=r"list of images .* is damaged"):
        yk.open(write(photo.with_name("b.avif"), data))
