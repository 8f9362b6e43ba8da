"""Compressed files, against the frames that FFmpeg's own program decodes from them."""

import gc
import io
import os
import pickle
import struct
import sys
import threading
from fractions import Fraction

import numpy as np
import pytest

import yuvkit as yk
from support import needs
from support.bitstreams import field_pictures
from support.processes import run_python
from support.screen import wait_for
from support.videos import (
    Trickle,
    assert_exact,
    digest,
    digests_by_ffmpeg,
    digests_by_pyav,
    ffmpeg,
    packed,
    pattern,
    write,
)
from yuvkit.sources.compressed.decoder import Decoder

pytestmark = pytest.mark.filterwarnings("error::yuvkit.Notice")

SOURCE = ("-f", "lavfi", "-i", "testsrc2=s=160x96:r=25:d=4")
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


@pytest.fixture
def decodes(monkeypatch):
    """The packets that have been given to any decoder."""
    packets, pictures = [], Decoder._pictures
    monkeypatch.setattr(Decoder, "_pictures", lambda *call: packets.append(call[1]) or pictures(*call))
    return packets


@pytest.mark.parametrize("name", FILES)
def test_every_frame_is_exact_in_any_order(tmp_path, name):
    ffmpeg(*pattern(rate=30), *FILES[name], tmp_path / name)
    frames = assert_exact(tmp_path / name)
    assert [frame.time for frame in frames] == pytest.approx([n / 30 for n in range(30)], abs=0.001)
    assert yk.open(tmp_path / name).fps == pytest.approx(30)


def test_packed_b_frames_in_avi(tmp_path):
    ffmpeg(*SOURCE, "-c:v", "libxvid", "-bf", 2, "-g", 12, path := tmp_path / "a.avi")
    frames = assert_exact(path)
    assert [frame.time for frame in frames] == pytest.approx([n / 25 for n in range(98)])
    assert list(map(digest, yk.open(Trickle(path.read_bytes(), 9999)))) == list(map(digest, frames))


def test_hidden_frames_are_not_counted(av, tmp_path):
    options = ("-c:v", "libvpx", "-auto-alt-ref", 1, "-lag-in-frames", 16, "-b:v", "100k")
    for number in (1, 2):
        ffmpeg(
            *SOURCE, *options, "-pass", number, "-passlogfile", tmp_path / "log", path := tmp_path / "a.webm"
        )
    with av.open(path) as container:
        assert sum(bool(packet.size) for packet in container.demux()) > len(assert_exact(path)) == 100


def test_a_stream_that_begins_to_reorder_its_frames(tmp_path):
    parts = [ffmpeg(*pattern(75), "-c:v", "libx264", "-bf", count, "-f", "h264", "-") for count in (0, 3)]
    assert len(assert_exact(write(tmp_path / "a.h264", b"".join(parts)))) == 150


def test_recovery_points_serve_only_where_they_give_the_same_pixels(tmp_path, decodes):
    options = "intra-refresh=1:keyint=20:bframes=0"
    ffmpeg(*pattern(400, "160x96"), "-c:v", "libx264", "-x264-params", options, path := tmp_path / "a.mp4")
    expected = list(map(digest, assert_exact(path)))
    with yk.open(path) as clip:
        len(clip)
        decodes.clear()
        assert digest(clip[370]) == expected[370]
        assert len(decodes) < 200


def test_an_open_gop_stream_joined_to_a_larger_one(tmp_path):
    sizes = ("160x96", "320x180")
    data = b"".join(ffmpeg(*pattern(100, size), *OPEN_H264, "-f", "mpegts", "-") for size in sizes)
    clip = yk.open(path := write(tmp_path / "a.ts", data))
    assert [clip[105].size, clip[40].size] == [(320, 180), (160, 96)]
    assert_exact(path, most_jumps=20)


