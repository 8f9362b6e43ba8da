"""The shared GPU back end, around which Direct3D 9 needs two things: resets, and the route with no shader."""

from yuvkit.backends.d3d9.card import Card
from yuvkit.backends.d3d9.device import D3D9Device
from yuvkit.backends.d3d9.yuv_surfaces import YuvSurfaces
from yuvkit.backends.gpu.backend import GpuBackend
from yuvkit.backends.hresult import CallError
from yuvkit.backends.interface import Image, Request
from yuvkit.errors import DeviceLostError
from yuvkit.scene.quad import Plan


class D3D9Backend:
    """Without 9Ex the device is lost for as long as the screen is locked or another program has all of it.

    No new device could be made meanwhile, so frames for the window are refused until it can be reset.
    """

    name = "d3d9"

    def __init__(self, request: Request) -> None:
        self._request = request
        self._card = Card(request)
        self.caps = self._card.caps
        self._yuv = YuvSurfaces(self._card, request.stats) if request.upload == "surface" else None
        self._lost = False
        self._start_drawing()

    def render(self, plan: Plan, out: Image | None = None, order: str = "rgba") -> Image:
        # No reset here: that belongs to the device's own thread, and a `Renderer` may be on any.
        self._check_not_lost()
        return self._gpu.render(self._for_shaders(plan), out, order)

    def present(self, plan: Plan) -> bool:
        try:
            self._reset_if_due()
            shown = self._gpu.present(self._for_shaders(plan))
        except CallError as why:
            if why.name != "D3DERR_DEVICELOST" or self._card.extended:
                raise
            self._lost = True
            return False
        self._lost = False
        return shown

    def read_pixels(self) -> Image:
        self._check_not_lost()
        return self._gpu.read_pixels()

    def close(self) -> None:
        self._stop_drawing()
        self._card.close()

    def _check_not_lost(self) -> None:
        if self._lost:
            raise DeviceLostError("the Direct3D 9 device is lost, as it is while the screen is locked")

    def _start_drawing(self) -> None:
        self._device = D3D9Device(self._card, self._request)
        self._device.underlay = self._yuv.stretch if self._yuv else None
        self._gpu = GpuBackend(self._device, self._request.stats)

    def _stop_drawing(self) -> None:
        self._gpu.close()
        if self._yuv:
            self._yuv.release()

    def _for_shaders(self, plan: Plan) -> Plan:
        return self._yuv.take_pictures(plan) if self._yuv else plan

    def _reset_if_due(self) -> None:
        try:
            self._card.device.TestCooperativeLevel()
        except CallError as why:
            if why.name != "D3DERR_DEVICENOTRESET":
                raise
        else:
            return
        self._stop_drawing()
        try:
            self._card.reset()
        except CallError as why:
            if why.name == "D3DERR_DEVICELOST":  # again already
                raise
            raise DeviceLostError(str(why)) from why
        self._start_drawing()
        self._request.stats.recoveries += 1
