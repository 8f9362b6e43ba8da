"""The player as people use it: a process, a keyboard and a mouse."""

import os
import signal
import subprocess
import time
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from support import needs, pictures, reference
from support.processes import python, run_python
from support.screen import wait_for
from support.windows import managed_screen, program, shows  # noqa: F401
from yuvkit.app.cli import main

SIZE = (80, 60)
PICTURES = [pictures.noise("i420", SIZE, seed) for seed in range(30)]
# Messages would hide the picture, so the tests that compare it turn them off.
QUIET = (
    "from yuvkit.app.player import state; state._MESSAGE_S = 0; "
    "from yuvkit.app.playback import clip_group; clip_group._COUNT_WAIT_S = 60"
)


def packed(picture):
    return b"".join(plane.tobytes() for plane in pictures.pack(picture))


@pytest.fixture
def clip(tmp_path):
    path = tmp_path / "片 [b]%s_80x60_10fps_i420.yuv"
    path.write_bytes(b"".join(map(packed, PICTURES)))
    return path


def player(screen, *arguments, setup="", **how):
    script = f"""
        import signal, sys
        signal.signal(signal.SIGINT, signal.default_int_handler)
        {setup}
        from yuvkit.app.cli import main
        sys.exit(main())
    """
    return program(screen, python(script, *arguments), " - yuvkit$", **how)


def wait_to_show(running, picture, **view):
    running.wait_until(lambda pixels: shows(pixels, picture, **view))


def test_stepping_seeking_and_saving(screen, clip):
    with player(screen, clip, "--paused", "--frame", 3, setup=QUIET, cwd=clip.parent) as running:
        wait_to_show(running, PICTURES[3])
        assert screen.xdotool("getwindowname", running.window) == f"{clip.name} - yuvkit"
        for keys, number in [("Right Right period", 6), ("Left", 5), ("Up", 15), ("End", 29), ("Down", 19)]:
            running.press(*keys.split())
            wait_to_show(running, PICTURES[number])
        running.point_at(160, 235, "click", 1)
        wait_to_show(running, PICTURES[15])
        running.press("ctrl+s", "ctrl+s", "ctrl+shift+s", "l", "bracketright", "space")
        wait_to_show(running, PICTURES[29])
        running.press("Home")
        running.press("Escape")
        assert "Saved" in running.finish()
    first, second = sorted(clip.parent.glob("*_000015.png")) + sorted(clip.parent.glob("*_000015-2.png"))
    assert shows(np.asarray(Image.open(first)), PICTURES[15]) and first.read_bytes() == second.read_bytes()
    assert Image.open(next(clip.parent.glob("*_window.png"))).size == (320, 240)


def test_the_analysis_keys(screen, clip):
    picture = PICTURES[0]
    swapped = replace(picture, codes={**picture.codes, "u": picture.codes["v"], "v": picture.codes["u"]})
    luma = replace(pictures.noise("gray", SIZE), codes={"y": picture.codes["y"]})
    steps = [
        ("y", luma),
        ("y t e", replace(picture, options={"rotation": 90, "mirror": True})),
        ("BackSpace x", swapped),
        ("m", replace(swapped, options={"matrix": "bt709"})),
        ("r shift+e", replace(swapped, options={"matrix": "bt709", "range": "full", "flip": True})),
    ]
    with player(screen, clip, "--paused", setup=QUIET) as running:
        for keys, expected in steps:
            running.press(*keys.split())
            wait_to_show(running, expected)
        running.press("q")
        advice = running.finish()
    assert all(flag in advice for flag in ("--format y", "--matrix bt709", "--range full", "--flip"))


def test_the_colour_keys_start_from_the_flags(screen, clip):
    with player(screen, clip, "--paused", "--levels", "40:200", "--contrast", 0.8, setup=QUIET) as running:
        wait_to_show(running, PICTURES[0], levels=(40, 200), contrast=0.8)
        running.press("shift+l", "3", "4", "8")
        wait_to_show(running, PICTURES[0], contrast=0.9, brightness=-0.05, saturation=0.9)
        running.press("BackSpace")
        wait_to_show(running, PICTURES[0], levels=(40, 200), contrast=0.8)


