"""The back end in a context of our own, which is current only while we draw."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar, cast

from yuvkit.backends.gles.device import GlDevice
from yuvkit.backends.gles.driver import DIALECTS, Driver
from yuvkit.backends.gles.egl import open_headless, open_on_x11
from yuvkit.backends.gles.functions import Functions
from yuvkit.backends.gles.window_systems import current_context, hand_back, set_context_aside
from yuvkit.backends.gpu.backend import GpuBackend
from yuvkit.backends.gpu.device import choose_adapter
from yuvkit.backends.interface import GLApi, GLContext, Image, Request
from yuvkit.errors import BackendError, BackendUnavailableError
from yuvkit.picture.pixel_format import Size
from yuvkit.scene.quad import Plan

_T = TypeVar("_T")


class GlBackend(GpuBackend):
    def __init__(self, request: Request) -> None:
        self._has_window = request.surface is not None
        self._size: Size | None = None  # of the last picture presented
        found = set_context_aside()
        try:
            super().__init__(self._start_best(request), request.stats)
        finally:
            hand_back(found)

    def render(self, plan: Plan, out: Image | None = None, order: str = "rgba") -> Image:
        return self._in_context(super().render, plan, out, order)

    def present(self, plan: Plan) -> bool:
        if not self._has_window:
            raise BackendError(f"this {self.name} back end has no window to present to")
        if self._size != plan.size:  # EGL may take a window's new size only as it swaps, as Mesa does
            self._in_context(super().present, plan)
        self._size = plan.size
        return self._in_context(super().present, plan)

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

    def _start_best(self, request: Request) -> GlDevice:
        """On X11, EGL or GLX may be missing, or lead to a software driver where the other does not."""
        surface, dialect = request.surface, DIALECTS[request.name]
        if surface is None:
            return self._start(open_headless(dialect, request), request)
        open_toolkits = partial(surface.open_gl, cast(GLApi, request.name), request.vsync)
        if not surface.on_x11:
            return self._start(open_toolkits(), request)
        open_egl = partial(open_on_x11, dialect, surface, request.vsync)
        egl_failure = None
        try:
            device = self._start(open_egl(), request)
            if device.caps.hardware or request.adapter is not None:
                return device
            self._close_context()
        except BackendError as why:
            egl_failure = why
        try:
            return self._start(open_toolkits(), request)
        except BackendError as why:
            if egl_failure is None:
                return self._start(open_egl(), request)
            if str(why) == str(egl_failure):
                raise
            raise BackendUnavailableError(f"through EGL, {egl_failure}; through GLX, {why}") from why

    def _start(self, context: GLContext, request: Request) -> GlDevice:
        self._context = context
        try:
            context.make_current()
            self._ours = current_context()
            gl = Functions(context.address_of)
            self._driver = Driver(gl, request.name)
            if self._has_window:  # the window system has chosen, so this can only refuse
                choose_adapter([(self._driver.caps.adapter, self._driver.caps.hardware)], request)
            gl.GetError()  # a toolkit may have left one behind while it probed the context
            device = GlDevice(gl, self._driver, request.stats, request.upload, context.swap)
            device.set_up()
            self._driver.raise_any_error()
        except BaseException:
            self._close_context()
            raise
        return device

    def _close_context(self) -> None:
        set_context_aside()
        self._context.close()

    def _in_context(self, work: Callable[..., _T], *arguments: object) -> _T:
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
