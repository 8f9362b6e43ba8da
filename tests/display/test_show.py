import threading

import numpy as np
import pytest

import yuvkit as yk
from support import pictures
from support.screen import wait_for
from support.windows import Program, shows

PICTURES = [pictures.noise("i420", (80, 46), seed) for seed in range(3)]
FRAMES = [pictures.frame_of(picture) for picture in PICTURES]


def show_and_escape(screen, source, condition, **options):
    """Press Esc once `condition` holds for the window's pixels."""
    window, met = Program(screen, None, "^shown$"), []

    def watch():
        try:
            met.append(wait_for(lambda: condition(window.grab())))
        finally:
            window.press("Escape")

    watcher = threading.Thread(target=watch)
    watcher.start()
    yk.show(source, title="shown", backend="cpu", **options)
    watcher.join()
    assert met and not screen.xdotool("search", "--name", "^shown$", check=False)


@pytest.mark.parametrize("kind", ["frame", "list", "iterator", "path"])
def test_the_last_frame_stays_until_escape(screen, tmp_path, kind):
    path = tmp_path / "clip_80x46.yuv"
    path.write_bytes(b"".join(plane.tobytes() for frame in FRAMES for plane in frame.planes))
    source = {"frame": FRAMES[-1], "list": FRAMES, "iterator": iter(FRAMES), "path": path}[kind]
    show_and_escape(
        screen, source, lambda pixels: pixels.shape == (184, 320, 3) and shows(pixels, PICTURES[-1])
    )


def test_interlaced_frames_play_as_fields_until_d_is_pressed(screen):
    luma = np.tile(np.uint8([[200], [40]]), (90, 320))
    window, seen = Program(screen, None, "^shown$"), []

    def ends_on_the_later_field_and_then_weaves(pixels):
        if not seen and (pixels == 40).all():
            seen.append(window.press("d"))
        return bool(seen) and (pixels == luma[..., None]).all()

    frame = yk.Frame.from_array(luma, field_order="tff")
    show_and_escape(screen, [frame], ends_on_the_later_field_and_then_weaves, fps=2)


def test_escape_does_not_wait_for_the_next_frame(screen):
    box = yk.Box((0, 0, 9, 9), fill="lime", space="view")
    show_and_escape(
        screen, FRAMES, lambda pixels: (pixels[:9, :9] == (0, 255, 0)).all(), fps=0.001, overlays=[box]
    )


@pytest.mark.parametrize(
    ("source", "words"),
    [([], "no frames"), (b"raw", "from_buffer"), (5, "iterable"), ("absent.y4m", "absent")],
)
def test_what_cannot_be_shown(source, words):
    with pytest.raises(yk.Error, match=words):
        yk.show(source)


def test_inline_needs_a_notebook():
    with pytest.raises(yk.DisplayError, match="needs a notebook"):
        yk.show(FRAMES[0], inline=True)
