import io
import json
import subprocess
import sys
import threading
import warnings
from fractions import Fraction

import numpy as np
import pytest

import yuvkit as yk
from support import needs, pictures
from support.videos import ffmpeg, numbered, packed, y4m
from yuvkit.picture.formats import FORMATS

COLORS = np.array([(200, 40, 30), (30, 180, 60), (50, 60, 220), (235, 235, 235)], np.uint8)
CARD = yk.Frame.from_array(COLORS.reshape(2, 2, 3).repeat(24, 0).repeat(32, 1), "rgb24")


def color_error(rgb):
    height, width = rgb.shape[:2]
    middles = rgb[height // 4 :: height // 2, width // 4 :: width // 2].reshape(4, 3)
    return np.abs(middles.astype(int) - COLORS).max()


def probe(path):
    command = [needs.program("ffprobe"), "-v", "error", "-of", "json", "-show_streams", "-show_format"]
    facts = json.loads(subprocess.check_output([*command, "-show_entries", "frame=pts_time", path]))
    times = [float(frame["pts_time"]) for frame in facts["frames"]]
    return facts["streams"][0] | {"times": times, "seconds": float(facts["format"].get("duration", 0))}


def write(path, frames, *arguments, **options):
    with yk.Writer(path, *arguments, **options) as writer:
        for frame in frames:
            writer.write(frame)
    return path


@pytest.fixture
def av():
    return needs.module("av")


def test_raw_and_y4m_hold_the_samples_that_the_reused_memory_had(tmp_path):
    memory = bytearray(12)
    with yk.Writer(tmp_path / "a.y4m", 29.97) as first, yk.Writer(tmp_path / "a.nv21") as second:
        for index in range(20):
            memory[:] = bytes([index]) * 12
            for writer in (first, second):
                writer.write(yk.Frame.from_buffer(memory, "nv12", (4, 2)))
    assert (tmp_path / "a.nv21").read_bytes() == numbered(20)
    header = "W4 H2 F30000:1001 Ip A1:1 C420mpeg2 XCOLORRANGE=LIMITED"
    assert ((tmp_path / "a.y4m").read_bytes(), first.frames) == (y4m(20, header), 20)


@pytest.mark.filterwarnings("error::yuvkit.Notice")
def test_every_format_comes_back_from_a_raw_file(tmp_path):
    for format in FORMATS:
        data = np.random.default_rng(0).bytes(1 << 18)
        frame = yk.Frame.from_buffer(data, format, (48, 4))
        with open(tmp_path / "frames", "wb") as file:
            write(file, [frame, frame], container="raw")
        with yk.open(tmp_path / "frames", size=(48, 4), format=format.name) as clip:
            same = [
                np.array_equal(clip[1].component(c.name), frame.component(c.name)) for c in format.components
            ]
            assert (len(clip), all(same)) == (2, True), format


def test_raw_and_y4m_need_no_pyav(tmp_path):
    program = (
        "import sys; sys.modules['av'] = None; import yuvkit as yk\n"
        "yk.Writer('a.y4m').write(yk.Frame.from_buffer(bytes(12), 'i420', (4, 2)))\n"  # closed at exit
        "yk.Writer('a.mp4')"
    )
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert "pip install av" in done.stderr
    assert len(yk.open(tmp_path / "a.y4m")) == 1


@pytest.mark.parametrize("name", ["a.y4m", "a_32x24_i420.yuv", "a_32x24_bt709_fullrange.nv12"])
def test_untagged_files_get_the_colours_that_readers_assume(tmp_path, name):
    high_definition = yk.convert(CARD, "nv12", (1280, 960))
    write(tmp_path / name, [high_definition], size=(32, 24))
    assert color_error(yk.to_rgb(yk.open(tmp_path / name)[0])) <= 2


def test_a_tag_that_the_file_cannot_hold_is_reported(tmp_path):
    frame = yk.convert(CARD, "i420", matrix="bt709")
    with pytest.warns(yk.Notice, match="open it with matrix='bt709'"):
        write(tmp_path / "a.y4m", [frame])
    assert packed(yk.open(tmp_path / "a.y4m")[0]) == packed(frame)
    with warnings.catch_warnings(action="error"), pytest.raises(yk.Notice):
        write(tmp_path / "a.y4m", [frame])
    assert [path.name for path in tmp_path.iterdir()] == ["a.y4m"]
    with pytest.warns(yk.Notice, match="open it with format='nv12'"):
        write(tmp_path / "a_64x48.yuv", [CARD], format="nv12")


@pytest.mark.parametrize(
    ("name", "tags", "facts"),
    [
        ("a.mp4", {"matrix": "bt709"}, ("h264", "bt709", "tv")),
        ("a.mkv", {"matrix": "bt601", "range": "full"}, ("h264", "smpte170m", "pc")),
        ("a.webm", {"matrix": "bt2020"}, ("vp9", "bt2020nc", "tv")),
        ("a.mov", None, ("h264", "smpte170m", "tv")),
    ],
)
def test_ffmpeg_and_open_read_back_the_colours_and_times(av, tmp_path, name, tags, facts):
    frame = CARD if tags is None else yk.convert(CARD, "nv12", **tags)
    found = probe(path := write(tmp_path / name, [frame] * 12, 30000 / 1001))
    assert (found["codec_name"], found["color_space"], found["color_range"]) == facts
    assert np.allclose([*found["times"], found["seconds"]], np.arange(13) * 1.001 / 30, atol=0.0011)
    decoded = ffmpeg(
        "-i", path, "-vf", "zscale,format=gbrp,format=rgb24", "-frames:v", 1, "-f", "rawvideo", "-"
    )
    assert color_error(np.frombuffer(decoded, np.uint8).reshape(48, 64, 3)) <= 3
    with yk.open(path) as clip:
        assert (len(clip), round(clip.fps, 3)) == (12, 29.97)
        assert color_error(yk.to_rgb(clip[-1])) <= 3


@pytest.mark.parametrize("codec", [None, "libx264"])
def test_hdr_stays_hdr_with_its_peak_and_sdr_joins_it_at_203_nits(av, tmp_path, codec):
    hdr = pictures.frame_of(
        pictures.flat(
            "p010", (64, 48), {"transfer": "pq", "primaries": "bt2020", "peak": 4000}, y=450, u=480, v=540
        )
    )
    white = np.full((48, 64), 255, np.uint8)
    found = probe(path := write(tmp_path / "a.mp4", [hdr, white], codec=codec))
    assert (found["pix_fmt"], found["color_transfer"], found["color_primaries"]) == (
        "yuv420p10le",
        "smpte2084",
        "bt2020",
    )
    first, second = yk.open(path)
    assert first.peak == 4000
    assert np.abs(yk.to_rgb(first).astype(int) - yk.to_rgb(hdr)).max() <= 4
    assert abs(int(second.component("y")[20, 20]) - 573) <= 3


def test_pixel_aspect_field_order_and_uneven_times_are_kept(av, tmp_path):
    frame = yk.convert(CARD, "i420").replace(pixel_aspect=(4, 3), field_order="bff")
    for name in ("a.mp4", "a.mkv"):
        with yk.Writer(tmp_path / name) as writer:
            for time in (0, 0.5, None, 2):
                writer.write(frame, time=time)
            with pytest.raises(yk.Error, match="time must rise"):
                writer.write(frame, time=1)
        assert probe(tmp_path / name)["times"] == [0, 0.5, 0.54, 2]
        read = yk.open(tmp_path / name)[0]
        assert (read.pixel_aspect, read.field_order) == (Fraction(4, 3), "bff")


@pytest.mark.parametrize("format", ["p010", "yuyv", "bgra", "rgb24", "gray16le"])
def test_a_lossless_codec_keeps_every_sample(av, tmp_path, format):
    frame = pictures.frame_of(pictures.noise(format, (34, 18)))
    read = yk.open(write(tmp_path / "a.mkv", [frame], codec="ffv1"))[0]
    assert all(
        np.array_equal(read.component(c.name), frame.component(c.name)) for c in frame.format.components
    )


@pytest.mark.parametrize(("name", "codec"), [("a.y4m", None), ("a_4x2.yuv", None), ("a.mkv", "ffv1")])
def test_a_colour_map_makes_a_colour_file_of_gray(av, tmp_path, name, codec):
    with yk.Writer(tmp_path / name, codec=codec) as writer:
        writer.write(np.zeros((2, 4), np.uint16), yk.View(colormap=[(200, 40, 30), (0, 0, 255)]))
    assert np.abs(yk.to_rgb(yk.open(tmp_path / name)[0]).astype(int) - (200, 40, 30)).max() <= 1


def test_a_lossless_codec_takes_floats_at_16_bits(av, tmp_path):
    frame = yk.Frame.from_array(np.full((4, 4, 3), (0.2, 0.4, 1), np.float32), "rgb24")
    read = yk.open(write(tmp_path / "a.mkv", [frame], codec="ffv1"))[0]
    assert [read.component(name)[0, 0] for name in "rgb"] == [13107, 26214, 65535]


def test_later_pictures_are_fitted_to_the_first(tmp_path):
    box = yk.Box((0, 0, 64, 48), color="white", thickness=2)
    with yk.Writer(tmp_path / "a.rgb") as writer:
        writer.write(CARD)
        writer.write(yk.convert(CARD, "p010", (48, 48)), yk.View(background="blue"))
        writer.write([CARD] * 4, overlays=[yk.Text("x", (28, 20))])
        writer.write(CARD, yk.View(zoom=0.5), [box])
    _, fitted, tiles, zoomed = map(yk.to_rgb, yk.open(tmp_path / "a.rgb", size=(64, 48), format="rgb24"))
    assert (color_error(fitted[:, 8:56]) <= 1, fitted[0, 7].tolist()) == (True, [0, 0, 255])
    with yk.Renderer("cpu") as renderer:
        assert np.array_equal(
            tiles, renderer.render([CARD] * 4, (64, 48), overlays=[yk.Text("x", (28, 20))], order="rgb")
        )
        drawn = renderer.render(CARD, view=yk.View(zoom=0.5), overlays=[box], order="rgb")
    assert np.abs(zoomed.astype(int) - drawn).max() <= 1


def test_an_effect_is_run_on_a_back_end_that_has_them(tmp_path):
    swap = "void mainImage(out vec4 c, in vec2 p) { c = texture(iChannel0, p / iResolution.xy).bgra; }"
    with yk.Writer(tmp_path / "a_64x48.rgb") as writer:
        writer.write(CARD, yk.View(effect=yk.Effect(swap)))
    assert color_error(yk.to_rgb(yk.open(tmp_path / "a_64x48.rgb")[0], order="bgr")) <= 1


def test_mp4_goes_through_a_pipe(av):
    reader = subprocess.Popen(
        [needs.program("ffmpeg"), "-v", "error", "-i", "-", "-f", "framemd5", "-"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    )
    write(reader.stdin, [CARD] * 5, container="mp4")
    assert reader.communicate()[0].count(b"\n0,") == 5


@pytest.mark.parametrize("exists", [True, False])
@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.mp4", {"size": (63, 47)}, r"pass size=\(62, 46\)"),
        ("a.mp4", {"codec": "h266x"}, "no video encoder 'h266x'; choose a codec such as libx264"),
        ("a.mp4", {"codec": "aac"}, "no video encoder"),
        ("a.webm", {"codec": "libx264"}, "WEBM cannot hold libx264"),
        ("a.mp4", {"format": "rgb565"}, "cannot encode rgb565le; choose one of yuv420p"),
        ("a.mp4", {"codec_options": {"crff": 1}}, "no option 'crff'"),
        ("a.mp4", {"codec_options": {"preset": "quick"}}, "check codec_options"),
        ("a.mp4", {"codec_options": "crf=1"}, "must be a dict"),
        ("a.y4m", {"codec": "ffv1"}, "takes no codec"),
        ("a.y4m", {"format": "rgb24"}, "Y4M cannot hold"),
        ("a.y4m", {"fps": 0}, "fps must be"),
        ("a.png", {}, "end it in .mp4"),
    ],
)
def test_a_refusal_names_the_fix_and_touches_no_file(av, tmp_path, name, options, message, exists):
    before = [(tmp_path / name, b"old")] if exists else []
    for path, data in before:
        path.write_bytes(data)
    with pytest.raises(yk.Error, match=message):
        write(tmp_path / name, [CARD], **options)
    assert [(path, path.read_bytes()) for path in tmp_path.iterdir()] == before


