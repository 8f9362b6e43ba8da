import shlex
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import yuvkit as yk
from support import needs, pictures
from support.commands import YUVKIT
from support.videos import digests_by_ffmpeg, ffmpeg, noise, numbers, pattern, write, y4m
from yuvkit.picture.format_names import find_format
from yuvkit.picture.layout import buffer_layout

RAW = ("-f", "rawvideo", "-s", "16x12", "-pix_fmt")


@pytest.mark.parametrize(
    ("format", "output", "result"),
    [
        ("nv21", "out.y4m", "yuv420p"),
        ("p010le", "out.y4m", "yuv420p10le"),
        ("uyvy422", "out.y4m", "yuv422p"),
        ("gray16be", "out.y4m", "gray16le"),
        ("yuv420p", "out.nv12", "nv12"),
        ("nv12", "out.yuv", "nv12"),
        ("rgb24", "out.raw --to bgr24", "bgr24"),
    ],
)
def test_padded_frames_come_back_as_ffmpeg_packs_them(yuvkit, format, output, result):
    originals = [pictures.noise(format, (16, 12), seed) for seed in range(2)]
    padded, tight = ([p for each in originals for p in pictures.pack(each, n)] for n in (6, 0))
    write(Path("dump"), b"".join(map(bytes, padded)))
    strides = ",".join(str(plane.shape[1]) for plane in padded[: len(padded) // 2])
    flags = f"--size 16x12 --format {format} --stride {strides} -o {output}"
    assert yuvkit("convert", "dump", *flags.split()).status == 0
    written = Path(output.split()[0])
    got = ffmpeg("-i", written, "-f", "rawvideo", "-") if written.suffix == ".y4m" else written.read_bytes()
    packed = b"".join(map(bytes, tight))
    assert got == ffmpeg(*RAW, format, "-i", "-", "-sws_dither", "none", *RAW, result, "-", stdin=packed)


@pytest.mark.parametrize(
    ("flags", "filters"),
    [
        ("--flip --crop 8x6+2+4", "vflip,crop=8:6:2:4"),
        ("--rotate 90", "transpose=clock"),
        ("--crop 10x4+6+0 --rotate 270 --mirror", "crop=10:4:6:0,transpose=cclock,hflip"),
    ],
)
def test_geometry_is_applied_as_ffmpeg_applies_it(yuvkit, flags, filters):
    source = write(Path("in_16x12.yuv"), noise(288))
    assert yuvkit("convert", source, "-o", "out.yuv", *flags.split()).status == 0
    assert Path("out.yuv").read_bytes() == ffmpeg(
        *RAW, "yuv420p", "-i", source, "-vf", filters, *RAW[:2], "-"
    )


@pytest.mark.parametrize("format", ["v210", "mm21"])
def test_packed_and_tiled_samples_are_moved_and_not_changed(yuvkit, format):
    flags = ["--size", "48x4", "--format", format]
    source = write(Path("in.bin"), noise(buffer_layout(find_format(format), (48, 4)).stored))
    assert "lossy" not in yuvkit("convert", source, *flags, "--mirror", "-o", "out.bin").err
    before, after = (yk.open(path, size=(48, 4), format=format)[0] for path in (source, "out.bin"))
    assert all(np.array_equal(after.component(name), before.component(name)[:, ::-1]) for name in "yuv")


def test_y4m_keeps_its_tags(yuvkit):
    header = "W4 H2 F30000:1001 It A128:117 C420paldv XCOLORRANGE=FULL"
    assert yuvkit("convert", write(Path("in.y4m"), y4m(3, header)), "-o", "out.y4m").status == 0
    assert Path("out.y4m").read_bytes() == y4m(3, header)


@pytest.mark.parametrize(
    "output", ["out.y4m", "my out.bin", "out_8x2_s16_24fps_bt601.bin", "8x2_rows4_limitedrange/%d.bin"]
)
def test_the_printed_command_gives_what_the_output_cannot_hold(yuvkit, output):
    source = write(Path("in_1280x2_50fps_yuvj420p.yuv"), noise(3840))
    done = yuvkit("convert", source, "--crop", "8x2", "--pixel-aspect", "4:3", "-o", output)
    facts = yuvkit("info", "--json", *shlex.split(done.err.split("yuvkit play ")[-1])).json
    assert (facts["matrix"], facts["range"], facts["siting"]) == ("bt709", "full", "center")
    assert (facts["size"], facts["fps"], facts["pixel_aspect"]) == ([8, 2], 50, [4, 3])


@pytest.mark.parametrize("output", ["new/f_4x2_%03d.yuv", "f%010d.y4m"])
def test_a_number_in_the_name_gives_each_frame_a_file(yuvkit, output):
    assert yuvkit("convert", write(Path("in.y4m"), y4m(5)), "--frames", "2:", "-o", output).status == 0
    assert [numbers(yk.open(output % index)) for index in (2, 3, 4)] == [[2], [3], [4]]
    assert "is the input" in yuvkit("convert", output, "--frames", "2:", "-o", output).error


def test_rgb_goes_to_a_name_that_says_yuv_only_by_insisting(yuvkit):
    source = write(Path("in_4x2.rgb"), b"\xff\0\0" * 8)
    assert "chroma is subsampled" in yuvkit("convert", source, "-o", "out_4x2.yuv").err
    assert Path("out_4x2.yuv").read_bytes() == bytes([81] * 8 + [90, 90, 240, 240])
    assert "--size 4x2 --format rgb24" in yuvkit("convert", source, "-o", "out_8x8.yuv", "--to", "rgb24").err
    assert Path("out_8x8.yuv").read_bytes() == source.read_bytes()


def test_a_png_becomes_test_input_for_an_encoder(yuvkit):
    Image.new("RGB", (6, 6), "red").save("in.png")
    flags = ["--scale", "4x2", "--fit", "contain", "--to-matrix", "bt709", "--background", "white"]
    done = yuvkit("convert", "in.png", "-o", "out.p010", *flags)
    assert "--size 4x2 --format p010le --matrix bt709" in done.err
    words = np.fromfile("out.p010", "<u2") >> 6
    assert words.tolist() == [940, 250, 250, 940] * 2 + [409, 960] * 2


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("-o out.nv21", None),
        ("-o out.p010", None),
        ("-o out.y4m --to yuv444p", None),
        ("-o out.y4m --mirror", None),
        ("-o out.gray", "colour is dropped"),
        ("-o out.y4m --scale 8x8", "4x2 is scaled to 8x8"),
        ("-o out.y4m --to-range full", "rounded to another matrix or range"),
        ("-o out.y4m --to-siting center", "chroma is resampled"),
        ("-o out.y4m --crop 2x2+1+0", "chroma is resampled"),
        ("-o out.y4m --format yuyv --rotate 90", "chroma is subsampled"),
        ("-o out.rgb", "colours outside RGB are clipped"),
        ("-o out.nv12 --format p010 --transfer pq", "tone mapped to SDR BT.709; 10 bits are reduced to 8"),
        ("-o out.nv12 --format yuva444p --size 2x2", "alpha is blended"),
    ],
)
def test_it_says_what_is_lost(yuvkit, flags, said):
    done = yuvkit("convert", write(Path("in_4x2.yuv"), noise(48)), *flags.split())
    assert done.status == 0
    assert said in done.err if said else "lossy" not in done.err


