"""Live video in a 1080p window on `cpu`: sixteen 720p25 NV12 streams with captions, boxes, and memory.

Each measurement runs in a process of its own, on an X server of its own.
"""

import json
import sys
import threading
import time
from collections.abc import Iterator

import numpy as np
from PIL import ImageGrab

import yuvkit as yk
from benchmarks import pictures
from benchmarks.on_screen import on_screen
from benchmarks.results import Entry, Row, Wanted, WrongPictureError
from benchmarks.timing import race
from support import reference

_STREAMS, _FPS, _SIZE, _WINDOW = 16, 25, (1280, 720), (1920, 1080)
_WARM_UP_S, _MEASURED_S = 1, 8
_BOXES, _SOAK_FRAMES = 50, 20_000


def run(wanted: Wanted) -> Iterator[Row]:
    for filter in ("auto", "bilinear"):
        titles = [
            f"16 streams, {filter}: {what}"
            for what in ("dropped", "submit to present", "submit to present, 99th percentile", "CPU")
        ]
        if any(map(wanted, titles)):
            dropped, delays, busy = on_screen(__name__, _WINDOW, "wall", filter)
            yield Row(titles[0], Entry("yuvkit", [dropped]), unit="%")
            yield Row(titles[1], Entry("yuvkit", delays))
            yield Row(titles[2], Entry("yuvkit", [float(np.percentile(delays, 99))]))
            yield Row(
                titles[3],
                Entry("yuvkit", [busy]),
                unit="%",
                note="CPU is that of one core, less the X server's.",
            )
    if wanted(title := f"{_BOXES} moving labelled boxes on 1080p"):
        times = on_screen(__name__, _WINDOW, "boxes")
        yield Row(title, Entry("yuvkit", times["with"]), floor=Entry("no boxes", times["without"]))
    if wanted(title := f"memory growth over {_SOAK_FRAMES:,} frames of changing size"):
        yield Row(title, Entry("yuvkit", [on_screen(__name__, _WINDOW, "soak")]), unit="MB")


def _window(size=_WINDOW) -> yk.Window:
    return yk.Window("wall", size, position=(0, 0), backend="cpu")


def wall(filter: str):
    """The percentage dropped, each shown frame's delay, and the percentage of a core used."""
    picture = pictures.picture("nv12", _SIZE)
    memories = [pictures.packed(picture) for _ in range(_STREAMS)]
    view, submitted, delays, last_tile = yk.View(filter=filter), [], {}, []

    def camera(stream: int) -> None:
        caption = yk.Text(f"CAM {stream + 1}", (8, 8), background=True)
        for count in range((_WARM_UP_S + _MEASURED_S + 1) * _FPS):
            # Real cameras are not in step, so these are spread over the frame interval.
            time.sleep(max(0, start + (count + stream / _STREAMS) / _FPS - time.perf_counter()))
            now = time.perf_counter()
            frame = yk.Frame.from_buffer(memories[stream], "nv12", _SIZE, time=now, **picture.options)
            window.submit(frame, stream, view=view, overlays=[caption])
            if _WARM_UP_S * _FPS <= count < (_WARM_UP_S + _MEASURED_S) * _FPS:
                submitted.append((stream, now))

    def present_and_note(plan) -> bool:
        shown = present(plan)  # returns once the X server has taken the pixels
        now = time.perf_counter()
        for stream, tile in enumerate(window._presenter.scene.tiles):
            delays.setdefault((stream, tile.frame.time), now)
        return shown

    def finish() -> None:
        for thread in cameras:
            thread.join()
        last_tile.append(np.asarray(ImageGrab.grab((1440, 810, *_WINDOW))))
        window.close()

    with _window() as window:
        for stream, memory in enumerate(memories):
            window.submit(yk.Frame.from_buffer(memory, "nv12", _SIZE), stream, overlays=[yk.Text("CAM")])
        window.poll()
        start, processor = time.perf_counter(), time.process_time()
        cameras = [threading.Thread(target=camera, args=[stream]) for stream in range(_STREAMS)]
        for thread in (*cameras, threading.Thread(target=finish)):
            thread.start()
        present, window.backend.present = window.backend.present, present_and_note
        window.run()
        busy = 100 * (time.process_time() - processor) / (time.perf_counter() - start)
    drawn_with = "bicubic" if filter == "auto" else filter
    if (error := reference.errors(last_tile[0], picture, (480, 270), filter=drawn_with)[60:].max()) > 2:
        raise WrongPictureError(f"a tile is {error} levels off")
    shown = [1000 * (delays[key] - key[1]) for key in submitted if key in delays]
    return 100 * (1 - len(shown) / len(submitted)), shown, busy


def boxes():
    """The time of one `draw`, with and without making and drawing the boxes."""
    picture = pictures.picture("nv12", _WINDOW)
    frame = yk.Frame.from_buffer(pictures.packed(picture), "nv12", _WINDOW, **picture.options)
    random = np.random.default_rng(0)
    places = iter(random.integers(0, (1760, 900), (5000, _BOXES, 2)).tolist())
    labels = [f"person {random.integers(50, 100)}%" for _ in range(_BOXES)]

    def with_boxes() -> None:
        corners = zip(next(places), labels, strict=True)
        window.draw(frame, overlays=[yk.Box((x, y, 160, 180), label=label) for (x, y), label in corners])

    with _window() as window:
        return race({"with": with_boxes, "without": lambda: window.draw(frame)}, seconds=3)


def soak() -> float:
    """Megabytes gained after the first tenth, which fills the caches. The caption changes every frame."""

    def resident() -> float:
        with open("/proc/self/status") as status:
            return next(int(line.split()[1]) for line in status if line.startswith("VmRSS")) / 1000

    memory = np.random.default_rng(0).bytes(1 << 17)
    with _window((320, 180)) as window:
        for count in range(_SOAK_FRAMES):
            if count == _SOAK_FRAMES // 10:
                before = resident()
            size = (160 + count // 4 % 97, 90 + count // 4 % 89)
            frame = yk.Frame.from_buffer(memory, ("nv12", "i420", "yuyv")[count // 100 % 3], size)
            window.submit(frame, count % 4, overlays=[yk.Text(str(count), (2, 2), size=12)])
            if count % 2:
                window.poll()
        return resident() - before


if __name__ == "__main__":
    print(json.dumps({"wall": wall, "boxes": boxes, "soak": soak}[sys.argv[1]](*sys.argv[2:])))
