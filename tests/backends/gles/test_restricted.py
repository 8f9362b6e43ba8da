"""Drivers that offer the least, or nothing. Mesa reads its variables once, so each is a fresh process."""

import json

import pytest

from support.backends import assert_draws, open_renderer
from support.opengl import BARE_ES_3, ONLY_ES_2, intercepted, needs_mesa, shaders
from support.pictures import frame_of, noise
from support.processes import run_python
from yuvkit.backends.gles import enums as GL
from yuvkit.backends.gles.functions import SIGNATURES

DRAW_AND_REPORT = """
    import json, sys
    import yuvkit as yk
    from support.backends import assert_draws, open_renderer
    from support.opengl import intercepted, shaders
    from support.pictures import frame_of, noise

    with intercepted() as calls, open_renderer(sys.argv[1]) as renderer:
        for format in sys.argv[2:]:
            picture = noise(format, (37, 18))
            assert_draws(renderer, picture, frame_of(picture, padding=6), filter="nearest")
            assert_draws(renderer, picture, frame_of(picture, padding=3), (50, 31))
        picture = noise("nv12", (37, 18), rotation=90, crop=(3, 1, 30, 15))
        assert_draws(renderer, picture, frame_of(picture), (21, 23), "bicubic")
        renderer.render(frame_of(picture), (64, 64), overlays=[yk.Text("A")])

    def seen(function, *places):
        return sorted({arguments[n] for name, arguments in calls if name == function for n in places})

    print(json.dumps({
        "driver": renderer.backend.caps.driver,
        "functions": sorted(dict(calls)),
        "settings": seen("PixelStorei", 0),
        "formats": seen("TexImage2D", 2, 6, 7),
        "framebuffers": seen("BindFramebuffer", 0),
        "versions": sorted({shader.splitlines()[0] for shader in shaders(calls)}),
    }))
"""

# Those of our table that OpenGL ES 2.0 lacks. Mesa lets most of them work all the same.
BEYOND_ES_2 = {
    *("BindSampler", "BindVertexArray", "DeleteVertexArrays", "GenVertexArrays", "GetStringi"),
    *("MapBufferRange", "UnmapBuffer", "ClipControl", "PolygonMode"),
}


def test_es_2_uses_nothing_newer():
    needs_mesa()
    formats = ("i420", "nv12", "yuyv", "p010", "v210", "bgr24", "bgra", "rgb565")
    used = json.loads(run_python(DRAW_AND_REPORT, "gles2", *formats, **ONLY_ES_2))
    assert used["driver"].startswith("OpenGL ES 2.0")
    assert set(SIGNATURES) > BEYOND_ES_2 and not BEYOND_ES_2 & set(used["functions"])
    assert used["settings"] == [GL.UNPACK_ALIGNMENT]
    assert set(used["formats"]) == {GL.LUMINANCE, GL.LUMINANCE_ALPHA, GL.RGB, GL.RGBA, GL.UNSIGNED_BYTE}
    assert used["framebuffers"] == [GL.FRAMEBUFFER]
    assert used["versions"] == ["#version 100"]


@pytest.mark.parametrize(
    ("name", "variables", "driver", "version"),
    [
        ("gles3:planes", BARE_ES_3, "OpenGL ES 3.0", "#version 300 es"),
        ("gl", {"MESA_GL_VERSION_OVERRIDE": "3.3"}, "3.3 (Core", "#version 330 core"),
    ],
)
def test_the_least_modern_contexts_are_enough(name, variables, driver, version):
    needs_mesa()
    used = json.loads(run_python(DRAW_AND_REPORT, name, "nv12", "p010", **variables))
    assert used["driver"].startswith(driver)
    assert used["versions"] == [version]


@pytest.mark.parametrize(
    ("name", "variables", "reason"),
    [
        ("gles3", ONLY_ES_2, "no OpenGL ES 3.0"),
        ("gl", {"MESA_GL_VERSION_OVERRIDE": "2.1"}, "no OpenGL 3.3"),
        ("gles2", {"__EGL_VENDOR_LIBRARY_FILENAMES": "none.json"}, "install the GPU's EGL driver"),
        ("gles2", {"LIBGL_DRIVERS_PATH": "none", "MESA_LOADER_DRIVER_OVERRIDE": "none"}, "no driver starts"),
    ],
)
def test_a_driver_that_falls_short_is_refused_with_the_reason(name, variables, reason):
    needs_mesa()
    program = """
        import sys, yuvkit as yk
        try:
            yk.Renderer(sys.argv[1])
        except yk.BackendError as why:
            print(why)
    """
    assert reason in run_python(program, name, **variables)


def test_es_2_states_what_it_lacks():
    with open_renderer("gles2") as renderer:
        caps = renderer.backend.caps
    assert (caps.filters, caps.tolerance, caps.word_bytes) == (("nearest", "bilinear"), 5, (1,))


def test_without_highp_it_is_exact_up_to_the_size_that_it_states():
    def no_highp(real, stage, precision, exponents, bits):
        if precision != GL.HIGH_FLOAT:
            real(stage, precision, exponents, bits)

    # On a processor with half floats, llvmpipe really computes mediump in 16 bits.
    with intercepted(GetShaderPrecisionFormat=no_highp) as calls, open_renderer("gles2") as renderer:
        side = renderer.backend.caps.exact_up_to or 64
        for options in ({}, {"crop": (1, 1, side - 3, side - 2)}):
            picture = noise("nv12", (side - 1, side), **options)
            assert_draws(renderer, picture, frame_of(picture), filter="nearest")
            assert_draws(renderer, picture, frame_of(picture), (40, 37), fit="stretch")
    assert {"#define HIGHP 0" in shader for shader in shaders(calls)} == {True}
