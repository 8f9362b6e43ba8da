import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import yuvkit as yk
from support import needs
from support.backends import open_renderer
from support.pictures import frame_of, noise
from support.processes import run_python
from yuvkit.backends.shaders import modern
from yuvkit.picture.formats import FORMATS
from yuvkit.scene.effect import Effect
from yuvkit.scene.lowering import GpuProfile, RenderPass, lower
from yuvkit.scene.plan import plan
from yuvkit.scene.view import View

NAGA = "naga-wasm@30.1.0"

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="runs on Mesa's Vulkan driver")


def test_a_lost_device_is_rebuilt_for_everyone_who_shared_it(screen):
    open_renderer("vulkan").close()
    program = """
        import numpy as np, yuvkit as yk
        from support import reference
        from support.backends import assert_draws
        from support.pictures import frame_of, noise

        def lose(owner):
            owner.backend._device._device.destroy()

        picture = noise("nv12", (37, 19))
        frame, large = frame_of(picture), yk.Frame.from_planes([np.full((2100, 2100), 77, "u1")], "gray")
        with yk.Renderer("wgpu") as renderer, yk.Window(size=(74, 38), backend="vulkan") as window:
            assert renderer.backend._device._device is window.backend._device._device
            window.draw(frame)
            assert_draws(renderer, picture, frame)
            lose(renderer)
            assert_draws(renderer, picture, frame)
            assert reference.errors(window.read_pixels(), picture, (74, 38)).max() <= 2
            for _ in range(3):
                renderer.render(large, (5, 5))
            lose(window)
            window.draw(frame, view=yk.View(filter="nearest"))
            assert reference.errors(window.read_pixels(), picture, (74, 38), filter="nearest").max() <= 1
            assert (renderer.render(large, (5, 5))[..., 0] == 77).all()
            print(renderer.stats.recoveries, window.stats.recoveries)
            lose(window)
    """
    assert run_python(program, env=screen.env).split() == ["2", "2"]


@pytest.mark.parametrize("next_call", ["a staged upload", "a redraw"])
def test_no_call_reaches_a_lost_device_that_would_abort_on_it(screen, next_call):
    open_renderer("vulkan").close()
    program = """
        import sys, numpy as np, yuvkit as yk
        from yuvkit.scene.plan import plan

        large = yk.Frame.from_planes([np.full((1100, 1100), 77, "u1")], "gray")
        version = 0 if sys.argv[1] == "a redraw" else None
        with yk.Window(size=(64, 64), backend="vulkan") as window:
            for turn in range(5):
                if turn == 4:
                    device = window.backend._device._device
                    device.destroy()
                    device._poll_wait()  # which frees its buffers
                window._presenter.supervisor.present(plan(large, (64, 64), keys=[(0, version)]))
            print(window.stats.recoveries, window.backend.read_pixels()[9, 9, 0])
    """
    assert run_python(program, next_call, env=screen.env).split() == ["1", "77"]


@pytest.mark.parametrize("side", [8, 1100], ids=["written", "staged"])
def test_a_command_that_wgpu_refuses_is_an_error_and_the_next_frame_draws(side):
    open_renderer("vulkan").close()
    program = """
        import sys, numpy as np, yuvkit as yk
        from unittest import mock

        frame = yk.Frame.from_planes([np.full((int(sys.argv[1]),) * 2, 77, "u1")], "gray")
        with yk.Renderer("vulkan") as renderer:
            device = renderer.backend._device
            write = device.write_textures
            too_low = lambda writes: write([(texture, words, 5) for texture, words, _ in writes])
            try:
                with mock.patch.object(device, "write_textures", too_low):
                    renderer.render(frame, (4, 4))
            except yk.BackendError as why:
                level = renderer.render(frame, (4, 4))[1, 1, 0]
                print("overrun" in str(why), level, renderer.stats.recoveries)
    """
    assert run_python(program, side).split() == ["True", "77", "0"]


