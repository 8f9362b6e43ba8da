"""The bytecode in the package is what its source compiles to, and there is some for every pass."""

import importlib.util
import itertools
import os

import pytest

from support.needs import ROOT
from yuvkit.backends.d3d9 import shaders as d3d9
from yuvkit.backends.d3d11 import shaders as d3d11
from yuvkit.backends.shaders import compiled, legacy, modern
from yuvkit.backends.shaders.bytecode import bytecode

ALL_LANES = [lanes for count in range(1, 5) for lanes in itertools.product((1, 2, 4), repeat=count)]


@pytest.fixture(scope="module")
def tool():
    spec = importlib.util.spec_from_file_location("compile_hlsl", ROOT / "tools" / "compile_hlsl.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def test_it_was_compiled_from_the_present_source(tool):
    assert tool.digest() == compiled.SOURCES_SHA256, "run: tools/wine-python tools/compile_hlsl.py"


@pytest.mark.skipif("WINEPREFIX" not in os.environ, reason="it needs the very compiler that wine-python has")
def test_compiling_again_gives_the_same_bytes(tool):
    for name, text in list(tool.sources().items())[::9]:
        assert tool.compile_shader(name, text) == bytecode(name), name


def test_any_format_finds_a_shader():
    for lanes, fields, wide in itertools.product(ALL_LANES, (False, True), (0, 2, 3)):
        for prepass in {False, len(lanes) == 1 and wide > 0}:
            for form in d3d11.forms_of(modern.ModernVariant(lanes, fields, wide, prepass)):
                assert bytecode(d3d11.name_of(form)).startswith(b"DXBC")
        assert bytecode(d3d9.name_of(legacy.LegacyVariant(lanes))).startswith(b"\x00\x02\xff\xff")  # ps_2_0