def test_an_effect_is_reloaded_and_a_broken_one_leaves_the_last(screen, clip):
    def save(color):
        path.write_text(f"void mainImage(out vec4 color, in vec2 at) {{\n color = vec4({color}, 1);\n}}")

    def wait_for_color(rgb):
        running.wait_until(lambda pixels: (pixels == rgb).all())

    path = clip.with_name("effect.glsl")
    save("1, 0, 0")
    with player(screen, clip, "--paused", "--effect", path, "--backend", "gles3", setup=QUIET) as running:
        wait_for_color((255, 0, 0))
        save("0, 1.0, 0")
        wait_for_color((0, 255, 0))
        save("nothing")
        while b"line 2" not in (line := running.process.stdout.readline()):
            assert line
        running.press("shift+x")
        running.wait_until(lambda pixels: pixels.std(axis=(0, 1)).min() > 10)
        running.press("shift+x")
        wait_for_color((0, 255, 0))
        running.press("q")
        running.finish()


def test_tagged_frames_are_played_field_by_field_until_a_key_turns_that_off(screen, tmp_path):
    path = tmp_path / "fields.y4m"
    frame = (bytes([40]) * 320 + bytes([200]) * 320) * 120
    path.write_bytes(b"YUV4MPEG2 W320 H240 F1:2 It Cmono XCOLORRANGE=FULL\nFRAME\n" + frame)
    with player(screen, path, "--paused", "--speed", 4, setup=QUIET) as running:
        for keys, codes in (((), {40}), (("space",), {200}), (("shift+d",), {40, 200})):
            running.press(*keys) if keys else None
            running.wait_until(lambda pixels, codes=codes: set(np.unique(pixels)) == codes)


def test_zoom_keeps_the_point_under_the_pointer_and_dragging_pans(screen, clip):
    with player(screen, clip, "--paused", "--filter", "bilinear", setup=QUIET) as running:
        wait_to_show(running, PICTURES[0])
        running.press("equal")
        wait_to_show(running, PICTURES[0], zoom=2)
        running.point_at(100, 100, "mousedown", 1)
        running.point_at(164, 52, "mouseup", 1)
        wait_to_show(running, PICTURES[0], zoom=2, pan=(0.4, 0.6))
        running.press("1")
        wait_to_show(running, PICTURES[0], fit="none")
        running.press("0")
        running.point_at(0, 0, "click", "--repeat", 4, "--delay", 5, 4)
        wait_to_show(running, PICTURES[0], zoom=2, pan=(0.25, 0.25))


def test_panels_and_messages_come_and_go(screen, clip):
    plain = reference.render(PICTURES[0], (320, 240))[..., :3].astype(int)
    with player(screen, clip, "--paused") as running:
        running.point_at(100, 100)
        for key, undo, row, column in [
            ("i", "i", 20, 20),
            ("p", "p", 222, 20),
            ("h", "F1", 120, 160),
            ("l", "l", 222, 20),
        ]:
            running.press(key)
            near = np.s_[row - 4 : row + 4, column - 4 : column + 4]
            running.wait_until(lambda pixels, near=near: np.abs(pixels - plain)[near].mean() > 30)
            running.press(undo)
            wait_to_show(running, PICTURES[0])


def test_every_key_works_on_a_grid_with_a_pipe(screen, clip):
    keys = "space Left Right Down Up Next Prior Home End bracketleft bracketright l minus equal 0 1 n"
    keys += " shift+Right x m r shift+e e t y u v a c shift+t shift+l shift+c shift+x"
    keys += " shift+d 2 3 4 5 6 7 8 9 p i ctrl+s ctrl+shift+s s w h f f BackSpace space"
    gray = clip.with_name("gray_8x6_gray.yuv")
    gray.write_bytes(bytes(480))
    with player(screen, gray, "-", clip, stdin=subprocess.PIPE, cwd=clip.parent) as running:
        running.process.stdin.write(b"YUV4MPEG2 W2 H2 F10:1\n" + 500 * (b"FRAME\n" + bytes(6)))
        running.process.stdin.flush()
        running.point_at(5, 5)
        running.press(*keys.split(), "Escape")
        assert running.finish().count("Saved") == 4


