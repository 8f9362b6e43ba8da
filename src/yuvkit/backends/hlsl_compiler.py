"""Windows's own HLSL compiler. Only effects need it at run time."""

import ctypes
from ctypes import c_size_t, c_void_p

from yuvkit.backends.com import OUT, UINT, Function, IUnknown, Method, system_dll
from yuvkit.backends.hresult import CallError
from yuvkit.backends.shaders.effects import EffectShader
from yuvkit.errors import BackendUnavailableError, EffectError

DLL = "d3dcompiler_47.dll"
D3DCOMPILE_ENABLE_BACKWARDS_COMPATIBILITY = 0x1000
D3DCompile = Function(DLL, "D3DCompile", c_void_p, c_size_t, *[c_void_p] * 5, UINT, UINT, OUT, OUT)


class ID3D10Blob(IUnknown):
    GetBufferPointer = Method(3, returns=c_void_p)
    GetBufferSize = Method(4, returns=c_size_t)

    def read(self) -> bytes:
        return ctypes.string_at(self.GetBufferPointer(), self.GetBufferSize())


class HlslError(Exception):
    """Its text is the compiler's log."""


def compile_hlsl(source: str, entry: str, profile: str, flags: int) -> bytes:
    # Wine's compiler, which miscompiles in silence, says so in its header.
    if b"Wine builtin DLL" in ctypes.string_at(system_dll(DLL)._handle, 128):
        raise BackendUnavailableError(f"{DLL} is Wine's own; install Microsoft's")
    text, log = source.encode(errors="replace"), ID3D10Blob()
    names = (b"effect", None, None, entry.encode(), profile.encode())
    try:
        return ID3D10Blob.out_of(D3DCompile, text, len(text), *names, flags, 0, ..., log.pointer).read()
    except CallError as why:
        raise HlslError(log.read().decode(errors="replace").rstrip("\0") if log.pointer else why) from None


def compile_effect(shader: EffectShader, model: int) -> bytes:
    """With either generation's syntax, so that one file serves both APIs."""
    source = shader.source("effect.hlsl", YK_MODEL=model)
    try:
        return compile_hlsl(source, "yk_shade", f"ps_{model}_0", D3DCOMPILE_ENABLE_BACKWARDS_COMPATIBILITY)
    except HlslError as why:
        raise shader.error_in_log(source, str(why)) from None
    except BackendUnavailableError as why:
        raise EffectError(f"an HLSL effect needs the system's shader compiler: {why}") from why