def test_parameter_sets_that_are_not_repeated(tmp_path):
    """The second half needs a picture parameter set that only its first key frame has."""
    options = ("-c:v", "libx264", "-g", 5, "-bf", 0, "-f", "h264", "-")
    first, second = (ffmpeg(*pattern(), "-qp", quality, *options) for quality in (20, 35))
    units = second.split(b"\0\0\1")
    sparse = [unit for at, unit in enumerate(units) if at < 3 or unit[0] & 31 not in (7, 8)]
    ffmpeg("-i", write(tmp_path / "a.h264", first + b"\0\0\1".join(sparse)), "-c", "copy", tmp_path / "a.mp4")
    for name in ("a.h264", "a.mp4"):
        assert len(assert_exact(tmp_path / name)) == 60


@pytest.mark.parametrize("name", ["a.h264", "a.mkv", "a.mp4"])
def test_two_field_pictures_are_one_frame(tmp_path, name, decodes):
    write(tmp_path / "a.h264", field_pictures(40))
    if name != "a.h264":
        ffmpeg("-i", tmp_path / "a.h264", "-c", "copy", "-bsf:v", "setts=ts=N/50/TB", tmp_path / name)
    assert (len(yk.open(tmp_path / name)), len(decodes) < 40) == (40, True)
    frames = assert_exact(tmp_path / name)
    assert [frame.planes[0][:2, 0].tolist() for frame in frames] == [
        [16 + 4 * n, 18 + 4 * n] for n in range(40)
    ]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", H264),
        ("a.mkv", OPEN_H264),
        ("b.mp4", HEVC),
        ("a.webm", FILES["vp9.webm"]),
        ("c.mp4", ("-c:v", "mpeg4")),
    ],
)
def test_an_ordinary_file_is_counted_and_jumped_in_without_decoding_it_all(tmp_path, name, options, decodes):
    ffmpeg(*pattern(300), *options, tmp_path / name)
    with yk.open(tmp_path / name) as clip:
        assert (len(clip), clip.duration, clip[150].time, clip.at(10).time) == (300, 12, 6, 10)
    assert len(decodes) < 130


@pytest.mark.parametrize(
    ("name", "options"),
    [("a.h264", H264), ("a.avi", ("-c:v", "libxvid", "-bf", 2)), ("a.mpg", ("-bf", 2)), ("a.gif", ())],
)
def test_jumps_forward_never_start_over(tmp_path, name, options, monkeypatch):
    ffmpeg("-f", "lavfi", "-i", "testsrc2=s=32x32:d=80", *options, tmp_path / name)
    read, packets = [], Decoder.packets
    monkeypatch.setattr(
        Decoder, "packets", lambda self: (read.append(1) or packet for packet in packets(self))
    )
    with yk.open(tmp_path / name) as clip:
        assert [frame.time for frame in clip[::50]] == pytest.approx(list(range(0, 80, 2)))
    assert len(read) < 6 * 2000  # starting over would read them all 20 times


def test_frames_that_an_edit_list_hides_are_not_counted(movie, tmp_path):
    ffmpeg("-ss", 0.2, "-i", movie, "-c", "copy", tmp_path / "cut.mp4")
    assert len(assert_exact(tmp_path / "cut.mp4")) == 25


def test_a_recording_that_starts_between_key_frames_or_restarts_its_clock(tmp_path):
    data = ffmpeg(*pattern(), *H264, "-f", "mpegts", "-")
    assert 8 < len(assert_exact(write(tmp_path / "late.ts", data[188 * 25 :]))) < 30
    times = [frame.time for frame in assert_exact(write(tmp_path / "twice.ts", data * 2))]
    assert times == pytest.approx([n / 25 for n in range(60)])


def test_other_streams_do_not_disturb_the_main_one(tmp_path):
    sound = ("-f", "lavfi", "-i", "sine=d=1")
    parts = [
        ffmpeg(*more, *pattern(200), *H264, "-streamid", "0:256", "-f", "mpegts", "-") for more in ((), sound)
    ]
    assert len(assert_exact(write(tmp_path / "a.ts", b"".join(parts)), most_jumps=9)) == 400
    two = (*pattern(size="32x32", rate=5)[:4], *pattern(), "-map", 0, "-map", 1, "-t", 1, *H264)
    ffmpeg(*two, "-disposition:0", 0, "-disposition:1", "default", tmp_path / "a.mkv")
    clip = yk.open(tmp_path / "a.mkv")
    assert (clip.size, len(clip), clip[20].time) == ((64, 48), 25, 0.8)