def test_a_grid_plays_in_step(screen, clip):
    other = clip.with_name("reversed_80x60_10fps_i420.yuv")
    other.write_bytes(b"".join(map(packed, PICTURES[::-1])))
    expected = np.hstack([reference.render(PICTURES[n], (320, 240))[60:, :, :3] for n in (7, 22)])
    with player(screen, clip, other, "--paused", "--frame", 7, "--window", "640x240") as running:
        running.wait_until(lambda pixels: np.abs(pixels.astype(int)[60:] - expected).max() <= 2)


def test_no_loop_plays_to_the_end_in_its_time_and_exits(screen, clip):
    with player(screen, clip, "--no-loop", "--speed", 8, "--stats") as running:
        words = running.finish().splitlines()[-1].split()
    assert int(words[1]) + int(words[5]) == 30 and float(words[8]) >= 0.37


def test_a_stalled_pipe_blocks_neither_the_picture_nor_ctrl_c(screen):
    with player(screen, "-", "--size", "80x60", stdin=subprocess.PIPE) as running:
        running.process.stdin.write(packed(PICTURES[0]) + packed(PICTURES[1]) + b"part")
        running.process.stdin.flush()
        wait_to_show(running, PICTURES[1])
        running.process.send_signal(signal.SIGINT)
        running.finish(130)


def test_a_file_that_is_cut_short_ends_with_a_message(screen, clip):
    with player(screen, clip, "--paused") as running:
        wait_to_show(running, PICTURES[0])
        os.truncate(clip, 100)
        running.press("space")
        assert "cut short" in running.finish(2)


def test_the_demo_moves_and_rests_when_paused_or_minimised(managed_screen):  # noqa: F811
    def rests():
        before = running.cpu_seconds(), running.context_switches()
        time.sleep(0.5)
        return running.cpu_seconds() - before[0] <= 0.011 and running.context_switches() - before[1] < 15

    with player(managed_screen, "demo", "--window", "320x180", setup=QUIET) as running:
        running.wait_until(lambda pixels: pixels.any())
        first, window = running.grab(), running.window
        running.wait_until(lambda pixels: (pixels != first).any())
        running.press("space")
        wait_for(rests)
        running.press("space")
        managed_screen.xdotool("windowminimize", "--sync", window)
        wait_for(rests)
        managed_screen.xdotool("windowactivate", "--sync", window)
        wait_for(lambda: not rests())
        running.press("alt+F4")
        running.finish()


def test_4k_takes_under_150_mb_and_the_first_frame_needs_no_heavy_import(screen, tmp_path):
    path = tmp_path / "large_3840x2160_i420.yuv"
    path.touch()
    os.truncate(path, 24 * 3840 * 2160 * 3 // 2)
    script = """
        import sys
        from yuvkit.app.cli import main

        def megabytes(field):
            return next(int(line.split()[1]) for line in open("/proc/self/status") if field in line) / 1000

        before = megabytes("VmRSS")
        assert main([sys.argv[1], "--backend", "cpu", "--no-loop", "--unpaced", "--filter", "nearest"]) == 0
        assert not {"PIL", "av", "rich", "wgpu", "yuvkit.analysis"} & set(sys.modules)
        print(megabytes("VmHWM") - before)
    """
    assert float(run_python(script, path, env=screen.env)) < 150


def test_a_real_sample_plays_with_no_flags(screen):
    with player(screen, "play", needs.sample("CiscoVT2people_320x192_12fps.yuv")) as running:
        running.wait_until(lambda pixels: pixels.shape == (192, 320, 3) and pixels.std() > 20)


@pytest.mark.parametrize(
    ("flags", "words"),
    [(["--frame", "30"], "the last is 29"), (["--speed", "0"], "--speed"), (["-", "-"], "once")],
)
def test_wrong_flags(clip, capsys, flags, words):
    assert main(["play", str(clip), *flags]) == 2
    assert words in capsys.readouterr().err
