"""Compile the HLSL shaders into src/yuvkit/backends/shaders/compiled.py, with Microsoft's compiler.

tools/wine-python tools/compile_hlsl.py     (on Windows: python tools/compile_hlsl.py)
"""

import base64
import hashlib
import json
import sys
import textwrap
import zlib
from ctypes import c_size_t, c_void_p
from pathlib import Path

from yuvkit.backends.com import OUT, UINT, Function
from yuvkit.backends.d3d9 import shaders as d3d9
from yuvkit.backends.d3d11 import shaders as d3d11
from yuvkit.backends.hlsl_compiler import DLL, HlslError, ID3D10Blob, compile_hlsl
from yuvkit.backends.shaders import shader_source
from yuvkit.errors import BackendUnavailableError

SHADERS = Path(__file__).resolve().parents[1] / "src" / "yuvkit" / "backends" / "shaders"

D3DCOMPILE_OPTIMIZATION_LEVEL3 = 0x8000
D3DCOMPILE_WARNINGS_ARE_ERRORS = 0x40000
D3DCOMPILER_STRIP_REFLECTION_DATA = 1
D3DStripShader = Function(DLL, "D3DStripShader", c_void_p, c_size_t, UINT, OUT)


def sources():
    """The whole text of each shader, by a name that starts with its profile."""
    return {
        "vs_4_0": shader_source("modern_d3d11.hlsl", d3d11.COMPILED[0].switches()),
        **{
            d3d11.name_of(variant): shader_source("modern_d3d11.hlsl", variant.switches())
            for variant in d3d11.COMPILED
        },
        **dict.fromkeys(("vs_2_0", "vs_3_0"), shader_source("legacy.hlsl", d3d9.COMPILED[0].switches())),
        **{
            d3d9.name_of(variant): shader_source("legacy.hlsl", variant.switches())
            for variant in d3d9.COMPILED
        },
    }


def digest():
    return hashlib.sha256(repr(sources()).encode()).hexdigest()


def compile_shader(name, text):
    profile, flags = name.split()[0], D3DCOMPILE_OPTIMIZATION_LEVEL3 | D3DCOMPILE_WARNINGS_ARE_ERRORS
    try:
        code = compile_hlsl(text, "place" if profile.startswith("vs") else "shade", profile, flags)
    except (HlslError, BackendUnavailableError) as why:
        sys.exit(f"{name}: {why}")
    if not code.startswith(b"DXBC"):  # only that container can be stripped
        return code
    return ID3D10Blob.out_of(D3DStripShader, code, len(code), D3DCOMPILER_STRIP_REFLECTION_DATA).read()


def main():
    compiled = {name: compile_shader(name, text) for name, text in sources().items()}
    index = json.dumps({name: len(code) for name, code in compiled.items()}).encode()
    packed = base64.b64encode(zlib.compress(index + b"\n" + b"".join(compiled.values()), 9)).decode()
    lines = [
        '"""Written by tools/compile_hlsl.py from the sources here, and read by bytecode.py."""',
        "",
        f'SOURCES_SHA256 = "{digest()}"',
        'PACKED = """',
        *textwrap.wrap(packed, 108),
        '"""',
    ]
    (SHADERS / "compiled.py").write_text("\n".join(lines) + "\n", newline="\n")


if __name__ == "__main__":
    main()