def test_a_splice_in_a_broadcast_does_not_stop_the_clock(tmp_path):
    parts = [
        ffmpeg(*pattern(3), *H264, "-output_ts_offset", start, "-f", "mpegts", "-") for start in (0, 900)
    ]
    for source in (write(tmp_path / "spliced.ts", b"".join(parts)), Trickle(b"".join(parts), 999)):
        assert [frame.time for frame in yk.open(source)] == pytest.approx([n / 25 for n in range(6)])


def test_timestamps_that_are_all_zero_give_way_to_an_assumed_rate(tmp_path):
    data = bytearray(ffmpeg(*pattern(), *FILES["vp9.webm"], "-f", "ivf", "-"))
    data[16:28], position = struct.pack("<3I", 1000, 1, 0), 32
    while position < len(data):
        data[position + 4 : position + 12] = bytes(8)
        position += 12 + int.from_bytes(data[position : position + 4], "little")
    for source in (write(tmp_path / "a.ivf", data), Trickle(bytes(data), 9999)):
        clip = yk.open(source)
        assert [frame.time for frame in clip] == pytest.approx([n / 25 for n in range(30)])
        assert "fps" in clip.assumed


def test_duration_and_at_follow_the_timestamps(tmp_path):
    ffmpeg(*pattern(5), "-vf", "setpts=N*N", "-vsync", "passthrough", *H264, path := tmp_path / "uneven.mkv")
    clip = yk.open(path, time=100)
    assert [clip.at(100 + t).time - 100 for t in (0, 0.159, 0.16, 0.65)] == pytest.approx(
        [0, 0.04, 0.16, 0.64]
    )
    assert (clip.duration, clip[1:3].duration) == pytest.approx((0.68, 0.32))
    for seconds in (99.9, 100.7):
        with pytest.raises(IndexError, match=r"runs from 100 s to just before 100\.68 s"):
            clip.at(seconds)
    ffmpeg(*pattern(rate=30), *H264, path := tmp_path / "milliseconds.mkv")
    assert [digest(yk.open(path).at(n / 30)) for n in (1, 2, 29)] == [
        digests_by_ffmpeg(path)[n] for n in (1, 2, 29)
    ]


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


def test_a_clean_aperture_is_a_crop(movie, tmp_path):
    data = bytearray(movie.read_bytes())
    box, at = struct.pack(">I4s8i", 40, b"clap", 60, 1, 32, 1, 0, 1, 2, 1), data.rindex(b"avcC") - 4
    for name in (b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd", b"avc1"):
        parent = data.rindex(name, 0, at) - 4
        struct.pack_into(">I", data, parent, struct.unpack_from(">I", data, parent)[0] + len(box))
    data[at:at] = box
    frame = yk.open(write(tmp_path / "a.mp4", data))[9]
    assert (frame.size, frame.crop, frame.display_size) == ((64, 48), (2, 10, 60, 32), (60, 32))
    assert yk.open(tmp_path / "a.mp4", crop=(0, 0, 8, 8))[0].crop == (0, 0, 8, 8)


def test_matroskas_pixel_crop_is_a_crop_in_a_pipe_too(movie):
    """The two elements take the place of a title of their length."""
    data = ffmpeg(
        "-i", movie, "-c", "copy", "-write_crc32", 0, "-metadata:s:v", "title=12345", "-f", "matroska", "-"
    )
    title, size = b"\x53\x6e\x8512345", b"\xb0\x81\x40\xba\x81\x30"
    at = data.index(size)
    grown = data[: at - 1] + bytes([data[at - 1] + 8]) + b"\x54\xbb\x81\x08\x54\xdd\x81\x04" + data[at:]
    for source in (bytes, lambda data: Trickle(data, 9999)):
        assert yk.open(source(grown.replace(title, b"")))[3].crop == (0, 8, 60, 40)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.m2v", "-c:v mpeg2video -bf 2 -g 3"),
        ("a.ts", "-c:v mpeg2video"),
        ("b.ts", "-c:v libx264"),
        ("a.hevc", "-c:v libx265"),
    ],
)
def test_each_frame_has_its_own_pixel_aspect(tmp_path, name, options):
    parts = []
    for aspect in ("4:3", "16:9"):
        ffmpeg(*pattern(10, "96x72"), "-aspect", aspect, *options.split(), tmp_path / name)
        parts.append((tmp_path / name).read_bytes())
    path = write(tmp_path / name, b"".join(parts))
    frames = assert_exact(path, digests_by_pyav(path))  # FFmpeg 5 drops a frame of MPEG-2 at the change
    assert [frame.display_size[0] for frame in frames] == [96] * 10 + [128] * 10


