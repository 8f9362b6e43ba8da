"""Checking one back end, in a process of its own: a bad driver can crash or hang whatever loads it."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

import numpy as np

from yuvkit.backends.interface import Backend, Image
from yuvkit.backends.self_check import full_check
from yuvkit.display.window import Window, screenshot
from yuvkit.errors import BackendError, DisplayError
from yuvkit.picture.frame import Frame
from yuvkit.render import Renderer, to_rgb
from yuvkit.scene.view import View

_PATIENCE_S = 180
_TIMED_FRAMES = 3
_WINDOW_SIZE = (256, 144)
_SHOWN_WITHIN_S = 3.0  # a desktop may fade a window in
_ROUNDED_CORNER = 16  # logical pixels at each edge that the desktop may draw over


@dataclass
class Report:
    backend: str
    status: Literal["ok", "wrong", "unavailable"] = "unavailable"  # off screen
    reason: str | None = None
    adapter: str | None = None
    driver: str | None = None
    hardware: bool | None = None
    filters: list[str] = field(default_factory=list)
    worst_error: int | None = None
    milliseconds: float | None = None  # to upload, draw and read back one 1080p NV12 frame
    # "unseen": the display took the picture, but gives no screenshot of it. None: there is no display.
    window: Literal["ok", "unseen", "wrong", "unavailable"] | None = None
    window_reason: str | None = None


def check_in_subprocess(backend: str, adapter: str | int | None, upload: str | None) -> Report:
    if getattr(sys, "frozen", False):  # there is no interpreter to start
        return _check(backend, adapter, upload, lambda report: None)
    command = [sys.executable, "-m", __name__, json.dumps([backend, adapter, upload])]
    # Not a pipe, which a helper that the driver starts could hold open for good.
    with tempfile.TemporaryFile() as log:
        try:
            streams: dict[str, Any] = {
                "stdin": subprocess.DEVNULL,
                "stdout": log,
                "stderr": subprocess.DEVNULL,
            }
            failure = f"it crashed (exit status {subprocess.call(command, timeout=_PATIENCE_S, **streams)})"
        except subprocess.TimeoutExpired:
            failure = f"it hung for {_PATIENCE_S} s"
        log.seek(0)
        output = log.read()
    reports = [Report(**json.loads(line)) for line in output.splitlines() if line.startswith(b'{"backend"')]
    report = reports[-1] if reports else Report(backend)
    if report.status != "ok" and report.reason is None:
        report.reason = f"{failure}; update its driver"
    if report.window == "wrong" and report.window_reason is None:
        report.window_reason = f"{failure}; update its driver"
    return report


def _check(
    backend: str, adapter: str | int | None, upload: str | None, announce: Callable[[Report], None]
) -> Report:
    """`announce` is given, ahead of each step, the report that stands if the process never gets past it."""
    report, options = Report(backend), {"backend": backend, "adapter": adapter, "upload": upload}
    _check_off_screen(report, options, announce)
    report.window = "wrong"
    announce(report)
    _check_window(report, options)
    return report


def _describe(report: Report, backend: Backend) -> None:
    caps = backend.caps
    report.adapter, report.driver, report.hardware = caps.adapter, caps.driver, caps.hardware
    report.filters = list(caps.filters)


def _check_off_screen(report: Report, options: dict[str, Any], announce: Callable[[Report], None]) -> None:
    try:
        renderer = Renderer(**options)
    except BackendError as why:
        report.reason = str(why.__cause__ or why)
        return
    with renderer:
        _describe(report, renderer.backend)
        report.status = "wrong"
        announce(report)
        try:
            outcomes = list(full_check(renderer.backend))
            report.worst_error = max(outcome.error for outcome in outcomes)
            worst = max(outcomes, key=lambda outcome: outcome.error - outcome.allowed)
            if worst.error > worst.allowed:
                report.reason = (
                    f"{worst.case}: {worst.error} levels off, {worst.allowed} allowed; update its driver"
                )
            else:
                report.milliseconds, report.status = _speed(renderer), "ok"
        except BackendError as why:
            report.reason = str(why)


def _noise(size: tuple[int, int]) -> Frame:
    return Frame.from_buffer(np.random.default_rng(0).bytes(size[0] * size[1] * 3 // 2), "nv12", size)


def _speed(renderer: Renderer) -> float:
    frame, times = _noise((1920, 1080)), []
    for _ in range(1 + _TIMED_FRAMES):
        start = time.perf_counter()
        renderer.render(frame)
        times.append(time.perf_counter() - start)
    return round(1000 * statistics.median(times[1:]), 2)


def _check_window(report: Report, options: dict[str, Any]) -> None:
    try:
        window = Window(f"yuvkit check: {report.backend}", _WINDOW_SIZE, **options)
    except DisplayError:
        report.window = None
        return
    except BackendError as why:
        report.window, report.window_reason = "unavailable", str(why.__cause__ or why)
        return
    with window:
        if report.adapter is None:
            _describe(report, window.backend)
        try:
            report.window, report.window_reason = _watch(window)
        except BackendError as why:
            report.window_reason = str(why)


def _watch(window: Window) -> tuple[Literal["ok", "unseen", "wrong"], str | None]:
    """Draw until the window is seen to be right, or the time is up."""
    frame, deadline = _noise((16, 10)), time.perf_counter() + _SHOWN_WITHIN_S
    error, seen = 0, None
    while window.draw(frame, view=View(fit="stretch", filter="nearest")) and time.perf_counter() < deadline:
        if window.stats.frames and window.visible:
            seen = screenshot(window)
            error = _error(window.read_pixels() if seen is None else seen, frame, window.density)
            if error <= 2:  # each of it and `to_rgb` may be a level off
                return ("unseen", "this display gives no screenshot of it") if seen is None else ("ok", None)
        window.poll(0.05)
    if not error:
        return "unseen", "the display took no picture; is the screen locked?"
    return "wrong", f"it shows a picture {error} levels off; unless something covered it, update its driver"


def _error(shown: Image, frame: Frame, density: float) -> int:
    expected, edge = (
        to_rgb(frame, (shown.shape[1], shown.shape[0]), filter="nearest"),
        round(_ROUNDED_CORNER * density),
    )
    return int(np.abs(shown[..., :3].astype(int) - expected)[edge:-edge, edge:-edge].max())


def _print(report: Report) -> None:
    print(json.dumps(asdict(report)), flush=True)


if __name__ == "__main__":
    name, gpu, strategy = json.loads(sys.argv[1])
    _print(_check(name, gpu, strategy, _print))
