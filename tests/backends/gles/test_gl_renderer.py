"""Drawing in a host's context."""

import numpy as np
import pytest

import yuvkit as yk
from support import needs, qt, reference, windows
from support.backends import assert_within_tolerance
from support.hostile_gl import assert_draws_in_spoiled_context, use_a_program
from support.opengl import ONLY_ES_2, Host, intercepted, needs_mesa
from support.pictures import frame_of, noise
from support.processes import python, run_python
from yuvkit.backends.gles import enums as GL
from yuvkit.backends.gles.functions import Functions
from yuvkit.gl import GLRenderer

PICTURE = noise("nv12", (20, 14))
FRAME = frame_of(PICTURE)


@pytest.fixture
def host():
    with Host("gles3") as host:
        host.bind_framebuffer((96, 64))
        yield host


@pytest.mark.parametrize(("api", "dialect"), [("gles3", "gles3"), ("gl", "gl"), ("compatibility", "gl")])
def test_any_state_is_overridden_and_then_restored(api, dialect):
    assert_draws_in_spoiled_context(api, dialect)


@pytest.mark.parametrize(
    ("api", "dialect", "variables"),
    [("gles2", "gles2", ONLY_ES_2), ("compatibility", "gl2", {"MESA_GL_VERSION_OVERRIDE": "2.1"})],
)
def test_so_it_is_in_old_contexts(api, dialect, variables):
    needs_mesa()
    program = "import sys, support.hostile_gl as h; h.assert_draws_in_spoiled_context(*sys.argv[1:])"
    run_python(program, api, dialect, **variables)


def posing_as_nvidias_es(real, name):
    """A desktop context that calls itself OpenGL ES obeys every desktop setting, as NVIDIA's may."""
    return {GL.VENDOR: b"NVIDIA Corporation", GL.VERSION: b"OpenGL ES 3.2 NVIDIA"}.get(name) or real(name)


def test_so_it_is_where_opengl_es_obeys_desktop_settings():
    needs_mesa()
    extensions = b"GL_EXT_clip_cull_distance GL_EXT_sRGB_write_control"

    def get_string(real, name):
        return extensions if name == GL.EXTENSIONS else posing_as_nvidias_es(real, name)

    with intercepted(GetString=get_string):
        assert_draws_in_spoiled_context("compatibility", "gles3")


@pytest.mark.parametrize(
    ("mistake", "error"),
    [
        (lambda host: None, 0),
        (lambda host: host.Enable(0xFFFF), GL.INVALID_ENUM),
        (lambda host: host.Scissor(0, 0, -1, -1), GL.INVALID_VALUE),
        (lambda host: host.Uniform1i(0, 0), GL.INVALID_OPERATION),
    ],
)
@pytest.mark.parametrize("stand_ins", [{}, {"GetString": posing_as_nvidias_es}], ids=["own", "nvidia"])
def test_the_hosts_pending_error_is_left_for_it_and_no_other(host, stand_ins, mistake, error):
    mistake(host)
    with intercepted(**stand_ins), GLRenderer() as renderer:
        renderer.draw(FRAME, (20, 14))
    assert (host.GetError(), host.GetError()) == (error, 0)


def test_a_new_contexts_state_is_restored_too_and_tiles_and_overlays_draw(host):
    turned = noise("nv12", (20, 14), seed=1, rotation=90)
    logo = np.random.default_rng(0).integers(0, 256, (13, 19, 4), np.uint8)
    overlays = [
        yk.Image(logo, (5, 3)),
        yk.Box((40, 30, 30, 20), color=(0, 0, 255), opacity=0.5, space="view"),
    ]
    state = host.state()
    with GLRenderer() as renderer:
        tiles = [yk.Tile(FRAME, (0, 0, 48, 64)), yk.Tile(frame_of(turned), (48, 0, 48, 64))]
        renderer.draw(tiles, (96, 64), overlays=overlays)
    assert host.state() == state

    layer = np.zeros((64, 96, 4))
    layer[3:16, 5:24], layer[30:50, 40:70] = logo, (0, 0, 255, 127.5)
    layer[32:48, 42:68] = 0
    below = np.hstack([reference.render(picture, (48, 64)) for picture in (PICTURE, turned)])[..., :3]
    expected = below + layer[..., 3:] / 255 * (layer[..., :3] - below)
    errors = np.abs(host.read((96, 64))[..., :3] - np.floor(expected + 0.5))
    assert_within_tolerance(errors, "gles3", "bilinear", layers=1)


