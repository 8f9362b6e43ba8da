"""Drawing in a context that the host owns, and putting back the state that this changes."""

import ctypes
from collections.abc import Callable
from typing import Any

from yuvkit.backends.gles import enums as GL
from yuvkit.backends.gles.device import GlDevice
from yuvkit.backends.gles.driver import Driver
from yuvkit.backends.gles.functions import Functions
from yuvkit.backends.gles.programs import ATTRIBUTES, TEXTURE_UNITS
from yuvkit.backends.gles.window_systems import current_context
from yuvkit.backends.gpu.backend import GpuBackend
from yuvkit.backends.interface import Stats
from yuvkit.errors import BackendError, BackendUnavailableError
from yuvkit.scene.quad import Plan
from yuvkit.signals import signals_deferred

_BLEND_FACTORS = (GL.BLEND_SRC_RGB, GL.BLEND_DST_RGB, GL.BLEND_SRC_ALPHA, GL.BLEND_DST_ALPHA)
_ATTRIBUTE_LAYOUT = (
    GL.VERTEX_ATTRIB_ARRAY_SIZE,
    GL.VERTEX_ATTRIB_ARRAY_TYPE,
    GL.VERTEX_ATTRIB_ARRAY_NORMALIZED,
    GL.VERTEX_ATTRIB_ARRAY_STRIDE,
)
_CLIP_CONTROL = {"GL_ARB_clip_control": "ClipControl", "GL_EXT_clip_control": "ClipControlEXT"}
# What OpenGL ES has only by extension
_POLYGON_MODE = {"GL_NV_polygon_mode": "PolygonModeNV", "GL_ANGLE_polygon_mode": "PolygonModeANGLE"}
_CLIP_DISTANCES = {"GL_EXT_clip_cull_distance", "GL_ANGLE_clip_cull_distance", "GL_APPLE_clip_distance"}


class HostedBackend:
    """Drawing never calls glGetError, which would swallow the host's own errors."""

    def __init__(self) -> None:
        if (found := current_context()) is None:
            raise BackendUnavailableError(
                "no OpenGL context is current on this thread; make yours current before making a GLRenderer"
            )
        self._context = found.handles[-1]
        gl, stats = Functions(found.system.address_of), Stats()
        driver = Driver(gl)
        self._host_state = _HostState(gl, driver)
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


