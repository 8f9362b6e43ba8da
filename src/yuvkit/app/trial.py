"""Trying one back end, in a process of its own: a bad driver can crash or hang whatever loads it."""

import json
import statistics
import subprocess
import sys
import time
from dataclasses import asdict, dataclass, field
from typing import Literal

import numpy as np

from yuvkit.backends.self_check import full_check
from yuvkit.errors import BackendError
from yuvkit.picture.frame import Frame
from yuvkit.render import Renderer

_PATIENCE_S = 180
_TIMED_FRAMES = 3


@dataclass
class Report:
    backend: str
    status: Literal["ok", "wrong", "unavailable"] = "unavailable"
    reason: str | None = None
    adapter: str | None = None
    driver: str | None = None
    hardware: bool | None = None
    filters: list[str] = field(default_factory=list)
    worst_error: int | None = None
    milliseconds: float | None = None  # to upload, draw and read back one 1080p NV12 frame


def try_apart(backend: str, adapter: str | int | None, upload: str | None) -> Report:
    if getattr(sys, "frozen", False):  # there is no interpreter to start
        return _try(backend, adapter, upload)
    command = [sys.executable, "-m", __name__, json.dumps([backend, adapter, upload])]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_PATIENCE_S)
        output, failure = done.stdout, f"it crashed (exit status {done.returncode})"
    except subprocess.TimeoutExpired as expired:
        output, failure = expired.stdout or b"", f"it hung for {_PATIENCE_S} s"
    reports = [Report(**json.loads(line)) for line in output.splitlines() if line.startswith(b'{"backend"')]
    report = reports[-1] if reports else Report(backend)
    if report.status != "ok" and report.reason is None:
        report.reason = f"{failure}; update its driver"
    return report


def _try(backend: str, adapter: str | int | None, upload: str | None, announce: bool = False) -> Report:
    try:
        renderer = Renderer(backend, adapter=adapter, upload=upload)
    except BackendError as why:
        return Report(backend, reason=str(why.__cause__ or why))
    with renderer:
        caps = renderer.backend.caps
        report = Report(backend, "wrong", None, caps.adapter, caps.driver, caps.hardware, list(caps.filters))
        if announce:  # so that a crash from here on counts against a back end that did start
            print(json.dumps(asdict(report)), flush=True)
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
    return report


def _speed(renderer: Renderer) -> float:
    frame = Frame.from_buffer(np.random.default_rng(0).bytes(1920 * 1620), "nv12", (1920, 1080))
    times = []
    for _ in range(1 + _TIMED_FRAMES):
        start = time.perf_counter()
        renderer.render(frame)
        times.append(time.perf_counter() - start)
    return round(1000 * statistics.median(times[1:]), 2)


if __name__ == "__main__":
    name, gpu, strategy = json.loads(sys.argv[1])
    print(json.dumps(asdict(_try(name, gpu, strategy, announce=True))), flush=True)