def test_a_bad_path_shows_at_once(tmp_path):
    for path, message in (
        (tmp_path / "no" / "a.y4m", "check the path"),
        (tmp_path, "not the name of a file"),
    ):
        with pytest.raises(yk.SourceError, match=message):
            yk.Writer(path)


def test_a_file_may_be_rewritten_from_itself(tmp_path):
    path = tmp_path / "a.y4m"
    path.write_bytes(y4m(9))
    with yk.open(path) as clip, yk.Writer(tmp_path / "b.y4m" if sys.platform == "win32" else path) as writer:
        for frame in clip[::-1]:
            writer.write(frame)
    assert yk.open(path)[0].planes[0][0, 0] == (0 if sys.platform == "win32" else 8)
    with pytest.raises(yk.SourceError, match="is closed"):
        writer.write(CARD)


def test_an_error_keeps_both_the_old_file_and_the_new_frames_and_ctrl_c_is_no_error(tmp_path):
    def fail(error):
        with pytest.raises(error) as caught, yk.Writer(tmp_path / "a.y4m") as writer:
            writer.write(CARD)
            raise error
        return caught.value

    (tmp_path / "a.y4m").write_bytes(b"old")
    assert "a.partial.y4m" in fail(ZeroDivisionError).__notes__[0]
    assert ((tmp_path / "a.y4m").read_bytes(), len(yk.open(tmp_path / "a.partial.y4m"))) == (b"old", 1)
    fail(KeyboardInterrupt)
    assert (len(yk.open(tmp_path / "a.y4m")), len(list(tmp_path.iterdir()))) == (1, 2)