class _HostState:
    """Within a `with` block, the context's state is a new context's wherever that matters to `GlDevice`."""

    def __init__(self, gl: Functions, driver: Driver) -> None:
        self._gl = gl
        self._driver = driver
        desktop = _desktop_state(gl, driver)
        self._unpacking = [GL.UNPACK_SWAP_BYTES] * (GL.UNPACK_SWAP_BYTES in desktop)
        self._switches = _switches(gl, driver) + [name for name in desktop if name not in self._unpacking]
        if driver.dialect.name != "gles2" or "GL_EXT_unpack_subimage" in driver.extensions:
            self._unpacking += [GL.UNPACK_ROW_LENGTH, GL.UNPACK_SKIP_ROWS, GL.UNPACK_SKIP_PIXELS]
        self._has_pixel_buffers = (
            driver.dialect.name != "gles2" or "GL_NV_pixel_buffer_object" in driver.extensions
        )
        self._has_samplers = driver.dialect.modern or "GL_ARB_sampler_objects" in driver.extensions
        self._clip_control = _offered(gl, driver, _CLIP_CONTROL)
        self._polygon_mode = _offered(gl, driver, _POLYGON_MODE) if driver.embedded else gl.PolygonMode
        self._undo: list[tuple[Callable[..., Any], tuple[Any, ...]]] = []
        self.framebuffer = 0

    def __enter__(self) -> None:
        try:
            self._take_bindings()
            self._take_textures()
            self._take_rasterizer()
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, *failure: object) -> None:
        while self._undo:
            function, arguments = self._undo.pop()
            function(*arguments)

    def _later(self, function: Callable[..., Any], *arguments: Any) -> None:
        """These calls are made in reverse order."""
        self._undo.append((function, arguments))

    def _take_bindings(self) -> None:
        gl = self._gl
        self._later(self._use_again, gl.integer(GL.CURRENT_PROGRAM))
        self._later(gl.BindBuffer, GL.ARRAY_BUFFER, gl.integer(GL.ARRAY_BUFFER_BINDING))
        if self._driver.dialect.modern:
            self.framebuffer = gl.integer(GL.DRAW_FRAMEBUFFER_BINDING)
            self._later(gl.BindFramebuffer, GL.DRAW_FRAMEBUFFER, self.framebuffer)
            self._later(gl.BindVertexArray, gl.integer(GL.VERTEX_ARRAY_BINDING))
        else:
            for location in range(len(ATTRIBUTES)):
                self._take_attribute(location)

    def _use_again(self, program: int) -> None:
        # One that the host deleted while it was in use went when we used another.
        self._gl.UseProgram(program if self._gl.IsProgram(program) else 0)

    def _take_attribute(self, location: int) -> None:
        gl, pointer = self._gl, ctypes.c_void_p()
        enabled, buffer, *layout = (
            gl.ask(gl.GetVertexAttribiv, location, name)
            for name in (
                GL.VERTEX_ATTRIB_ARRAY_ENABLED,
                GL.VERTEX_ATTRIB_ARRAY_BUFFER_BINDING,
                *_ATTRIBUTE_LAYOUT,
            )
        )
        gl.GetVertexAttribPointerv(location, GL.VERTEX_ATTRIB_ARRAY_POINTER, ctypes.byref(pointer))
        if not enabled:
            self._later(gl.DisableVertexAttribArray, location)
        self._later(gl.VertexAttribPointer, location, *layout, pointer)
        self._later(gl.BindBuffer, GL.ARRAY_BUFFER, buffer)

    def _take_textures(self) -> None:
        gl = self._gl
        self._later(gl.ActiveTexture, gl.integer(GL.ACTIVE_TEXTURE))
        for unit in range(TEXTURE_UNITS):
            gl.ActiveTexture(GL.TEXTURE0 + unit)
            self._later(gl.BindTexture, GL.TEXTURE_2D, gl.integer(GL.TEXTURE_BINDING_2D))
            self._later(gl.ActiveTexture, GL.TEXTURE0 + unit)
            if self._has_samplers and (sampler := gl.integer(GL.SAMPLER_BINDING)):
                self._later(gl.BindSampler, unit, sampler)
                gl.BindSampler(unit, 0)
        self._later(gl.PixelStorei, GL.UNPACK_ALIGNMENT, gl.integer(GL.UNPACK_ALIGNMENT))
        for setting in self._unpacking:
            self._later(gl.PixelStorei, setting, gl.integer(setting))
            gl.PixelStorei(setting, 0)
        if self._has_pixel_buffers:
            self._later(gl.BindBuffer, GL.PIXEL_UNPACK_BUFFER, gl.integer(GL.PIXEL_UNPACK_BUFFER_BINDING))
            gl.BindBuffer(GL.PIXEL_UNPACK_BUFFER, 0)

    def _take_rasterizer(self) -> None:
        gl = self._gl
        self._later(gl.Viewport, *gl.integers(GL.VIEWPORT, 4))
        self._later(gl.Enable if gl.IsEnabled(GL.BLEND) else gl.Disable, GL.BLEND)
        for switch in self._switches:
            if gl.IsEnabled(switch):
                self._later(gl.Enable, switch)
                gl.Disable(switch)
        self._later(gl.BlendFuncSeparate, *map(gl.integer, _BLEND_FACTORS))
        self._later(
            gl.BlendEquationSeparate, *map(gl.integer, (GL.BLEND_EQUATION_RGB, GL.BLEND_EQUATION_ALPHA))
        )
        gl.BlendEquationSeparate(GL.FUNC_ADD, GL.FUNC_ADD)
        self._later(gl.ColorMask, *gl.integers(GL.COLOR_WRITEMASK, 4))
        gl.ColorMask(True, True, True, True)
        if self._polygon_mode:
            front, back = gl.integers(GL.POLYGON_MODE, 2)
            if not self._driver.core and not self._driver.embedded and back != front:
                self._later(self._polygon_mode, GL.BACK, back)
            self._later(self._polygon_mode, GL.FRONT_AND_BACK, front)
            self._polygon_mode(GL.FRONT_AND_BACK, GL.FILL)
        if self._clip_control and (origin := gl.integer(GL.CLIP_ORIGIN)) != GL.LOWER_LEFT:
            depth_mode = gl.integer(GL.CLIP_DEPTH_MODE)
            self._later(self._clip_control, origin, depth_mode)
            self._clip_control(GL.LOWER_LEFT, depth_mode)


