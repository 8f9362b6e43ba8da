"""Drawing in a context that the host owns."""

from yuvkit.backends.gles.bindings import current_context
from yuvkit.backends.gles.device import GlDevice
from yuvkit.backends.gles.driver import Driver
from yuvkit.backends.gles.functions import Functions
from yuvkit.backends.gles.host_state import HostState
from yuvkit.backends.gpu.backend import GpuBackend
from yuvkit.backends.interface import Stats
from yuvkit.errors import BackendError, BackendUnavailableError
from yuvkit.scene.quad import Plan
from yuvkit.signals import signals_deferred


class HostedBackend:
    """Drawing never calls glGetError, which would swallow the host's own errors."""

    def __init__(self) -> None:
        if (found := current_context()) is None:
            raise BackendUnavailableError(
                "no OpenGL context is current on this thread; make yours current before making a GLRenderer"
            )
        self._context = found.handles[-1]
        gl, stats = Functions(found.binding.address_of), Stats()
        driver = Driver(gl)
        self._host_state = HostState(gl, driver)
        self._device = GlDevice(gl, driver, stats, None, show=lambda: None)
        self._device.clears = False  # the framebuffer may be larger than the picture
        self._gpu: GpuBackend | None = GpuBackend(self._device, stats)

    def present(self, plan: Plan) -> None:
        if self._gpu is None:
            raise BackendError("the GLRenderer is closed; make a new one to draw again")
        if not self._is_current():
            raise BackendError(
                "the OpenGL context that this GLRenderer was made in is not current on this thread; "
                "make it current, or make a GLRenderer for each context"
            )
        with signals_deferred, self._host_state:
            self._device.screen = self._host_state.framebuffer
            self._device.set_up()
            self._gpu.present(plan)

    def close(self) -> None:
        gpu, self._gpu = self._gpu, None
        if gpu is not None and self._is_current():  # in any other context, our names are someone else's
            gpu.close()

    def _is_current(self) -> bool:
        found = current_context()
        return found is not None and found.handles[-1] == self._context
