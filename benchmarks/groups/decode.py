"""1080p Bayer, packed and tiled frames to BGRA with `nearest`, on one thread."""

import re
import shutil
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter
from matplotlib.cbook import get_sample_data
from PIL import Image

import yuvkit as yk
from benchmarks import pictures
from benchmarks.peers import libyuv
from benchmarks.results import Entry, Row, Wanted, WrongPictureError
from benchmarks.timing import race
from benchmarks.work import Call, in_turn
from yuvkit.picture.format_names import find_format
from yuvkit.picture.frame import stored_bytes
from yuvkit.picture.unpacking import unpacking_of

SIZE = (1920, 1080)
IN_GSTREAMER = (
    *("v210", "NV12_10LE40", "UYVP", "r210", "v216", "NV12_10LE32", "NV16_10LE32", "GRAY10_LE32"),
    *("NV12_16L32S", "NV12_4L4", "NV12_32L32", "NV12_64Z32", "NV12_8L128", "NV12_10BE_8L128"),
)
OTHERS = ("SAND128", "P030", "RAW10", "RAW12", "RAW14", "Mono10p", "Mono12p", "Mono10Packed", "Mono12Packed")
DEEP_BAYER = ("SRGGB12", "SRGGB10P", "BayerRG12p")

_RING = 16  # inputs and outputs that take turns, so that none is found in a cache
_GSTREAMER_FRAMES = 12
_UNTILED = np.empty((SIZE[1] * 3 // 2, SIZE[0]), np.uint8)

Binder = Callable[[np.ndarray, np.ndarray], Call]  # to a frame's bytes and an output


def run(wanted: Wanted) -> Iterator[Row]:
    cv2.setNumThreads(1)
    with get_sample_data("grace_hopper.jpg") as file:
        rgb = np.tile(Image.open(file), (2, 4, 1))[: SIZE[1], : SIZE[0]]
    outputs = np.ones((_RING, SIZE[1], SIZE[0], 4), np.uint8)
    for method, code in (("bilinear", cv2.COLOR_BayerBG2BGRA), ("VNG", cv2.COLOR_BayerBG2BGR_VNG)):
        if wanted(title := f"8-bit Bayer to BGRA, beside OpenCV's {method}"):
            yield _beside_opencv(title, rgb, code, outputs)
    for name in (*IN_GSTREAMER, *OTHERS, *DEEP_BAYER):
        if wanted(title := f"{name} to BGRA, beside P010"):
            yield _beside_p010(title, name, rgb, outputs)


def _mosaic(rgb: np.ndarray) -> np.ndarray:
    y, x = np.indices(rgb.shape[:2])
    return rgb[y, x, y % 2 + x % 2]


def _frame(name: str, rgb: np.ndarray) -> yk.Frame:
    format = find_format(name)
    if format.mosaic:
        codes = _mosaic(rgb).astype(np.uint16) << format.depth - 8
        return yk.Frame.from_array(codes, f"bayer_rggb{format.depth}").repack(format)
    unpacking = unpacking_of(format)
    words = unpacking.format if unpacking else format
    return yk.convert(yk.Frame.from_array(rgb, "rgb24"), words, matrix=pictures.MATRIX).repack(format)


def _ours(format: str) -> Binder:
    def bind(data: np.ndarray, out: np.ndarray) -> Call:
        frame = yk.Frame.from_buffer(data, format, SIZE, matrix=pictures.MATRIX)
        return partial(yk.to_rgb, frame, order="bgra", filter="nearest", out=out, threads=1)

    return bind


def _in_turns(bind: Binder, data: bytes, outputs: np.ndarray) -> Call:
    calls = cycle([bind(np.frombuffer(data, np.uint8).copy(), out) for out in outputs])
    return lambda: next(calls)()


def _beside_opencv(title: str, rgb: np.ndarray, code: int, outputs: np.ndarray) -> Row:
    def opencv(data: np.ndarray, out: np.ndarray) -> Call:
        """Its VNG has no form that gives alpha, so it writes three channels."""
        bgr = out if code == cv2.COLOR_BayerBG2BGRA else out.reshape(-1)[: rgb.size].reshape(rgb.shape)
        return partial(cv2.cvtColor, data.reshape(SIZE[::-1]), code, bgr)

    def quality(call: Call) -> str:
        error = np.asarray(call())[..., 2::-1] - rgb.astype(float)
        return f"{10 * np.log10(255**2 / np.mean(error**2)):.1f} dB"

    data = _mosaic(rgb).tobytes()
    calls = {"yuvkit": _in_turns(_ours("rggb"), data, outputs), "OpenCV": _in_turns(opencv, data, outputs)}
    own, peer = (Entry(name, times, note=quality(calls[name])) for name, times in race(calls).items())
    return Row(title, own, [peer], note=f"{own.note}, and OpenCV {peer.note}")


def _beside_p010(title: str, name: str, rgb: np.ndarray, outputs: np.ndarray) -> Row:
    data = stored_bytes(_frame(name, rgb))
    binders = {"yuvkit": _ours(name)}
    if name == "NV12_16L32S":
        binders["libyuv"] = _libyuv_mm21
    elif name in ("v210", "r210"):
        binders["FFmpeg"] = partial(_ffmpeg, name)
    calls = {who: _in_turns(bind, data, outputs) for who, bind in binders.items()}
    expected = (
        rgb[..., ::-1] if find_format(name).model != "gray" else (rgb @ (0.299, 0.587, 0.114))[..., None]
    )
    for who, call in calls.items():
        outputs[...] = 0
        drawn = call()
        drawn = drawn.to_ndarray() if isinstance(drawn, av.VideoFrame) else outputs[0]
        if (distance := np.abs(drawn[..., :3] - expected.astype(float)).mean()) > 5:
            raise WrongPictureError(f"{who} on {title} is {distance:.1f} levels off on average")
    calls["P010"] = _in_turns(_ours("p010"), stored_bytes(_frame("p010", rgb)), outputs)
    own, *peers = (Entry(who, times) for who, times in race(calls, seconds=0.4).items())
    if name in IN_GSTREAMER and shutil.which("gst-launch-1.0"):
        peers.append(
            Entry("GStreamer", [_gstreamer_ms(name)], note="videoconvert, on one frame over and over")
        )
    return Row(title, own, peers, against="P010")


def _libyuv_mm21(data: np.ndarray, out: np.ndarray) -> Call:
    rows = data.reshape(-1, SIZE[0])
    tiled, plain = np.split(rows, [len(rows) * 2 // 3]), np.split(_UNTILED, [SIZE[1]])
    return in_turn(
        libyuv.call("MM21ToNV12", *tiled, *plain, *SIZE), libyuv.call("NV12ToARGB", *plain, out, *SIZE)
    )


def _ffmpeg(codec: str, data: np.ndarray, out: np.ndarray) -> Call:
    """Its decoder and then swscale, through PyAV, which chooses the output's memory."""
    decoder, converter, packet = (
        av.CodecContext.create(codec, "r"),
        VideoReformatter(),
        av.Packet(data.tobytes()),
    )
    decoder.width, decoder.height, decoder.thread_count = *SIZE, 1
    return lambda: converter.reformat(
        decoder.decode(packet)[0], format="bgra", interpolation="POINT", threads=1
    )


def _gstreamer_ms(name: str) -> float:
    caps = f"video/x-raw,format={name},width={SIZE[0]},height={SIZE[1]}"
    pipeline = (
        f"videotestsrc num-buffers=1 pattern=black ! {caps} ! imagefreeze num-buffers={_GSTREAMER_FRAMES + 1}"
        " ! videoconvert n-threads=1 dither=none chroma-mode=none ! video/x-raw,format=BGRA ! fakesink"
    )
    said = subprocess.run(
        ["gst-launch-1.0", *pipeline.split()], capture_output=True, text=True, check=True
    ).stdout
    # Its clock starts once the first frame is through.
    return 1000 * float(re.findall(r"0:00:([0-9.]+)\n", said)[-1]) / _GSTREAMER_FRAMES