class Disk(io.RawIOBase):
    """Takes nothing until it is told to, and then only so many bytes."""

    def __init__(self, room):
        self.room, self.ready = room, threading.Event()

    def writable(self):
        return True

    def write(self, data):
        self.ready.wait()
        self.room -= memoryview(data).nbytes
        if self.room < 0:
            raise OSError(28, "No space left on device")
        return memoryview(data).nbytes


@pytest.mark.parametrize("container", ["y4m", "mkv"])
def test_the_queue_is_bounded_and_a_failure_reaches_the_caller(av, container):
    disk, noise = Disk(100_000), pictures.frame_of(pictures.noise("i420", (64, 48)))
    writer = yk.Writer(disk, codec="ffv1" if container == "mkv" else None, container=container)
    timer = threading.Timer(0.3, lambda: (taken.append(writer.frames), disk.ready.set()))
    taken = []
    timer.start()
    with pytest.raises(OSError, match="No space"):
        for _ in range(1000):
            writer.write(noise)
    assert (taken[0] <= 6 if container == "y4m" else taken[0] < 30, writer.closed) == (True, True)
    with pytest.raises(OSError, match="No space"), yk.Writer(disk, container=container) as short:
        short.write(noise)


def test_adjusted_colours_get_the_matrix_that_a_y4m_reader_assumes(tmp_path):
    codes = np.repeat(np.array([63, 102, 240], np.uint8), 8)  # BT.709's red
    with yk.Writer(tmp_path / "a.y4m") as writer:
        writer.write(yk.Frame.from_buffer(codes, "i444", (4, 2), matrix="bt709"), yk.View(contrast=0.6))
    assert np.abs(yk.to_rgb(yk.open(tmp_path / "a.y4m")[0]).astype(int) - (204, 51, 51)).max() <= 2