def test_a_container_that_only_repeats_the_first_pixel_aspect_does_not_fix_it(tmp_path):
    options = (*H264, "-bf", 0, "-f", "h264", "-")
    parts = [ffmpeg(*pattern(30, "96x72"), "-aspect", aspect, *options) for aspect in ("4:3", "16:9")]
    ffmpeg("-i", write(tmp_path / "a.h264", b"".join(parts)), "-c", "copy", path := tmp_path / "a.mp4")
    assert [frame.display_size[0] for frame in assert_exact(path)] == [96] * 30 + [128] * 30


def test_a_containers_pixel_aspect_beats_the_bitstreams(movie, tmp_path):
    ffmpeg("-i", movie, "-c", "copy", "-aspect", "2:1", tmp_path / "a.mkv")
    assert {frame.display_size for frame in yk.open(tmp_path / "a.mkv")} == {(96, 48)}


@pytest.mark.parametrize("encoder", ["libvpx", "libvpx-vp9"])
def test_webm_keeps_its_alpha(tmp_path, encoder):
    alpha = "format=yuva420p,geq=lum='p(X,Y)':a='X*3+N'"
    options = ("-vf", alpha, "-c:v", encoder, "-g", 8, "-auto-alt-ref", 0, "-color_trc", "bt709")
    ffmpeg(*pattern(), *options, path := tmp_path / "a.webm")
    frames = assert_exact(path, digests_by_ffmpeg(path, "-c:v", encoder))
    assert (frames[9].format.name, frames[9].transfer) == ("yuva420p", "bt709")
    assert np.abs(frames[9].component("a")[0] - (np.arange(64) * 3 + 9.0)).max() < 16


def test_the_default_matrix_is_settled_once(tmp_path):
    flat = "color=s={},format=yuv420p,geq=145:54:34"
    parts = [
        ffmpeg("-f", "lavfi", "-i", flat.format(size), "-frames:v", 2, "-f", "h264", "-")
        for size in ("640x360", "1280x720")
    ]
    for source in (write(tmp_path / "a.h264", b"".join(parts)), Trickle(b"".join(parts), 9999)):
        frames = list(yk.open(source))
        assert [(frame.size[1], frame.matrix) for frame in frames[1:3]] == [(360, "bt601"), (720, "bt601")]
        assert len({tuple(yk.to_rgb(frame)[0, 0]) for frame in frames}) == 1


@pytest.mark.parametrize(
    ("options", "siting"),
    [
        ("libx264 -pix_fmt yuvj420p", "left"),
        ("mjpeg -pix_fmt yuvj420p", "center"),
        ("mpeg1video", "center"),
        ("mpeg2video", "left"),
    ],
)
def test_chroma_is_sited_as_the_codec_has_it(tmp_path, options, siting):
    ffmpeg(*pattern(2), "-c:v", *options.split(), tmp_path / "a.avi")
    clip = yk.open(tmp_path / "a.avi")
    assert (clip[1].siting, "siting" in clip.assumed) == (siting, True)
    assert yk.open(tmp_path / "a.avi", siting="top")[1].siting == "top"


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


