"""Choosing a back end, and keeping a picture on screen when it fails."""

import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from yuvkit.backends import registry
from yuvkit.backends.interface import Backend, Image, Request, Stats, Surface
from yuvkit.backends.software import SoftwareBackend
from yuvkit.errors import BackendError, BackendUnavailableError, DeviceLostError, EffectError
from yuvkit.options import choice, switch
from yuvkit.scene.quad import Plan
from yuvkit.signals import signals_deferred

_T = TypeVar("_T")

UPLOADS = ("planes", "single", "surface", "native")
_LOSSES_FORGIVEN = 2  # within the time below; one more, and the back end is given up
_LOSSES_REMEMBERED_S = 60.0


def log(message: str, warn: bool = True) -> None:
    # Until someone imports `logging` nobody listens below a warning, and importing it delays the first frame.
    if warn or "logging" in sys.modules:
        import logging

        logging.getLogger("yuvkit").log(logging.WARNING if warn else logging.INFO, message)


class Supervisor:
    """Draws through the chosen back end, restarts it when it is lost, and lets `auto` move on to the next.

    No signal handler runs while it is inside a driver.
    """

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
        gpu_first = surface is not None or adapter is not None or upload is not None
        self._untried = list(registry.auto_order(gpu_first)) if self._auto else [name]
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
        self._cannot_start: dict[tuple[str, ...], str] = {}  # back ends that effects asked for, and why not
        self._closed = self._suspended = False
        with signals_deferred:
            self.backend = self._start_next()

    def render(self, plan: Plan, out: Image | None = None, order: str = "rgba") -> Image:
        if plan.effects:
            self._suit_effects(plan)
        if self.backend.name in registry.SOFTWARE:  # which has no driver to leave in mid-frame
            return self._run(plan, lambda: self.backend.render(plan, out, order))
        with signals_deferred:
            return self._run(plan, lambda: self.backend.render(plan, out, order))

    def present(self, plan: Plan) -> bool:
        """False if the display refused the picture."""
        if plan.effects:
            self._suit_effects(plan)
        with signals_deferred:
            shown = self._run(plan, lambda: self.backend.present(plan))
        self.stats.frames += shown
        return shown

    def read_pixels(self) -> Image:
        """Raises `DeviceLostError` if the picture went with the device; present it again first."""
        with signals_deferred:
            self.resume()
            return self.backend.read_pixels()

    def shown(self) -> tuple[Image, str]:
        """The same pixels, uncopied where possible and valid until the next `present`, and their format."""
        if isinstance(self.backend, SoftwareBackend) and not self._closed:
            return self.backend.shown(), "bgr0"
        return self.read_pixels(), "rgb0"

    def suspend(self) -> None:
        """Close the back end, whose window is about to go. It starts again when it is next needed."""
        if not self._closed:
            self.close()
            self._suspended = True

    def resume(self) -> None:
        if self._suspended:
            with signals_deferred:
                self._untried = list(dict.fromkeys([self.backend.name, *self._untried]))
                self.backend = self._start_next()
                self._closed = self._suspended = False
        elif self._closed:
            raise BackendError("the back end is closed; make a new Renderer or Window to draw again")

    def close(self) -> None:
        with signals_deferred:
            self._closed, self._suspended = True, False
            self.backend.close()

    def _run(self, plan: Plan, work: Callable[[], _T]) -> _T:
        while True:
            self.resume()
            if plan.effects:  # a recovery may have changed the back end
                registry.check_effects(self.backend.name, plan)
            try:
                return work()
            except BackendError as why:
                if not self._may_recover(why):
                    raise
                self._recover(why)

    def _suit_effects(self, plan: Plan) -> None:
        """`auto` moves to a back end that can run them: on a GPU, or else on a software driver."""
        self.resume()
        able = registry.able_to_run(plan, registry.auto_order())
        if not self._auto or not able or registry.able_to_run(plan, [self.backend.name]):
            return
        why = self._cannot_start.get(tuple(able)) or self._move_to_one_of(able)
        if why is not None:
            self._cannot_start[tuple(able)] = why
            raise EffectError(f"an effect needs a GPU driver, and {why}")

    def _move_to_one_of(self, names: Sequence[str]) -> str | None:
        """If none starts, it gives the reason, and the present back end stays."""
        earlier, untried, reason = self._request, self._untried, None
        with signals_deferred:
            self.suspend()
            for hardware_only in dict.fromkeys([earlier.hardware_only, False]):
                self._request, self._untried = replace(earlier, hardware_only=hardware_only), list(names)
                try:
                    self.backend = self._start_next()
                except BackendUnavailableError as why:
                    reason = str(why)
                    continue
                self.skipped.pop(self.backend.name, None)
                self._untried += registry.SOFTWARE
                self._closed = self._suspended = False
                return None
            self._request, self._untried = earlier, untried
            self.resume()
        return reason

    def _may_recover(self, why: BackendError) -> bool:
        if (surface := self._request.surface) is not None and not surface.exists():
            return False  # a restart would put a new window in its place
        return isinstance(why, DeviceLostError) or (self._auto and self.backend.name not in registry.SOFTWARE)

    def _recover(self, why: BackendError) -> None:
        now, name = time.perf_counter(), self._request.name
        self._losses = [*(then for then in self._losses if now - then < _LOSSES_REMEMBERED_S), now]
        self.close()  # and it stays closed if nothing else starts
        if len(self._losses) <= _LOSSES_FORGIVEN:
            log(f"restarting {name}: {why}")
            self._untried.insert(0, name)
        elif self._auto:
            log(f"giving up on {name}: {why}")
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
                log(f"skipping {name}: {why}", warn=name == "cpu")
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
