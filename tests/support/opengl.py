"""An application with an OpenGL context of its own, and a record of the calls that yuvkit makes."""

import contextlib
import ctypes
from unittest import mock

import numpy as np

import yuvkit as yk
from support import needs
from yuvkit.backends.gles import enums as GL
from yuvkit.backends.gles.driver import DIALECTS
from yuvkit.backends.gles.egl import open_headless
from yuvkit.backends.gles.functions import Functions
from yuvkit.backends.interface import Request, Stats

ONLY_ES_2 = {
    "MESA_GLES_VERSION_OVERRIDE": "2.0",
    "MESA_EXTENSION_OVERRIDE": "-GL_EXT_texture_rg -GL_EXT_texture_norm16",
}
BARE_ES_3 = {"MESA_GLES_VERSION_OVERRIDE": "3.0", "MESA_EXTENSION_OVERRIDE": "-GL_EXT_texture_norm16"}

_SRGB8_ALPHA8 = 0x8C43
# These change by themselves: the time, and the free video memory in AMD's and NVIDIA's terms.
_NOT_STATE = {0x8E28, *range(0x87FB, 0x87FE), *range(0x9049, 0x904C)}


def needs_mesa():
    """For tests that restrict a driver through Mesa's variables, or count on llvmpipe."""
    with Host("gles3") as host:
        if "Mesa" not in (version := Functions(host.context.address_of).text(GL.VERSION)):
            needs.missing(f"the OpenGL driver is not Mesa's: {version}")


class Host:
    """A current context. Its attributes are the OpenGL functions, and take integers or ctypes values."""

    def __init__(self, api):
        # Asked for a version from before profiles, a driver gives its best compatibility context.
        dialect = DIALECTS["gl2"]._replace(name="gl") if api == "compatibility" else DIALECTS[api]
        try:
            self.context = open_headless(dialect, Request(api, Stats()))
        except yk.BackendError as why:
            needs.missing(str(why))
        self.context.make_current()
        self._queries = None

    def __getattr__(self, name):
        return ctypes.CFUNCTYPE(ctypes.c_int)(self.context.address_of(f"gl{name}"))

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self.context._egl.system.release(self.context.handles)
        self.context.close()

    def make(self, kind):
        name = ctypes.c_uint()
        getattr(self, f"Gen{kind}")(1, ctypes.byref(name))
        return name.value

    def bind_framebuffer(self, size, srgb=False, depth=True):
        """A new one, filled with green. With `depth` it has a stencil too."""
        texture = self.make("Textures")
        self.BindTexture(GL.TEXTURE_2D, texture)
        green = np.full((size[1], size[0], 4), (0, 255, 0, 255), np.uint8).tobytes()
        storage = _SRGB8_ALPHA8 if srgb else GL.RGBA
        self.TexImage2D(GL.TEXTURE_2D, 0, storage, *size, 0, GL.RGBA, GL.UNSIGNED_BYTE, green)
        self.BindFramebuffer(GL.FRAMEBUFFER, self.make("Framebuffers"))
        self.FramebufferTexture2D(GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT0, GL.TEXTURE_2D, texture, 0)
        if depth:
            renderbuffer, depth_and_stencil = 0x8D41, self.make("Renderbuffers")
            self.BindRenderbuffer(renderbuffer, depth_and_stencil)
            self.RenderbufferStorage(renderbuffer, 0x88F0, *size)
            for attachment in (0x8D00, 0x8D20):
                self.FramebufferRenderbuffer(GL.FRAMEBUFFER, attachment, renderbuffer, depth_and_stencil)
        assert self.CheckFramebufferStatus(GL.FRAMEBUFFER) == GL.FRAMEBUFFER_COMPLETE

    def read(self, size):
        """The lower left of the framebuffer, top row first."""
        pixels = np.empty((size[1], size[0], 4), np.uint8)
        self.ReadPixels(0, 0, *size, GL.RGBA, GL.UNSIGNED_BYTE, ctypes.c_void_p(pixels.ctypes.data))
        return pixels[::-1]

    def state(self):
        """Every value that the driver will give, found by asking for every constant there might be."""
        get, get_error, values = self.GetIntegerv, self.GetError, (ctypes.c_int * 512)()
        assert not get_error()

        def ask(function, *arguments):
            values[:16] = [0] * 16
            function(*arguments, values)
            return None if get_error() else values[:16]

        if self._queries is None:
            names = [*range(0xB00, 0x4008), *range(0x8000, 0x9400)]
            self._queries = [name for name in names if name not in _NOT_STATE and ask(get, name)]
        state = {hex(name): ask(get, name) for name in self._queries}
        for index in range(8):
            self.ActiveTexture(GL.TEXTURE0 + index)
            state[f"unit {index}"] = ask(get, GL.TEXTURE_BINDING_2D), ask(get, GL.SAMPLER_BINDING)
            state[f"attribute {index}"] = [
                *(ask(self.GetVertexAttribiv, index, n) for n in (*range(0x8622, 0x8626), 0x886A, 0x889F)),
                ask(self.GetVertexAttribPointerv, index, GL.VERTEX_ATTRIB_ARRAY_POINTER),
            ]
        self.ActiveTexture(state[hex(GL.ACTIVE_TEXTURE)][0])
        return state

    def count_objects(self):
        kinds = ("Texture", "Buffer", "Framebuffer", "VertexArray", "Program", "Shader")
        tests = {kind: getattr(self, f"Is{kind}") for kind in kinds}
        return {kind: sum(test(name) & 0xFF for name in range(1, 400)) for kind, test in tests.items()}


@contextlib.contextmanager
def intercepted(**stand_ins):
    """Gives a list that gathers (name, arguments) for back ends started inside. A stand-in is called in a
    function's place, with the real one as its first argument."""
    calls, look_up = [], Functions.__getattr__

    def look_up_and_wrap(functions, name):
        real = look_up(functions, name)

        def call(*arguments):
            calls.append((name, arguments))
            return stand_ins[name](real, *arguments) if name in stand_ins else real(*arguments)

        setattr(functions, name, call)
        return call

    with mock.patch.object(Functions, "__getattr__", look_up_and_wrap):
        yield calls


def shaders(calls):
    return [arguments[2]._obj.value.decode() for name, arguments in calls if name == "ShaderSource"]