def test_changing_sizes_leaks_nothing(host):
    with GLRenderer() as renderer:
        counts = []
        for side in range(20, 26):
            renderer.draw(
                frame_of(noise("nv12", (side, side))), (side + 9,) * 2, view=yk.View(filter="bicubic")
            )
            counts.append(host.count_objects())
    assert counts[0] == counts[-1]


def test_a_program_that_the_host_has_deleted_is_not_used_again(host):
    host.DeleteProgram(use_a_program(host))
    with GLRenderer() as renderer:
        renderer.draw(FRAME, (20, 14))
    assert not host.GetError()


def test_it_draws_and_deletes_only_in_its_own_context(host):
    renderer = GLRenderer()
    renderer.draw(FRAME, (20, 14))
    with Host("gles3") as other:
        other.bind_framebuffer((8, 8))
        other.bind_framebuffer((8, 8))
        objects = other.count_objects()
        with pytest.raises(yk.BackendError, match="is not current"):
            renderer.draw(FRAME, (20, 14))
        renderer.close()
        assert other.count_objects() == objects
    with pytest.raises(yk.BackendError, match="closed"):
        renderer.draw(FRAME, (20, 14))


def test_it_needs_a_current_context():
    with pytest.raises(yk.BackendError, match="no OpenGL context is current"):
        GLRenderer()


@pytest.mark.parametrize("size", [(0, 5), "big", "past the limit"])
def test_a_wrong_size_leaves_the_state_alone(host, size):
    if size == "past the limit":
        size = (Functions(host.context.address_of).integer(GL.MAX_TEXTURE_SIZE) + 1, 4)
    state = host.state()
    with GLRenderer() as renderer, pytest.raises(yk.Error):
        renderer.draw(FRAME, size)
    assert host.state() == state


def test_the_example_draws_under_qts_own_painting(screen, tmp_path):
    qt.run_python("pass")
    clip = tmp_path / "clip_20x14.nv12"
    clip.write_bytes(b"".join(plane.tobytes() for plane in FRAME.planes))
    command = python(
        "import os, runpy, sys; os.environ['QT_QPA_PLATFORM'] = 'xcb'; runpy.run_path(sys.argv.pop(1))",
        needs.ROOT / "examples" / "host_gl_context.py",
        clip,
    )

    def shows_both(pixels):
        height, width = pixels.shape[:2]
        expected = reference.render(PICTURE, (width, height))[..., :3]
        painted = np.abs(pixels - expected.astype(int)).max(axis=2) > 2
        return 0 < painted.mean() < 0.05 and (pixels[painted] == (255, 255, 0)).all()

    with windows.program(screen, command, "^Our own context$") as program:
        program.wait_until(shows_both)


@pytest.mark.parametrize("api", ["gles3", "gl"])
def test_looks_and_effects_that_keep_changing_draw_and_leave_nothing_behind(api):
    picture, counts = noise("p010", (20, 14), transfer="hlg", rotation=90), []
    with Host(api) as host, GLRenderer() as renderer:
        host.bind_framebuffer((30, 20))
        state = host.state()
        for index in range(12):
            effect = yk.Effect(
                "void mainImage(out vec4 o, vec2 p) {"
                " o = texelFetch(iChannel0, ivec2(gl_FragCoord.xy), 0).bgra;"
                f" o *= min(dFdy(p.y), {1 + index}.); }}"
            )
            look = {"filter": "nearest", "levels": (index, 1000), "gamma": 1 + index / 100}
            renderer.draw(frame_of(picture), (30, 20), view=yk.View(effect=effect, **look))
            assert host.state() == state
            counts.append(host.count_objects())
        assert reference.errors(host.read((30, 20))[..., 2::-1], picture, (30, 20), **look).max() <= 2
    assert counts[-1] == counts[-3]
