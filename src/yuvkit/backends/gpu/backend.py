"""A back end over any `Device`: for each plan it fills textures, and hands the device one job."""

import time
from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np

from yuvkit.backends.gpu.device import Device, GpuJob, Write
from yuvkit.backends.gpu.jobs import JobBuilder
from yuvkit.backends.gpu.uploads import Uploader
from yuvkit.backends.host import host
from yuvkit.backends.interface import Image, Stats
from yuvkit.backends.registry import check_effects
from yuvkit.errors import BackendError, EffectError
from yuvkit.picture.spec import MAX_SIDE, Rect
from yuvkit.scene.plan import plan_copy
from yuvkit.scene.quad import Plan, cut_out

_T = TypeVar("_T")

_LARGEST_READBACK = 4096  # pixels a side, which keeps one piece within every API's buffer limit


class GpuBackend:
    def __init__(self, device: Device, stats: Stats) -> None:
        self.name = device.name
        self.caps = device.caps
        self._device = device
        self._stats = stats
        self._limit = device.caps.max_texture or MAX_SIDE
        self._piece_side = min(self._limit, _LARGEST_READBACK)
        self._uploader = Uploader(device)
        self._builder = JobBuilder(device, self._uploader, stats, self._limit)
        self._shown: GpuJob | None = None
        self._closed = False

    def render(self, plan: Plan, out: Image | None = None, order: str = "rgba") -> Image:
        self._compile_effects(plan)
        rgba = self._render(plan)
        if out is None and order == "rgba":
            return rgba
        out = np.empty((*rgba.shape[:2], len(order)), np.uint8) if out is None else out
        host().paint(plan_copy(rgba).quads, out, order, None)
        return out

    def present(self, plan: Plan) -> bool:
        if max(plan.size) > self._limit:
            raise BackendError(
                f"{self.name} cannot fill {plan.size[0]}x{plan.size[1]} pixels, only {self._limit} a side; "
                "make the window smaller or use backend='cpu'"
            )
        self._compile_effects(plan)
        self._shown = None
        self._shown, shown = self._draw(plan, self._device.present)
        return shown

    def read_pixels(self) -> Image:
        if self._shown is None:
            raise BackendError("nothing has been shown yet; draw a frame before reading pixels")
        return self._device.read_screen(self._shown)

    def close(self) -> None:
        if self._closed:
            return
        self._closed, self._shown = True, None
        try:
            self._builder.clear()
        except BackendError:
            pass  # a lost device takes what it held with it
        finally:
            self._device.close()

    def _compile_effects(self, plan: Plan) -> None:
        if plan.effects:
            check_effects(self.name, plan)
            self._builder.effects.compile(plan.effects)

    def _render(self, plan: Plan) -> Image:
        self._shown = None
        (width, height), side = plan.size, self._piece_side
        if width <= self._limit and height <= self._limit and width * height <= 2 * side * side:
            return self._draw(plan, self._device.render)[1]
        if plan.effects:
            raise EffectError(
                f"{width}x{height} is too large for an effect on {self.name}; ask for a smaller size"
            )
        image = np.empty((height, width, 4), np.uint8)
        for (x, y, across, down), piece in _pieces(plan, side):
            image[y : y + down, x : x + across] = self._render(piece)
        return image

    def _draw(self, plan: Plan, run: Callable[[GpuJob], _T]) -> tuple[GpuJob, _T]:
        """Upload what is new, and run the job with the prepasses that this calls for."""
        start, stats = time.perf_counter(), self._stats
        job, uploads, contents = self._builder.build(plan)
        writes: list[Write] = []
        try:
            for index, (slot, binding, routes, prepasses) in enumerate(uploads):
                (planes, _, version), whole = contents[index]
                if version is None or version != slot.version:
                    self._uploader.add(writes, routes, planes, whole)
                    slot.version = version
                    slot.uploads += 1
                    stats.uploads += 1
                if prepasses and binding.filtered != slot.uploads:
                    binding.filtered = slot.uploads
                    job = job._replace(prepasses=prepasses + job.prepasses)
            if writes:
                self._device.write_textures(writes)
            uploaded = time.perf_counter()
            result = run(job)
        except BaseException:  # a device may have put its uploads off until the job
            for upload in uploads:
                upload.slot.version = None
            raise
        stats.upload_ms, stats.draw_ms = 1000 * (uploaded - start), 1000 * (time.perf_counter() - uploaded)
        return job, result


def _pieces(plan: Plan, side: int) -> Iterator[tuple[Rect, Plan]]:
    """The plan cut into parts of at most `side` pixels each way."""
    for top in range(0, plan.size[1], side):
        for left in range(0, plan.size[0], side):
            area = (left, top, min(side, plan.size[0] - left), min(side, plan.size[1] - top))
            yield area, Plan(area[2:], cut_out(plan.quads, area))