@pytest.mark.filterwarnings("ignore:Some of .* could not be decoded")
def test_damaged_files_give_typed_errors_or_what_is_left(movie, tmp_path):
    with pytest.raises(yk.SourceError, match="damaged or cut off"):
        yk.open(write(tmp_path / "no_index.mp4", movie.read_bytes()[:2000]))
    ffmpeg("-f", "lavfi", "-i", "sine=d=0.1", tmp_path / "sound.mkv")
    with pytest.raises(yk.SourceError, match="no video"):
        yk.open(tmp_path / "sound.mkv")
    data = ffmpeg("-i", movie, "-c", "copy", "-f", "matroska", "-")
    clip = yk.open(write(tmp_path / "half.mkv", data[: len(data) * 2 // 3]))
    assert 8 < len(clip) == sum(1 for _ in clip) < 30


def damaged(av, path, number, start):
    """With one packet overwritten from a place on."""
    with av.open(path) as container:
        packet = list(container.demux())[number]
    data, count = bytearray(path.read_bytes()), packet.size - start
    at = data.index(bytes(packet)) + start
    data[at : at + count] = b"\xff" * count
    return write(path.with_stem("damaged"), data)


def test_a_frame_that_cannot_be_decoded_is_left_out_as_ffmpeg_leaves_it(av, movie):
    path = damaged(av, movie, 7, 0)
    with pytest.warns(yk.Notice, match="could not be decoded"):
        clip = yk.open(path)
        assert (len(clip), digest(clip[20])) == (29, digests_by_ffmpeg(path)[20])
        assert list(map(digest, clip))[8:] == digests_by_ffmpeg(path)[8:]


def test_damage_that_the_headers_hide_corrects_the_count_with_a_notice(av, tmp_path):
    ffmpeg(*pattern(60), *FILES["vp9.webm"], tmp_path / "a.ivf")
    clip = yk.open(path := damaged(av, tmp_path / "a.ivf", 23, 1))
    assert len(clip) == 60
    with pytest.warns(yk.Notice) as caught:
        frames = list(map(digest, clip))
    assert any("not as their headers say" in str(warning.message) for warning in caught)
    assert (frames, len(clip), digest(clip[40])) == (digests_by_ffmpeg(path), 59, frames[40])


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
        worker = clips[0]._reader._open()[1]
        wait_for(lambda worker=worker: max(worker._results) == 5)
        drop(clips)
        worker._thread.join(30)
        assert (worker._results, decoding_threads()) == ({}, before)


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
        with pytest.raises(ImportError, match="pip install av") as caught:
            yk.open(source)
        assert isinstance(caught.value, yk.Error)


@pytest.mark.parametrize("wrap", [io.BytesIO, Trickle])
@pytest.mark.parametrize("fault", ["no frames", "wrong option"])
def test_a_failed_open_frees_its_decoder_without_a_garbage_collection(movie, fault, wrap):
    """A damaged header can make a decoder take gigabytes, and a program may try many such files."""
    from av.codec import CodecContext

    def decoders():
        return sum(issubclass(type(thing), CodecContext) for thing in gc.get_objects())

    data, options = ffmpeg("-i", movie, "-c", "copy", "-f", "matroska", "-"), {"crop": (0, 0, 4000, 4000)}
    if fault == "no frames":
        without_slices = ("-bsf:v", "filter_units=remove_types=1|5")
        data, options = ffmpeg("-i", movie, "-c", "copy", *without_slices, "-f", "matroska", "-"), {}
    gc.collect()
    gc.disable()
    try:
        before = decoders()
        with pytest.raises(yk.Error, match=r"no frame of|crop"):
            yk.open(wrap(data), **options)
        wait_for(lambda: decoders() <= before)
    finally:
        gc.enable()
