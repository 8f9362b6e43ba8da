"""The OpenGL functions in use, as a ctypes table."""

import ctypes
import sys
from collections.abc import Callable
from typing import Any

from yuvkit.errors import BackendUnavailableError

_TYPES = {
    "b": ctypes.c_ubyte,
    "f": ctypes.c_float,
    "i": ctypes.c_int,
    "n": ctypes.c_ssize_t,
    "p": ctypes.c_void_p,
    "s": ctypes.c_char_p,
    "u": ctypes.c_uint,
    "v": None,
}

# The result, then the arguments. "..." marks a call that may take long, and so releases the GIL. The rest
# keep it: beside a busy thread, winning it back would cost milliseconds for each of a frame's many calls.
SIGNATURES = {
    "ActiveTexture": "v:u",
    "AttachShader": "v:uu",
    "BindAttribLocation": "v:uus",
    "BindBuffer": "v:uu",
    "BindFramebuffer": "v:uu",
    "BindSampler": "v:uu",
    "BindTexture": "v:uu",
    "BindVertexArray": "v:u",
    "BlendEquationSeparate": "v:uu",
    "BlendFuncSeparate": "v:uuuu",
    "BufferData": "v:unpu",
    "CheckFramebufferStatus": "u:u",
    "Clear": "v:u...",
    "ClipControl": "v:uu",
    "ClipControlEXT": "v:uu",
    "ColorMask": "v:bbbb",
    "CompileShader": "v:u...",
    "CreateProgram": "u:",
    "CreateShader": "u:u",
    "DeleteBuffers": "v:ip",
    "DeleteFramebuffers": "v:ip",
    "DeleteProgram": "v:u",
    "DeleteShader": "v:u",
    "DeleteTextures": "v:ip",
    "DeleteVertexArrays": "v:ip",
    "Disable": "v:u",
    "DisableVertexAttribArray": "v:u",
    "DrawArrays": "v:uii",
    "Enable": "v:u",
    "EnableVertexAttribArray": "v:u",
    "FramebufferTexture2D": "v:uuuui",
    "GenBuffers": "v:ip",
    "GenFramebuffers": "v:ip",
    "GenTextures": "v:ip",
    "GenVertexArrays": "v:ip",
    "GetError": "u:",
    "GetGraphicsResetStatusARB": "u:",
    "GetGraphicsResetStatusEXT": "u:",
    "GetGraphicsResetStatusKHR": "u:",
    "GetIntegerv": "v:up",
    "GetProgramInfoLog": "v:uipp",
    "GetProgramiv": "v:uup...",
    "GetShaderInfoLog": "v:uipp",
    "GetShaderPrecisionFormat": "v:uupp",
    "GetShaderiv": "v:uup...",
    "GetString": "s:u",
    "GetStringi": "s:uu",
    "GetUniformLocation": "i:us",
    "GetVertexAttribPointerv": "v:uup",
    "GetVertexAttribiv": "v:uup",
    "IsEnabled": "b:u",
    "IsProgram": "b:u",
    "LinkProgram": "v:u...",
    "MapBufferRange": "p:unnu...",
    "PixelStorei": "v:ui",
    "PolygonMode": "v:uu",
    "PolygonModeANGLE": "v:uu",
    "PolygonModeNV": "v:uu",
    "ReadPixels": "v:iiiiuup...",
    "ShaderSource": "v:uipp",
    "TexImage2D": "v:uiiiiiuup",
    "TexParameteri": "v:uui",
    "TexSubImage2D": "v:uiiiiiuup...",
    "Uniform1f": "v:if",
    "Uniform1i": "v:ii",
    "Uniform4fv": "v:iip",
    "Uniform4iv": "v:iip",
    "UnmapBuffer": "b:u",
    "UseProgram": "v:u",
    "VertexAttribPointer": "v:uiubip",
    "Viewport": "v:iiii",
}


def foreign_function(address: int, signature: str) -> Any:
    result, arguments = signature.removesuffix("...").split(":")
    kind: Any = ctypes.CFUNCTYPE if signature.endswith("...") else ctypes.PYFUNCTYPE
    if sys.platform == "win32" and sys.maxsize < 1 << 32:
        kind = ctypes.WINFUNCTYPE
    return kind(*(_TYPES[code] for code in result + arguments))(address)


class Functions:
    """One context's functions, less their `gl` prefix. Each is looked up when it is first used."""

    def __init__(self, address_of: Callable[[str], int]) -> None:
        self._address_of = address_of
        self._integers = (ctypes.c_int * 4)()

    def __getattr__(self, name: str) -> Any:
        if name not in SIGNATURES:
            raise AttributeError(name)
        if not (address := self._address_of(f"gl{name}")):
            raise BackendUnavailableError(f"the OpenGL driver lacks gl{name}; update it")
        function = foreign_function(address, SIGNATURES[name])
        setattr(self, name, function)
        return function

    def ask(self, getter: Any, *arguments: int) -> int:
        """The integer that a function stores through its last argument."""
        self._integers[0] = 0
        getter(*arguments, self._integers)
        return int(self._integers[0])

    def integer(self, name: int) -> int:
        return self.ask(self.GetIntegerv, name)

    def integers(self, name: int, count: int) -> list[int]:
        self.GetIntegerv(name, self._integers)
        return self._integers[:count]

    def text(self, name: int) -> str:
        return str((self.GetString(name) or b"").decode(errors="replace"))

    def create(self, generator: Any) -> int:
        return self.ask(generator, 1) & 0xFFFFFFFF

    def delete(self, deleter: Any, name: int) -> None:
        deleter(1, ctypes.byref(ctypes.c_uint(name)))
