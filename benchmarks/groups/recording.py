"""Recording a 1080p window on `cpu` that shows sixteen 720p25 NV12 streams, to Y4M at 25 fps."""

import json
import os
import tempfile
import threading
import time
from collections.abc import Iterator

import numpy as np

import yuvkit as yk
from benchmarks import pictures
from benchmarks.on_screen import on_screen
from benchmarks.results import Entry, Row, Wanted, WrongPictureError

_STREAMS, _FPS, _SECONDS, _SIZE, _WINDOW = 16, 25, 8, (1280, 720), (1920, 1080)
_MEASURES = {
    "frames of the streams that the screen dropped": "frames",
    "frames that the file dropped": "frames",
    "frames of the streams that are not in the file": "%",
    "CPU": "%",
}
_NOTE = (
    "The streams are not in step with the file, so one whose frames come at the edge of the file's intervals "
    "may have a frame repeated and the next passed over. CPU is that of one core, less the X server's."
)


def run(wanted: Wanted) -> Iterator[Row]:
    if not any(map(wanted, _MEASURES)):
        return
    for (title, unit), value in zip(_MEASURES.items(), on_screen(__name__, _WINDOW), strict=True):
        yield Row(title, Entry("yuvkit", [value]), unit=unit, note=_NOTE)


def _record(path: str) -> tuple[int, int, float, float]:
    """Each frame carries its number as the gray of its top rows, which is then read from the file."""
    picture, count = pictures.picture("nv12", _SIZE), _SECONDS * _FPS
    data = pictures.packed(picture)

    def camera(stream: int) -> None:
        frame = yk.Frame.from_buffer(data.copy(), "nv12", _SIZE)
        caption = yk.Text(f"CAM {stream + 1}", (8, 40), background=True)
        frame.planes[1][:32] = 128
        for number in range(count):
            time.sleep(max(0, start + (number + stream / _STREAMS) / _FPS - time.perf_counter()))
            frame.planes[0][:64] = 20 + 4 * (number % 50)
            window.submit(frame, stream, overlays=[caption])

    with yk.Window("wall", _WINDOW, position=(0, 0), backend="cpu") as window:
        for stream in range(_STREAMS):
            window.submit(yk.Frame.from_buffer(data, "nv12", _SIZE), stream, overlays=[yk.Text("CAM")])
        window.poll()
        recording, dropped = window.record(path, _FPS), window.stats.dropped
        start, processor = time.perf_counter() + 0.2, time.process_time()
        cameras = [threading.Thread(target=camera, args=[stream]) for stream in range(_STREAMS)]
        for thread in (*cameras, threading.Timer(_SECONDS + 0.5, window.close)):
            thread.start()
        window.run()
        busy = 100 * (time.process_time() - processor) / _SECONDS
        recording.close()
    with yk.open(path) as clip:
        if len(clip) != recording.frames:
            raise WrongPictureError(f"the file has {len(clip)} frames, not {recording.frames}")
        grays = np.array([frame.planes[0][8::270, 240::480].ravel() for frame in clip[7:]], int)
    steps = np.diff(np.rint((grays - 20) / 4), axis=0) % 50
    passed_over = np.maximum(steps - 1, 0).sum() / (count * _STREAMS)
    return window.stats.dropped - dropped, recording.dropped, 100 * float(passed_over), busy


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        print(json.dumps(_record(os.path.join(folder, "wall.y4m"))))
