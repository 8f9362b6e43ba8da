"""Raw dumps that FFmpeg and GStreamer write, from pictures or from their own test patterns."""

import subprocess

import numpy as np
from PIL import Image

from support import dumps
from support.dumps import Dump, round_up
from yuvkit.picture.format_names import find_format

# FFmpeg's name: GStreamer's, and how often it is drawn.
FORMATS = {
    "yuv420p": ("I420", 18),
    "nv12": ("NV12", 18),
    "yuyv422": ("YUY2", 10),
    "uyvy422": ("UYVY", 7),
    "p010le": ("P010_10LE", 6),
    "yuv420p10le": ("I420_10LE", 6),
    "rgb24": ("RGB", 6),
    "nv21": ("NV21", 4),
    "bgra": ("BGRA", 4),
    "gray": ("GRAY8", 3),
    "yuv422p": ("Y42B", 3),
    "yuv444p": ("Y444", 3),
    "rgba": ("RGBA", 3),
    "bgr24": ("BGR", 2),
    "bgr0": ("BGRx", 2),
    "yuv422p10le": ("I422_10LE", 1.5),
    "rgb565le": ("RGB16", 1),
    "nv24": ("NV24", 1),
    "yuv444p10le": ("Y444_10LE", 1),
    "gray16le": ("GRAY16_LE", 0.5),
}
# The first of each pair are fitted on, and the second only measured.
PATTERNS = {
    "ffmpeg": (
        "testsrc testsrc2 smptebars pal100bars rgbtestsrc yuvtestsrc mandelbrot gradients",
        "pal75bars smptehdbars colorspectrum",
    ),
    "gstreamer": ("smpte smpte100 ball circular pinwheel colors gamut", "smpte75 smpte-rp-219 spokes"),
}
TILED = ["NV12_16L32S", "NV12_4L4", "NV12_32L32", "NV12_64Z32", "NV12_8L128"]
_UNKNOWN = ["grayf32le", "gbrpf32le", "rgb444le", "bgr8", "monob"]
_UNKNOWN += ["UYVP", "IYU1", "NV12_10LE32", "GRAY10_LE32", "r210", "AYUV64", "NV12_10BE_8L128"]
_USUAL = [(176, 144), (320, 180), (320, 240), (352, 288), (384, 288), (426, 240), (480, 270), (640, 360)]
_USUAL += [(640, 480), (640, 480), (720, 480), (720, 576), (800, 600), (854, 480), (1280, 720), (1280, 720)]
_USUAL += [(1366, 768), (1920, 1080)]


def _output(command, data=None):
    return subprocess.run(command.split(), input=data, capture_output=True, check=True, timeout=300).stdout


def ffmpeg(content, format, size, count=1):
    """`content` is a test pattern's name, or RGB frames."""
    shape, data = "{}x{}".format(*size), None
    if not isinstance(content, str):
        source, data = f"-f rawvideo -pix_fmt rgb24 -s {shape} -i -", np.stack(content).tobytes()
    else:
        steady = ":seed=1:c0=navy:c1=orange:x0=0:y0=0:x1=99:y1=80" * (content == "gradients")
        source = f"-f lavfi -i {content}=s={shape}{steady}"
    output = f"-frames:v {count} -s {shape} -sws_flags bicubic+bitexact -pix_fmt {format} -f rawvideo -"
    data = _output(f"ffmpeg -v error -filter_threads 1 {source} {output}", data)
    assert len(data) == count * find_format(format).frame_bytes(size)
    return Dump(data, {"format": format, "size": size}, count)


def gstreamer_bytes(content, caps, size, count=1):
    width, height = size
    if isinstance(content, str):
        source, data = f"videotestsrc pattern={content} num-buffers={count}", None
    else:
        source = f"fdsrc blocksize=1048576 ! rawvideoparse format=rgbx width={width} height={height}"
        source += " ! videoconvert dither=none"
        data = np.pad(np.stack(content), [(0, 0)] * 3 + [(0, 1)]).tobytes()
    return _output(f"gst-launch-1.0 -q {source} ! {caps},width={width},height={height} ! fdsink", data)


def gstreamer(content, format, size, count=1):
    """GStreamer rounds each row up to four bytes, and the luma of 4:2:0 up to an even count of rows."""
    data = gstreamer_bytes(content, f"video/x-raw,format={FORMATS[format][0]}", size, count)
    planes, rows = find_format(format).planes, round_up(size[1], find_format(format).subsampling[1])
    strides = tuple(round_up(plane.row_bytes(size[0]), 4) for plane in planes)
    assert len(data) == count * sum(s * plane.rows(rows) for s, plane in zip(strides, planes, strict=True))
    return Dump(data, {"format": format, "size": size, "strides": strides, "rows": rows}, count)


