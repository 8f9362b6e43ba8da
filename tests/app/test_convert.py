import shlex
import subprocess
from pathlib import Path

import numpy as np
import pytest

import yuvkit as yk
from support import needs, pictures
from support.commands import YUVKIT
from support.videos import ffmpeg, noise, numbers, pattern, write, y4m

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
    source = write(Path("in_4x2.rgb"), noise(24))
    assert "says YUV, but the frames are rgb24 4x2" in yuvkit("convert", source, "-o", "out_4x2.yuv").error
    assert "--size 4x2 --format rgb24" in yuvkit("convert", source, "-o", "out_8x8.yuv", "--to", "rgb24").err
    assert Path("out_8x8.yuv").read_bytes() == noise(24)


def test_a_range_from_a_pipe_to_a_pipe():
    command = [*YUVKIT, "convert", "-", "--frames", "1:6:2", "-o", "-"]
    clip = yk.open(subprocess.check_output(command, input=y4m(9)))
    assert (numbers(clip), clip.fps) == ([1, 3, 5], 12.5)


def test_compressed_video_is_decoded_but_may_not_change_size(yuvkit):
    needs.module("av")
    parts = [ffmpeg(*pattern(2, size), "-f", "h264", "-") for size in ("64x48", "32x64")]
    source = write(Path("in.h264"), b"".join(parts))
    assert "64x48 to yuv420p 32x64" in yuvkit("convert", source, "-o", "out.yuv").error
    assert not Path("out.yuv").exists()
    assert yuvkit("convert", source, "-o", "out.yuv", "--frames", ":2").status == 0
    assert np.array_equal(Path("out.yuv").read_bytes(), ffmpeg("-i", "-", *RAW[:2], "-", stdin=parts[0]))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-o out.yuv --to yuv444p", "without loss"),
        ("-o out.p010", "without loss"),
        ("-o out.y4m --to nv12", "only as yuv420p"),
        ("-o out.y4m --format rgb24", "Y4M cannot hold"),
        ("-o out.mp4", "does not compress"),
        ("-o out.yuv.gz", "does not compress"),
        ("-o out_8x2.yuv", "says 8x2"),
        ("-o out_4x2.yuv --rotate 90", "frames are yuv420p 2x4"),
        ("-o new/out_720p_%d.y4m", "insist with --to y4m"),
        ("-o out_yuv444p.y4m", "says yuv444p"),
        ("-o out.yuv --crop 2x2+1+0", "multiples of 2"),
        ("-o out.yuv --crop 3x2 --mirror", "multiples of 2"),
        ("-o out.yuv --format yuyv --rotate 90", "--rotate 0"),
        ("-o ./in_4x2.yuv", "is the input"),
    ],
)
def test_refusals_lose_nothing(yuvkit, flags, message):
    source = write(Path("in_4x2.yuv"), noise(48))
    assert message in yuvkit("convert", source, *flags.split()).error
    assert [(path, path.read_bytes()) for path in Path().iterdir()] == [(source, noise(48))]
