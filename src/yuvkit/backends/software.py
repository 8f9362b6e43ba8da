"""The `cpu` and `numpy` back ends, which differ only in their pixel loops."""

import time
from collections.abc import Hashable

import numpy as np

from yuvkit.backends.host import Host, named_host
from yuvkit.backends.interface import Backend, Caps, Image, Request
from yuvkit.errors import BackendError, BackendUnavailableError
from yuvkit.scene.damage import Damage, clip
from yuvkit.scene.quad import Plan, Quad


def start(request: Request) -> Backend:
    try:
        host = named_host(request.name)
    except ImportError as why:
        raise BackendUnavailableError(str(why)) from why
    return SoftwareBackend(host, request)


class SoftwareBackend:
    def __init__(self, host: Host, request: Request) -> None:
        self.name = host.NAME
        self.caps = Caps("CPU", host.description(), hardware=False)
        self._paint = host.paint
        self._stats = request.stats
        self._surface = request.surface.open_pixels() if request.surface else None
        self._shown: Image | None = None
        self._damage = Damage()
        self._versions: set[tuple[Hashable, Hashable]] = set()  # each slot and version of the last plan

    def render(self, plan: Plan, out: Image | None = None, order: str = "rgba") -> Image:
        image = np.empty((plan.size[1], plan.size[0], len(order)), np.uint8) if out is None else out
        self._draw(plan.quads, image, order)
        self._count_uploads(plan)
        return image

    def present(self, plan: Plan) -> bool:
        if self._surface is None:
            raise BackendError(f"this {self.name} back end has no window to present to")
        self._shown, intact = self._surface.acquire(plan.size)
        whole = [(0, 0, *plan.size)]
        if not intact:
            self._damage.forget()
        areas = self._damage.areas(plan)
        try:
            if areas == whole:
                self._draw(plan.quads, self._shown, "bgra")
            elif areas:
                self._draw([part for quad in plan.quads for part in clip(quad, areas)], self._shown, "bgra")
            # Whoever presents the same picture again does so because the screen has lost it.
            self._surface.show(areas or whole)
        except BaseException:
            self._damage.forget()
            raise
        self._count_uploads(plan)
        return True

    def read_pixels(self) -> Image:
        return np.ascontiguousarray(self.shown()[..., [2, 1, 0, 3]])

    def shown(self) -> Image:
        """The surface's own memory, as B, G, R, A."""
        if self._shown is None:
            raise BackendError("nothing has been shown yet; draw a frame before reading pixels")
        return self._shown

    def close(self) -> None:
        surface, self._surface, self._shown = self._surface, None, None
        if surface is not None:
            surface.close()

    def _draw(self, quads: list[Quad], image: Image, order: str) -> None:
        start = time.perf_counter()
        self._paint(quads, image, order, None)
        self._stats.draw_ms = 1000 * (time.perf_counter() - start)

    def _count_uploads(self, plan: Plan) -> None:
        """As a GPU would: pixels count when they are new, not each time that something moves over them."""
        versions = {quad.pixels[1:] for quad in plan.quads if quad.pixels}
        self._stats.uploads += len(versions - self._versions)
        self._versions = {key for key in versions if key[1] is not None}