def test_colour_flags_and_deinterlacing_apply(yuvkit):
    source = write(Path("in.y4m"), y4m(3, "W4 H4 F25:1 It Cmono XCOLORRANGE=FULL", 16))
    done = yuvkit("convert", source, "-o", "out.y4m", "--deinterlace", "field", "--levels", "0:5")
    assert "levels or colours are adjusted" in done.err
    clip = yk.open("out.y4m")
    assert (len(clip), clip.fps, clip[0].field_order) == (6, 50, "progressive")
    assert numbers(clip)[::2] == [0, 51, 102]


@pytest.mark.parametrize("output", ["out.y4m", "out_4x2.yuv"])
def test_a_colour_map_makes_a_colour_file_of_gray(yuvkit, output):
    source = write(Path("in_4x2.gray"), bytes(8))
    assert yuvkit("convert", source, "-o", output, "--colormap", "viridis").status == 0
    assert np.abs(yk.to_rgb(yk.open(output)[0]).astype(int) - (68, 1, 84)).max() <= 2


def test_containers_get_the_frames_times_and_tags(yuvkit):
    needs.module("av")
    uneven = ("-vf", "setpts=N*N/25/TB", "-fps_mode", "passthrough", "-colorspace", "bt709")
    ffmpeg(*pattern(5), *uneven, "-c:v", "ffv1", "in.mkv")
    assert "lossy" not in yuvkit("convert", "in.mkv", "-o", "out.mkv", "--codec", "ffv1").err
    assert digests_by_ffmpeg("out.mkv") == digests_by_ffmpeg("in.mkv")
    assert (
        "libx264 compresses it" in yuvkit("convert", "in.mkv", "-o", "out.mp4", "--codec-option", "crf=9").err
    )
    facts = [(round(frame.time * 25), frame.matrix) for frame in yk.open("out.mp4")]
    assert facts == [(n * n, "bt709") for n in range(5)]
    assert "pass --scale 32x24" in yuvkit("convert", "in.mkv", "-o", "out.mp4", "--scale", "33x25").error
    assert len(yk.open("out.mp4")) == 5


def test_a_range_from_a_pipe_to_a_pipe():
    command = [*YUVKIT, "convert", "-", "--frames", "1:6:2", "-o", "-"]
    clip = yk.open(subprocess.check_output(command, input=y4m(9)))
    assert (numbers(clip), clip.fps) == ([1, 3, 5], 12.5)


def test_compressed_video_is_decoded_and_keeps_its_first_size(yuvkit):
    needs.module("av")
    parts = [ffmpeg(*pattern(2, size), "-f", "h264", "-") for size in ("64x48", "32x64")]
    source = write(Path("in.h264"), b"".join(parts))
    assert "32x64 is scaled to 64x48" in yuvkit("convert", source, "-o", "out.yuv").err
    assert Path("out.yuv").stat().st_size == 4 * 64 * 72
    assert yuvkit("convert", source, "-o", "out.yuv", "--frames", ":2").status == 0
    assert np.array_equal(Path("out.yuv").read_bytes(), ffmpeg("-i", "-", *RAW[:2], "-", stdin=parts[0]))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-o out.y4m --to nv12", "only as yuv420p"),
        ("-o out.y4m --to rgb24", "Y4M cannot hold"),
        ("-o out.png", "yuvkit render"),
        ("-o out.yuv.gz", "end it in .mp4"),
        ("-o out.y4m --codec ffv1", "takes no codec"),
        ("-o out.y4m --to-matrix bt123", "unknown matrix"),
        ("-o out_8x2.yuv", "says 8x2"),
        ("-o out_4x2.yuv --rotate 90", "frames are yuv420p 2x4"),
        ("-o new/out_720p_%d.y4m", "insist with --to y4m"),
        ("-o ./in_4x2.yuv", "is the input"),
    ],
)
def test_refusals_lose_nothing(yuvkit, flags, message):
    source = write(Path("in_4x2.yuv"), noise(48))
    assert message in yuvkit("convert", source, *flags.split()).error
    assert [(path, path.read_bytes()) for path in Path().iterdir()] == [(source, noise(48))]
