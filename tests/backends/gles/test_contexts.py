"""Our own context: sharing a thread with others', failing, and being lost."""

import ctypes
import gc
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import yuvkit as yk
from support.backends import assert_draws, open_renderer
from support.opengl import Host, intercepted, needs_mesa
from support.pictures import frame_of, noise
from support.processes import run_python
from yuvkit.backends.gles import egl, programs
from yuvkit.backends.gles import enums as GL
from yuvkit.backends.gles.window_systems import current_context

PICTURE = noise("nv12", (20, 14))


def assert_works(renderer):
    assert_draws(renderer, PICTURE, frame_of(PICTURE), filter="nearest")


def test_renderers_take_turns_and_the_host_keeps_its_context():
    with Host("gl") as host:
        with open_renderer("gles3") as one, open_renderer("gles2") as other:
            for renderer in (one, other, one):
                assert_works(renderer)
                assert current_context().handles == host.context.handles
        assert current_context().handles == host.context.handles
        assert not any(host.count_objects().values())


def test_a_renderer_moves_between_threads():
    with ThreadPoolExecutor(1) as worker, worker.submit(open_renderer, "gles3").result() as renderer:
        for _ in range(2):
            assert_works(renderer)
            worker.submit(assert_works, renderer).result()
        assert renderer.stats.recoveries == 0 and current_context() is None


def test_a_glx_host_keeps_its_context_even_after_its_window_has_gone(screen):
    program = """
        from ctypes import CDLL, c_int, c_void_p
        import yuvkit as yk
        from support.backends import assert_draws
        from support.pictures import frame_of, noise
        from support.windows import shows

        library = CDLL("libGL.so.1")
        def call(name, *arguments):
            function = getattr(library, name)
            function.restype = c_void_p
            return c_void_p(function(*arguments))

        display = call("XOpenDisplay", None)
        visual = call("glXChooseVisual", display, 0, (c_int * 2)(4, 0))
        root = call("XDefaultRootWindow", display)
        window = call("XCreateSimpleWindow", display, root, 0, 0, 8, 8, 0, 0, 0)
        context = call("glXCreateContext", display, visual, None, 1)
        picture = noise("nv12", (20, 14))
        with yk.Renderer("gles3") as renderer, yk.Window(size=(20, 14), backend="gles2", vsync=False) as ours:
            ours.draw(frame_of(picture))
            call("glXMakeCurrent", display, window, context)  # fatal, had we left an EGL context current
            assert_draws(renderer, picture, frame_of(picture))
            ours.draw(frame_of(picture), view=yk.View(filter="nearest"))
            assert shows(ours.read_pixels(), picture, filter="nearest")
            assert call("glXGetCurrentContext").value == context.value != None
            call("XDestroyWindow", display, window)
            assert_draws(renderer, picture, frame_of(picture))
            assert renderer.stats.recoveries == ours.stats.recoveries == 0
    """
    run_python(program, env=screen.env)


def test_a_context_that_was_destroyed_is_rebuilt():
    with open_renderer("gles3") as renderer:
        assert_works(renderer)
        renderer.backend._context.close()
        assert_works(renderer)
        assert renderer.stats.recoveries == 1


@pytest.mark.parametrize(
    ("function", "answer"),
    [("GetError", GL.CONTEXT_LOST), ("GetError", GL.OUT_OF_MEMORY), ("GetGraphicsResetStatusEXT", 0x8255)],
)
def test_a_reset_or_exhausted_context_is_rebuilt(function, answer):
    answers = []
    fault = {function: lambda real: answers.pop() if answers else real()}
    with intercepted(**fault), open_renderer("gles3") as renderer:
        answers.append(answer)
        assert_works(renderer)
        assert renderer.stats.recoveries == 1


def test_any_other_error_is_raised_once():
    modes = [0xFFFF]
    draw = {"DrawArrays": lambda real, mode, *rest: real(modes.pop() if modes else mode, *rest)}
    with intercepted(**draw), open_renderer("gles2") as renderer:
        with pytest.raises(yk.BackendError, match="GL_INVALID_ENUM"):
            assert_works(renderer)
        assert_works(renderer)


@pytest.mark.parametrize(
    ("fragment", "message"),
    [
        ("void main() { gl_FragColor = undeclared; }", "cannot compile a fragment shader: .*undeclared"),
        ("void undefined(); void main() { undefined(); }", "(?s)cannot link .*undefined"),
    ],
)
def test_shader_failures_carry_the_drivers_log(monkeypatch, fragment, message):
    with open_renderer("gles2") as renderer:
        with monkeypatch.context() as patch, pytest.raises(yk.BackendError, match=message):
            real = programs.shader_source
            patch.setattr(
                programs,
                "shader_source",
                lambda name, switches: fragment if "frag" in name else real(name, switches),
            )
            assert_works(renderer)
        assert_works(renderer)


@pytest.mark.parametrize("closed", [True, False], ids=["closed", "forgotten"])
def test_the_context_goes_with_its_renderer(closed):
    renderer = open_renderer("gles2")
    display, _, _, context = renderer.backend._context.handles
    query = egl._library().system.function("eglQueryContext", "u:ppip")

    def exists():
        return query(display, context, 0x3028, ctypes.byref(ctypes.c_int()))

    assert exists()
    if closed:
        renderer.close()
    else:
        del renderer
        gc.collect()
    assert not exists()


def test_an_adapter_is_chosen_among_the_devices():
    needs_mesa()
    with open_renderer("gles3"), yk.Renderer("gles3", adapter="llvmpipe") as renderer:
        assert "llvmpipe" in renderer.backend.caps.adapter and not renderer.backend.caps.hardware
        assert_works(renderer)
    with pytest.raises(yk.BackendError, match=r"no adapter matches 'voodoo'.*\d: llvmpipe"):
        yk.Renderer("gles3", adapter="voodoo")


def test_a_driver_with_no_surfaceless_contexts_gets_a_pbuffer(monkeypatch):
    open_renderer("gles2").close()
    monkeypatch.setattr(egl._library(), "extensions", lambda display: [])
    with open_renderer("gles2") as renderer:
        assert renderer.backend._context.handles[1]
        assert_works(renderer)


@pytest.mark.parametrize(("platform", "instead"), [("win32", "d3d11"), ("darwin", "metal")])
def test_desktop_gl_needs_a_window_on_other_systems(monkeypatch, platform, instead):
    open_renderer("gl").close()
    monkeypatch.setattr(sys, "platform", platform)
    with pytest.raises(yk.BackendError, match=f"needs a window; use {instead}"):
        yk.Renderer("gl")
