"""The kinds of OpenGL that we draw with, and what the current context's driver says of itself."""

import ctypes
import re
from dataclasses import replace
from typing import NamedTuple

from yuvkit.backends.gles import enums as GL
from yuvkit.backends.gles.functions import Functions
from yuvkit.backends.interface import Caps
from yuvkit.errors import BackendError, BackendUnavailableError, DeviceLostError


class Dialect(NamedTuple):
    """The least that a back end asks of a context."""

    name: str
    embedded: bool
    version: tuple[int, int]
    glsl: str
    modern: bool

    def __str__(self) -> str:
        return "OpenGL {}{}.{}".format("ES " * self.embedded, *self.version)


DIALECTS = {
    dialect.name: dialect
    for dialect in (
        Dialect("gles3", True, (3, 0), "300 es", modern=True),
        Dialect("gles2", True, (2, 0), "100", modern=False),
        Dialect("gl", False, (3, 3), "330 core", modern=True),
        Dialect("gl2", False, (2, 1), "120", modern=False),  # only in a host's context; the default on macOS
    )
}

_SOFTWARE = re.compile("llvmpipe|softpipe|swrast|swiftshader|software|gdi generic|basic render", re.I)
_ERRORS = {
    GL.INVALID_ENUM: "GL_INVALID_ENUM",
    GL.INVALID_VALUE: "GL_INVALID_VALUE",
    GL.INVALID_OPERATION: "GL_INVALID_OPERATION",
    GL.OUT_OF_MEMORY: "GL_OUT_OF_MEMORY",
    GL.INVALID_FRAMEBUFFER_OPERATION: "GL_INVALID_FRAMEBUFFER_OPERATION",
}
_FULL_PRECISION = 23  # bits of a float's mantissa
_BITS_WITHIN_A_TEXEL = 7  # what a position needs below the point to stay within the tolerance


def is_hardware(renderer: str) -> bool:
    return not _SOFTWARE.search(renderer)


class Driver:
    """With no `name`, the dialect is the best one that the context speaks."""

    def __init__(self, gl: Functions, name: str | None = None) -> None:
        self._gl = gl
        self._description = gl.text(GL.VERSION)
        numbers = re.search(r"(\d+)\.(\d+)", self._description)
        self.version = (int(numbers[1]), int(numbers[2])) if numbers else (0, 0)
        self.embedded = self._description.startswith("OpenGL ES")
        self.core = (
            not self.embedded
            and self.version >= (3, 2)
            and bool(gl.integer(GL.CONTEXT_PROFILE_MASK) & GL.CONTEXT_CORE_PROFILE_BIT)
        )
        self.dialect = self._choose_dialect(name)
        self.extensions = self._list_extensions()
        self.highp = self.dialect.name != "gles2" or self._mantissa_bits(GL.HIGH_FLOAT) > 0
        self.caps = self._state_caps()
        vendors = ("EXT", "KHR") if self.embedded else ("ARB",)
        vendor = next((vendor for vendor in vendors if f"GL_{vendor}_robustness" in self.extensions), None)
        self._was_reset = getattr(gl, f"GetGraphicsResetStatus{vendor}") if vendor else lambda: False

    def raise_any_error(self) -> None:
        error = self._gl.GetError()
        if error == GL.CONTEXT_LOST or self._was_reset():
            raise DeviceLostError(f"the {self.dialect} context on {self.caps.adapter} was reset")
        if error:
            for _ in _ERRORS:  # a driver may hold a flag for each
                self._gl.GetError()
            # Once memory has run out, all of a context's state is undefined.
            kind = DeviceLostError if error == GL.OUT_OF_MEMORY else BackendError
            raise kind(f"{self.caps.adapter} reported {_ERRORS.get(error, hex(error))}")

    def _choose_dialect(self, name: str | None) -> Dialect:
        wanted = [DIALECTS[name]] if name else DIALECTS.values()
        for dialect in wanted:
            # A core profile has no luminance textures.
            if (
                dialect.embedded == self.embedded
                and dialect.version <= self.version
                and (dialect.modern or not self.core)
            ):
                return dialect
        needed = DIALECTS[name] if name else "OpenGL ES 2.0, OpenGL 2.1 or an OpenGL 3.3 core profile"
        raise BackendUnavailableError(f"it needs {needed}, and the context is {self._description!r}")

    def _list_extensions(self) -> frozenset[str]:
        gl = self._gl
        if self.embedded or self.version < (3, 0):
            return frozenset(gl.text(GL.EXTENSIONS).split())
        count = gl.integer(GL.NUM_EXTENSIONS)
        return frozenset(gl.GetStringi(GL.EXTENSIONS, index).decode() for index in range(count))

    def _mantissa_bits(self, precision: int) -> int:
        """Of a fragment shader's floats; zero if it lacks that precision."""
        exponents, bits = (ctypes.c_int * 2)(), ctypes.c_int()
        self._gl.GetShaderPrecisionFormat(GL.FRAGMENT_SHADER, precision, exponents, ctypes.byref(bits))
        return bits.value

    def _state_caps(self) -> Caps:
        gl = self._gl
        renderer = gl.text(GL.RENDERER)
        limit = min(gl.integer(GL.MAX_TEXTURE_SIZE), *gl.integers(GL.MAX_VIEWPORT_DIMS, 2))
        caps = Caps(renderer, self._description, is_hardware(renderer), max_texture=limit)
        if self.dialect.modern:
            return caps
        caps = replace(caps, filters=("nearest", "bilinear"), tolerance=5, word_bytes=(1,))
        if self.embedded:
            bits = self._mantissa_bits(GL.HIGH_FLOAT if self.highp else GL.MEDIUM_FLOAT)
            if bits < _FULL_PRECISION:
                return replace(caps, exact_up_to=1 << max(0, bits - _BITS_WITHIN_A_TEXEL))
        return caps