WRITERS = {"ffmpeg": ffmpeg, "gstreamer": gstreamer}


def desktop(window, size, count, random):
    """Frames of a screen: a screenshot at its own scale, dragged over a plain background."""
    background = tuple(random.choice([(255,) * 3, (0,) * 3, (236,) * 3, random.integers(0, 160, 3)]).tolist())
    room = np.subtract(size, window.size)
    corner, speed = room * random.choice([0, 0.5, random.random()]), random.integers(-6, 7, 2)
    for index in range(count):
        screen = Image.new("RGB", size, background)
        screen.paste(window, tuple((corner + speed * index).astype(int).tolist()))
        yield np.asarray(screen)


def random_content(kind, pictures, size, count, random):
    return list(
        desktop(pictures[0], size, count, random)
        if kind == "screen"
        else dumps.views(pictures, size, count, random)
    )


def random_shape(random, largest):
    """A size, its kind, and a count of frames."""
    size, kind = _USUAL[random.integers(len(_USUAL))], "usual"
    if random.random() < 0.25 or size[0] > largest:
        width = int(random.integers(100, min(largest, 900)))
        size, kind = (round_up(width, 2), round_up(width * random.uniform(0.5, 0.9), 2)), "even"
    most = min(8, 3_000_000 // (size[0] * size[1]))
    return size, kind, 1 if random.random() < 0.45 or most < 2 else int(random.integers(2, most + 1))


def random_dump(writer, kind, pictures, seed, largest=4096, *, fitted_only=False):
    """`kind` is moving, screen or pattern."""
    random = np.random.default_rng(seed)
    format = dumps.pick(random, {name: weight for name, (_, weight) in FORMATS.items()})
    size, size_kind, count = random_shape(random, largest)
    traits = [f"{size_kind} size", "one frame" if count == 1 else "several frames"]
    if kind == "pattern":
        fitted, others = (names.split() for names in PATTERNS[writer])
        content = str(random.choice(fitted if fitted_only else fitted + others))
        traits += [content, "a pattern that was fitted on" if content in fitted else "a pattern that was not"]
    else:
        content = random_content(kind, pictures, size, count, random)
    dump = WRITERS[writer](content, format, size, count)
    dump.traits = traits
    return dump


def tiled(content, format, size, count=1):
    data = gstreamer_bytes(content, f"video/x-raw,format={format}", size, count)
    return Dump(data, {"format": format, "size": size, "frame_bytes": len(data) // count}, count, [format])


def sand(content, size):
    """Raspberry Pi's columns, which neither program writes, cut from FFmpeg's NV12."""
    (width, height), rows = size, round_up(size[1], 16)
    frames = np.frombuffer(ffmpeg(content, "nv12", size, len(content)).data, np.uint8).reshape(
        len(content), -1, width
    )
    stored = np.zeros((len(content), rows * 3 // 2, round_up(width, 128)), np.uint8)
    stored[:, :height, :width], stored[:, rows : rows + height // 2, :width] = np.split(
        frames, [height], axis=1
    )
    data = stored.reshape(*stored.shape[:2], -1, 128).swapaxes(1, 2).tobytes()
    return Dump(data, {"format": "sand128", "size": size, "rows": rows}, len(content), ["SAND128"])


def tiled_dump(pictures, seed, largest=4096):
    random = np.random.default_rng(seed)
    format, (size, _, count) = str(random.choice([*TILED, "SAND128"])), random_shape(random, largest)
    content = random_content("moving", pictures, size, min(count, 3), random)
    if format == "SAND128":
        return sand(content, size)
    return tiled("smpte" if random.random() < 0.15 else content, format, size, len(content))


def unknown_dump(pictures, seed, largest=4096):
    """In a format that the guesser does not search, so that every answer is wrong."""
    random = np.random.default_rng(seed)
    format, (size, _, count) = str(random.choice(_UNKNOWN)), random_shape(random, min(largest, 900))
    content = random_content("moving", pictures, size, min(count, 2), random)
    if format.islower() and format != "r210":
        shape = "{}x{}".format(*size)
        command = (
            f"ffmpeg -v error -f rawvideo -pix_fmt rgb24 -s {shape} -i - -pix_fmt {format} -f rawvideo -"
        )
        data = _output(command, np.stack(content).tobytes())
    else:
        data = gstreamer_bytes(content, f"video/x-raw,format={format}", size)
    return Dump(data, {"format": format}, 0, [format])