def _offered(gl: Functions, driver: Driver, by_extension: dict[str, str]) -> Any:
    """The function under the name that this context has it by, or None."""
    return next((getattr(gl, name) for key, name in by_extension.items() if key in driver.extensions), None)


def _switches(gl: Functions, driver: Driver) -> list[int]:
    """Those that this context has, and that would change or hide a picture."""
    switches = [GL.DITHER, GL.CULL_FACE, GL.DEPTH_TEST, GL.STENCIL_TEST, GL.SCISSOR_TEST]
    switches += [GL.SAMPLE_ALPHA_TO_COVERAGE, GL.SAMPLE_COVERAGE]
    if driver.version >= (3, 0) or "GL_EXT_transform_feedback" in driver.extensions:
        switches.append(GL.RASTERIZER_DISCARD)
    if (
        driver.version >= (3, 1 if driver.embedded else 2)
        or "GL_ARB_texture_multisample" in driver.extensions
    ):
        switches.append(GL.SAMPLE_MASK)
    if driver.core or driver.extensions & {"GL_EXT_sRGB_write_control", "GL_ARB_framebuffer_sRGB"}:
        switches.append(GL.FRAMEBUFFER_SRGB)
    if not driver.embedded or driver.extensions & _CLIP_DISTANCES:
        switches += range(GL.CLIP_DISTANCE0, GL.CLIP_DISTANCE0 + gl.integer(GL.MAX_CLIP_DISTANCES))
    return switches


def _desktop_state(gl: Functions, driver: Driver) -> list[int]:
    """Those of the settings that OpenGL ES lacks which this context obeys."""
    everywhere = [GL.UNPACK_SWAP_BYTES, GL.COLOR_LOGIC_OP, GL.POLYGON_SMOOTH]
    outside_core = [GL.ALPHA_TEST, GL.POLYGON_STIPPLE]
    if not driver.embedded:
        return everywhere if driver.core else everywhere + outside_core
    if "NVIDIA" in gl.text(GL.VENDOR):  # whose ES obeys some of them, with no extension to say which
        return _known(gl, everywhere + outside_core)
    return [GL.ALPHA_TEST] * ("GL_QCOM_alpha_test" in driver.extensions)


def _known(gl: Functions, names: list[int]) -> list[int]:
    """Only glGetError tells. That takes away any error of the host's, so the same one is then made again."""
    pending, known = gl.GetError(), []
    for name in names:
        gl.integer(name)
        if not gl.GetError():
            known.append(name)
    if pending == GL.INVALID_ENUM:
        gl.Enable(0)
    elif pending == GL.INVALID_VALUE:
        gl.Viewport(0, 0, -1, -1)
    elif pending:  # GL_INVALID_OPERATION, which also stands in for those that cannot be made at will
        shader = gl.CreateShader(GL.VERTEX_SHADER)
        gl.UseProgram(shader)
        gl.DeleteShader(shader)
    return known
