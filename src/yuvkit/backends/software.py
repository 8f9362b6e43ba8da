"""The part that the `cpu` and `numpy` back ends share: all but the painting itself."""

import time
from collections.abc import Callable

import numpy as np

from yuvkit.backends.interface import Caps, Image, Request
from yuvkit.errors import BackendError
from yuvkit.scene.quad import Plan, Quad

# Draws quads into an image whose order is "rgb", "bgr", "rgba" or "bgra", on so many threads (None: all).
Painter = Callable[[list[Quad], Image, str, int | None], None]


class SoftwareBackend:
    def __init__(self, name: str, caps: Caps, paint: Painter, request: Request) -> None:
        self.name = name
        self.caps = caps
        self._paint = paint
        self._stats = request.stats
        self._surface = request.surface.open_pixels() if request.surface else None
        self._shown: Image | None = None

    def render(self, plan: Plan) -> Image:
        image = np.empty((plan.size[1], plan.size[0], 4), np.uint8)
        self._draw(plan.quads, image, "rgba")
        return image

    def present(self, plan: Plan) -> None:
        if self._surface is None:
            raise BackendError(f"this {self.name} back end has no window to present to")
        self._shown, _ = self._surface.acquire(plan.size)
        self._draw(plan.quads, self._shown, "bgra")
        self._surface.show([(0, 0, *plan.size)])

    def read_pixels(self) -> Image:
        if self._shown is None:
            raise BackendError("nothing has been shown yet; draw a frame before reading pixels")
        return np.ascontiguousarray(self._shown[..., [2, 1, 0, 3]])

    def close(self) -> None:
        surface, self._surface, self._shown = self._surface, None, None
        if surface is not None:
            surface.close()

    def _draw(self, quads: list[Quad], image: Image, order: str) -> None:
        start = time.perf_counter()
        self._paint(quads, image, order, None)
        self._stats.draw_ms = 1000 * (time.perf_counter() - start)