def test_the_type_look_up_agrees_with_cffi():
    program = """
        from yuvkit.backends.wgpu_backend.internals import ffi, look_up_simple_types
        names = ["WGPUExtent3D *", "WGPUExtent3D", "WGPUCommandBuffer[]", "uint32_t []", "char *", "void *"]
        names.append("int (*)(int)")
        parsed = [ffi._parser.parse_type(name) for name in names]
        look_up_simple_types()
        calls, parse = [], ffi._parser._parse
        ffi._parser._parse = lambda text: calls.append(text) or parse(text)
        assert [ffi._parser.parse_type(name) for name in names] == parsed
        print(len(calls))
    """
    assert run_python(program).strip() == "1"  # the last is not simple


def every_program():
    steps = [RenderPass((), (0, 0, 0, 0))]
    floats = [yk.Frame.from_array(np.zeros((8, 8, len(name)), np.float32), name) for name in ("rgb", "rgba")]
    for frame in [*(frame_of(noise(format, (8, 8))) for format in FORMATS), *floats]:
        for filter in ("bilinear", "bicubic", "lanczos"):
            _, _, shading, pixels = plan(frame, (5, 5), View(filter=filter)).quads[-1]
            lowered = lower(shading, pixels.planes, GpuProfile("modern"))
            steps += (lowered.final, *lowered.prepasses)
    return set(map(modern.variant, steps))


def test_every_shader_translates_for_metal_and_direct3d():
    folder = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "yuvkit-tests" / NAGA
    if not (folder / "node_modules" / "naga-wasm").exists():
        folder.mkdir(parents=True, exist_ok=True)
        if subprocess.run([needs.program("npm"), "install", "--prefix", folder, NAGA]).returncode:
            needs.missing(f"npm could not install {NAGA}")
    script = """
        import { readFileSync } from "node:fs";
        import { parseGlsl, validate, writeHlsl, writeMsl } from "naga-wasm";
        console.log(JSON.stringify(JSON.parse(readFileSync(0, "utf8")).map(([source, stage]) => {
            const module = parseGlsl(source, { stage }), info = validate(module);
            return [writeMsl(module, info), writeHlsl(module, info)];
        })));
    """
    glsl, variants = needs.module("yuvkit.backends.wgpu_backend.gpu").glsl, sorted(every_program())
    sources = [
        (glsl(variants[0], True), "vertex"),
        *((glsl(variant, False), "fragment") for variant in variants),
    ]
    command = [needs.program("node"), "--input-type=module", "-e", script]
    done = subprocess.run(command, cwd=folder, input=json.dumps(sources), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    translations = json.loads(done.stdout)
    assert len(translations) == len(sources) > 20
    for (_, stage), (msl, hlsl) in zip(sources, translations, strict=True):
        assert f"{stage} main_Output main_(" in msl
        assert ("SV_Position" if stage == "vertex" else "SV_Target0") in hlsl


BRANCHING = """
    uniform float k;
    void mainImage(out vec4 o, vec2 p) {
        o = vec4(p.x);
        if (k > 0.5) for (int j = 0; j < 3; j++) {
            o = sin(o * k + p.x) + cos(o * k) * pow(abs(o), vec4(k));
            o += texture(iChannel0, o.xy) * atan(o.x, o.y) + asin(fract(o * k)) * k;
        }
    }
"""


@pytest.mark.parametrize(
    "view", [View(filter="bicubic"), View(effect=Effect(BRANCHING, {"k": 0.7}))], ids=["bicubic", "effect"]
)
def test_the_driver_keeps_no_memory_for_each_draw(view):
    """Lavapipe 22 kept a megabyte or two whenever a branch depended on uniforms alone."""

    def megabytes_after(draws):
        for _ in range(draws):
            renderer.render(frame, (90, 60), view=view)
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") >> 20

    frame = frame_of(noise("p010", (64, 48)))
    with open_renderer("vulkan") as renderer:
        before = megabytes_after(5)
        assert megabytes_after(60) - before < 25
