"""Tone mapping, levels, colour maps and picture controls, to BGRA and mostly on one thread."""

import json
import subprocess
import time
from collections.abc import Iterator
from functools import partial
from shutil import which
from tempfile import NamedTemporaryFile

import numpy as np

import yuvkit as yk
from benchmarks import pictures
from benchmarks.on_screen import on_screen
from benchmarks.results import CannotRunError, Entry, Row, Wanted, WrongPictureError
from benchmarks.timing import race
from benchmarks.work import Call, Ring, Slot, Work
from support import reference

_HD, _UHD = (1920, 1080), (3840, 2160)
_TRANSFERS = {"pq": "smpte2084", "hlg": "arib-std-b67"}
_FFMPEG_FRAMES = 12
_WINDOW_FRAMES = 120


def run(wanted: Wanted) -> Iterator[Row]:
    for transfer in _TRANSFERS:
        if wanted(title := f"1080p P010, {transfer.upper()}"):
            yield _tone_mapping(title, transfer)
    if wanted(title := "1080p 16-bit gray, with levels and a colour map"):
        yield _color_map(title)
    for format in ("nv12", "i420", "p010"):
        if wanted(title := f"1080p {format.upper()}, with brightness, contrast and saturation"):
            yield _controls(title, format)
    if wanted(title := "4K HLG P010 in a 1080p window on cpu, all cores"):
        yield Row(title, Entry("yuvkit", on_screen(__name__, _HD)))


def _to_bgra(work: Work, tags: dict, look: dict, slot: Slot) -> Call:
    frame = yk.Frame.from_buffer(slot.data, work.format, work.size, **tags)
    return partial(yk.to_rgb, frame, order="bgra", out=slot.out, threads=1, **look)


def _checked(ring: Ring, work: Work, tags: dict, look: dict) -> tuple[Call, float]:
    """Our call, and its worst error on the top rows."""
    bind, picture = partial(_to_bgra, work, tags, look), ring.picture
    tagged = reference.Picture(picture.format, picture.size, picture.codes, tags)
    expected = reference.render(
        tagged, (work.size[0], 24), fit="none", pan=(0.5, 11.5 / work.size[1]), **look
    )
    error = float(np.abs(ring.drawn_by(bind)[:24, :, 2::-1].astype(int) - expected[..., :3]).max())
    if error > 2:
        raise WrongPictureError(f"yuvkit is {error} levels off with {tags} and {look}")
    return ring.cycle(bind), error


def _tone_mapping(title: str, transfer: str) -> Row:
    work = Work("p010", _HD, "bgra", "bilinear")
    ring = Ring(work)
    call, error = _checked(ring, work, {"transfer": transfer}, {})
    source = f"zscale=min=bt2020nc:pin=bt2020:tin={_TRANSFERS[transfer]}:rin=limited:npl=203"
    chains = {
        curve: f"{source}:t=linear:p=bt709:m=gbr,format=gbrpf32le,tonemap={curve}:desat=0:peak=4.93,"
        "zscale=t=iec61966-2-1,format=gbrp,format=bgra"
        for curve in ("hable", "reinhard", "mobius")
    }
    with NamedTemporaryFile() as file:
        file.write(ring.slots[0].data)
        file.flush()
        reading = min(_ffmpeg_ms(file.name, "null") for _ in range(2))
        times = {name: [_ffmpeg_ms(file.name, chain) - reading] for name, chain in chains.items()}
    best = min(times, key=times.__getitem__)
    peer = Entry("FFmpeg", times[best], note=f"zscale and tonemap={best}")
    return Row(title, Entry("yuvkit", race({"yuvkit": call})["yuvkit"], error), [peer])


def _ffmpeg_ms(path: str, chain: str) -> float:
    """For each frame. PyAV's wheel has no zscale."""
    if not which("ffmpeg"):
        raise CannotRunError("it needs the ffmpeg program, with zscale")
    source = f"-f rawvideo -pix_fmt p010le -s 1920x1080 -stream_loop {_FFMPEG_FRAMES - 1} -i".split()
    command = ["ffmpeg", "-v", "error", *source, path, "-filter_threads", "1", "-vf", chain, "-f", "null"]
    start = time.perf_counter()
    done = subprocess.run([*command, "-"], stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        raise CannotRunError(done.stderr)
    return 1000 * (time.perf_counter() - start) / _FFMPEG_FRAMES


def _color_map(title: str) -> Row:
    import cv2

    cv2.setNumThreads(1)
    work, (low, high) = Work("gray16", _HD, "bgra", "bilinear"), (20_000, 40_000)
    ring, gain = Ring(work), 255 / (high - low)
    colors = cv2.applyColorMap(np.arange(256, dtype=np.uint8), cv2.COLORMAP_INFERNO).reshape(256, 3)[:, ::-1]
    call, error = _checked(
        ring, work, {}, {"levels": (low, high), "colormap": tuple(map(tuple, colors.tolist()))}
    )
    gray = np.empty(_HD[::-1], np.uint8)

    def opencv(slot: Slot) -> Call:
        bgr = slot.out.ravel()[: 3 * gray.size].reshape(*gray.shape, 3)
        scale = partial(cv2.convertScaleAbs, slot.planes[0], gray, gain, -low * gain)
        return lambda: cv2.applyColorMap(scale(), cv2.COLORMAP_INFERNO, bgr)

    times = race({"yuvkit": call, "OpenCV": ring.cycle(opencv)})
    peer = Entry("OpenCV", times["OpenCV"], note="convertScaleAbs and applyColorMap, to BGR")
    return Row(title, Entry("yuvkit", times["yuvkit"], error), [peer])


def _controls(title: str, format: str) -> Row:
    work, tags = Work(format, _HD, "bgra", "bilinear"), {"matrix": "bt709"}
    ring = Ring(work)
    call, error = _checked(ring, work, tags, {"brightness": 0.05, "contrast": 1.2, "saturation": 1.3})
    times = race({"with": call, "without": ring.cycle(partial(_to_bgra, work, tags, {}))})
    return Row(title, Entry("yuvkit", times["with"], error), floor=Entry("without them", times["without"]))


def _in_a_window() -> Iterator[float]:
    data = pictures.packed(pictures.picture("p010", _UHD))
    frames = [yk.Frame.from_buffer(data.tobytes(), "p010", _UHD, transfer="hlg") for _ in range(6)]
    with yk.Window("HLG", _HD, position=(0, 0), backend="cpu", vsync=False) as window:
        for index in range(_WINDOW_FRAMES):
            start = time.perf_counter()
            window.draw(frames[index % len(frames)])
            yield 1000 * (time.perf_counter() - start)


if __name__ == "__main__":
    print(json.dumps(list(_in_a_window())))
