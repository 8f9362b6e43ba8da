"""A back end over any `Device`: it lowers each plan, fills textures, and hands the device one job."""

import time
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yuvkit.backends.gpu.device import Device, Draw, Job, Material, Texture
from yuvkit.backends.gpu.oversize import painted_on_host, pieces
from yuvkit.backends.gpu.slots import Binding, Slots
from yuvkit.backends.gpu.uploads import Uploader, shared_span
from yuvkit.backends.gpu.vertices import PER_QUAD, Patch, triangles
from yuvkit.backends.interface import Image, Stats
from yuvkit.errors import BackendError
from yuvkit.picture.spec import MAX_SIDE
from yuvkit.scene.lowering import Lowered, Pass, lower
from yuvkit.scene.quad import Pixels, Plan, Shading

_LOWERINGS_KEPT = 16  # for one shading; a stream's strides can change without its geometry
_LARGEST_READBACK = 4096  # pixels a side, which keeps one piece within every API's buffer limit


class GpuBackend:
    def __init__(self, device: Device, stats: Stats) -> None:
        self.name = device.name
        self.caps = device.caps
        self._device = device
        self._stats = stats
        self._limit = device.caps.max_texture or MAX_SIDE
        self._slots = Slots(device, stats)
        self._uploader = Uploader(device)
        self._solids: dict[bool, Material] = {}  # by blend
        self._patches: list[Patch] = []
        self._vertices = np.empty((0, 8), np.float32)
        self._shown: Job | None = None
        self._closed = False

    def render(self, plan: Plan) -> Image:
        self._shown = None
        side = min(self._limit, _LARGEST_READBACK)
        if max(plan.size) <= self._limit and plan.size[0] * plan.size[1] <= 2 * side * side:
            job, start = self._job(plan), time.perf_counter()
            image = self._device.render(job)
            self._stats.draw_ms = 1000 * (time.perf_counter() - start)
            return image
        image = np.empty((plan.size[1], plan.size[0], 4), np.uint8)
        for (x, y, width, height), piece in pieces(plan, side):
            image[y : y + height, x : x + width] = self.render(piece)
        return image

    def present(self, plan: Plan) -> None:
        if max(plan.size) > self._limit:
            raise BackendError(
                f"{self.name} cannot fill {plan.size[0]}x{plan.size[1]} pixels, only {self._limit} a side; "
                "make the window smaller or use backend='cpu'"
            )
        self._shown = None
        job, start = self._job(plan), time.perf_counter()
        self._device.present(job)
        self._stats.draw_ms = 1000 * (time.perf_counter() - start)
        self._shown = job

    def read_pixels(self) -> Image:
        if self._shown is None:
            raise BackendError("nothing has been shown yet; draw a frame before reading pixels")
        return self._device.read_screen(self._shown)

    def close(self) -> None:
        if self._closed:
            return
        self._closed, self._shown = True, None
        try:
            self._slots.clear()
            while self._solids:
                self._device.release(self._solids.popitem()[1])
        except BackendError:
            pass  # a lost device takes what it held with it
        finally:
            self._device.close()

    def _job(self, plan: Plan) -> Job:
        start = time.perf_counter()
        self._slots.begin_plan()
        self._solid(False)  # ahead of need, so that the first letterbox compiles nothing
        patches: list[Patch] = []
        draws: list[Draw] = []
        stale: list[Binding] = []
        for quad in plan.quads:
            shading, pixels = quad.shading, quad.pixels
            lowered, whole = self._lower(shading, pixels)
            if pixels is not None and lowered.longest_side > self._limit:
                quad = painted_on_host(quad, pixels)
                shading, pixels = quad.shading, quad.pixels
                lowered, whole = self._lower(shading, pixels, planes_only=True)
            if pixels is None:
                material = self._solid(shading.blend)
            else:
                material = self._load(pixels, lowered, whole, shading.blend, stale)
            if draws and draws[-1].material is material:
                draws[-1] = Draw(material, draws[-1].first, draws[-1].vertices + PER_QUAD)
            else:
                draws.append(Draw(material, PER_QUAD * len(patches), PER_QUAD))
            patches.append((quad.rect, quad.anchor, shading.transposed, lowered.final.constant, plan.size))

        prepasses: list[tuple[Texture, Draw]] = []
        for binding in stale:
            for result, material, step in binding.prepasses:
                size = step.target[:2] if step.target else plan.size
                prepasses.append((result, Draw(material, PER_QUAD * len(patches), PER_QUAD)))
                patches.append(((0, 0, *size), (0, 0), False, step.constant, size))
        if patches != self._patches:
            self._patches, self._vertices = patches, triangles(patches)
        self._slots.end_plan()
        self._stats.upload_ms = 1000 * (time.perf_counter() - start)
        return Job(plan.size, self._vertices, prepasses, draws)

    def _solid(self, blend: bool) -> Material:
        if blend not in self._solids:
            self._solids[blend] = self._device.make_material(Pass((), (0, 0, 0, 0)), [], blend)
        return self._solids[blend]

    def _lower(
        self, shading: Shading, pixels: Pixels | None, planes_only: bool = False
    ) -> tuple[Lowered, NDArray[Any] | None]:
        """The lowered shading, and the planes' one buffer if it is to go up whole."""
        profile, planes = self._device.profile, pixels.planes if pixels else ()
        span, whole = shared_span(planes) if profile.single and planes and not planes_only else (None, None)
        key = (profile, span, *[(plane.shape, plane.strides) for plane in planes])
        known = shading.derived.setdefault(__name__, {})
        lowered = known.get(key)
        if lowered is None:
            if len(known) >= _LOWERINGS_KEPT:
                known.clear()
            lowered = known[key] = lower(shading, planes, profile, span)
        return lowered, whole

    def _load(
        self, pixels: Pixels, lowered: Lowered, whole: NDArray[Any] | None, blend: bool, stale: list[Binding]
    ) -> Material:
        """Upload what is new, and note in `stale` if prepasses have to run."""
        slot = self._slots.slot(pixels.slot, lowered.sources)
        if pixels.version is None or pixels.version != slot.version:
            slot.version = None
            for texture, source in zip(slot.textures, lowered.sources, strict=True):
                self._uploader.fill(texture, source, pixels.planes, whole)
            slot.version = pixels.version
            slot.uploads += 1
            self._stats.uploads += 1
        binding = self._slots.binding(slot, lowered, blend)
        if binding.prepasses and binding.filtered != slot.uploads:
            binding.filtered = slot.uploads
            stale.append(binding)
        return binding.material
