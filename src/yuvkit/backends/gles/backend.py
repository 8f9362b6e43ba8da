"""The back end in a context of our own, which is current only while we draw."""

from collections.abc import Callable
from typing import TypeVar, cast

from yuvkit.backends.gles.bindings import current_context, hand_back, set_context_aside
from yuvkit.backends.gles.device import GlDevice
from yuvkit.backends.gles.driver import DIALECTS, Driver
from yuvkit.backends.gles.functions import Functions
from yuvkit.backends.gles.headless import open_headless
from yuvkit.backends.gpu.adapters import choose_adapter
from yuvkit.backends.gpu.backend import GpuBackend
from yuvkit.backends.interface import GLApi, GLContext, Image, Request
from yuvkit.errors import BackendError
from yuvkit.scene.quad import Plan

_T = TypeVar("_T")


class GlBackend(GpuBackend):
    def __init__(self, request: Request) -> None:
        self._has_window = request.surface is not None
        found = set_context_aside()
        try:
            self._context: GLContext = (
                open_headless(DIALECTS[request.name], request)
                if request.surface is None
                else request.surface.open_gl(cast(GLApi, request.name), request.vsync)
            )
            try:
                super().__init__(self._start(request), request.stats)
            except BaseException:
                self._context.close()
                raise
        finally:
            hand_back(found)

    def render(self, plan: Plan) -> Image:
        return self._in_context(super().render, plan)

    def present(self, plan: Plan) -> None:
        if not self._has_window:
            raise BackendError(f"this {self.name} back end has no window to present to")
        self._in_context(super().present, plan)

    def read_pixels(self) -> Image:
        return self._in_context(super().read_pixels)

    def close(self) -> None:
        # The context takes all that it holds with it, and its window may be gone, so it is not made current.
        if not self._closed:
            self._closed = True
            found = set_context_aside()
            try:
                self._context.close()
            finally:
                hand_back(found)

    def _start(self, request: Request) -> GlDevice:
        self._context.make_current()
        self._ours = current_context()
        gl = Functions(self._context.address_of)
        self._driver = Driver(gl, request.name)
        if self._has_window:  # the window system has chosen, so this can only refuse
            choose_adapter([(self._driver.caps.adapter, self._driver.caps.hardware)], request)
        gl.GetError()  # a toolkit may have left one behind while it probed the context
        device = GlDevice(gl, self._driver, request.stats, request.upload, self._context.swap)
        device.set_up()
        self._driver.raise_any_error()
        return device

    def _in_context(self, work: Callable[..., _T], *arguments: Plan) -> _T:
        if self._closed:
            raise BackendError(f"the {self.name} back end is closed")
        found = set_context_aside()
        try:
            self._context.make_current()
            try:
                return work(*arguments)
            finally:
                self._driver.raise_any_error()  # a lost context is also the cause of any other failure
        finally:
            hand_back(found, self._ours)
