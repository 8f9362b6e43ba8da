"""Choosing a back end, and keeping a picture on screen when it fails."""

import sys
import time
from dataclasses import replace
from typing import Any, Literal

from yuvkit.backends import registry
from yuvkit.backends.interface import Backend, Image, Request, Stats, Surface
from yuvkit.errors import BackendError, BackendUnavailableError, DeviceLostError
from yuvkit.options import choice, switch
from yuvkit.scene.quad import Plan

UPLOADS = ("planes", "single", "surface")
_LOSSES_FORGIVEN = 2  # within the time below; one more, and the back end is given up
_LOSSES_REMEMBERED_S = 60.0


def _log(message: str, warn: bool = True) -> None:
    # Until someone imports `logging` nobody listens below a warning, and importing it delays the first frame.
    if warn or "logging" in sys.modules:
        import logging

        logging.getLogger("yuvkit").log(logging.WARNING if warn else logging.INFO, message)


class Supervisor:
    """Draws through the chosen back end, restarts it when it is lost, and lets `auto` move on to the next."""

    def __init__(
        self,
        backend: str | None,
        surface: Surface | None = None,
        *,
        vsync: bool = True,
        adapter: str | int | None = None,
        upload: str | None = None,
    ) -> None:
        name = registry.check_name(backend)
        self.stats = Stats()
        self.skipped: dict[str, str] = {}  # each back end passed over, with the reason
        self._auto = name == "auto"
        self._untried = list(registry.auto_order()) if self._auto else [name]
        self._request = Request(
            name,
            self.stats,
            surface,
            switch("vsync", vsync),
            adapter=None if adapter is None else str(adapter),
            upload=None if upload is None else choice("upload", upload, UPLOADS),
            hardware_only=self._auto and adapter is None,
        )
        self._losses: list[float] = []
        self._closed = False
        self.backend = self._start_next()

    def render(self, plan: Plan) -> Image:
        image: Image = self._run("render", plan)
        self.stats.frames += 1
        return image

    def present(self, plan: Plan) -> None:
        self._run("present", plan)
        self.stats.frames += 1

    def read_pixels(self) -> Image:
        """Raises `DeviceLostError` if the picture went with the device; present it again first."""
        self._check_open()
        return self.backend.read_pixels()

    def close(self) -> None:
        self._closed = True
        self.backend.close()

    def _check_open(self) -> None:
        if self._closed:
            raise BackendError("the back end is closed; make a new Renderer or Window to draw again")

    def _run(self, method: Literal["render", "present"], plan: Plan) -> Any:
        self._check_open()
        while True:
            try:
                return getattr(self.backend, method)(plan)
            except DeviceLostError as why:
                self._recover(why)
            except BackendError as why:
                if not self._auto or self.backend.name in registry.SOFTWARE:
                    raise
                self._recover(why)

    def _recover(self, why: BackendError) -> None:
        now, name = time.monotonic(), self._request.name
        self._losses = [*(then for then in self._losses if now - then < _LOSSES_REMEMBERED_S), now]
        self.close()  # and it stays closed if nothing else starts
        if len(self._losses) <= _LOSSES_FORGIVEN:
            _log(f"restarting {name}: {why}")
            self._untried.insert(0, name)
        elif self._auto:
            _log(f"giving up on {name}: {why}")
            self.skipped[name] = f"it failed {len(self._losses)} times running: {why}"
            self._losses = []
        else:
            raise DeviceLostError(f"{name} keeps failing ({why}); backend='auto' would move on") from why
        self.backend = self._start_next()
        self._closed = False
        self.stats.recoveries += 1

    def _start_next(self) -> Backend:
        while self._untried:
            name = self._untried.pop(0)
            self._request = replace(self._request, name=name)
            try:
                return self._start()
            except BackendError as why:
                if not self._auto:
                    raise BackendUnavailableError(f"the {name} back end cannot start: {why}") from why
                _log(f"skipping {name}: {why}", warn=name == "cpu")
                self.skipped[name] = str(why)
        reasons = "".join(f"\n  {name}: {why}" for name, why in self.skipped.items())
        raise BackendUnavailableError(f"no back end can draw here:{reasons}")

    def _start(self) -> Backend:
        request = self._request
        if not self._auto or request.name in registry.SOFTWARE:
            return registry.start(request)
        if request.hardware_only and (why := registry.why_no_gpu()):
            raise BackendUnavailableError(why)
        from yuvkit.backends.self_check import quick_check

        backend = registry.start(request)
        try:
            quick_check(backend)
        except BaseException:
            backend.close()
            raise
        return backend
