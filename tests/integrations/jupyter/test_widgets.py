"""The kernel's half of the notebook widgets, with no browser: what would be sent is read from the widget."""

import io
import threading

import numpy as np
import PIL.Image
import pytest

import yuvkit as yk
from support import needs
from support.overlays import flat_frame
from support.processes import run_python
from support.screen import wait_for

needs.module("anywidget")

WIDGET = "application/vnd.jupyter.widget-view+json"
NOISE = np.random.default_rng(0).integers(0, 256, (18, 32, 4), np.uint8)


def decoded(file):
    return np.asarray(PIL.Image.open(io.BytesIO(file)))


def at_rest(view):
    return view.widget.picture.startswith(b"\x89PNG") and decoded(view.widget.picture).tolist()


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "steps_32x18.gray"
    path.write_bytes(b"".join(bytes([level]) * 32 * 18 for level in (10, 20, 30)))
    return path


def test_a_frame_shows_itself_exactly_and_a_large_one_reduced():
    frame = yk.Frame.from_array(NOISE, "rgba", rotation=90)
    assert np.array_equal(decoded(frame._repr_png_()), np.rot90(NOISE, -1))
    assert decoded(flat_frame((4096, 8))._repr_png_()).shape == (4, 2048, 3)


def test_a_clip_gives_a_player_and_a_still_until_it_is_closed(path):
    with yk.open(path, format="gray") as clip:
        bundle = clip._repr_mimebundle_(include=None, exclude=None)
    assert bundle.keys() == {WIDGET, "image/png", "text/plain"}
    assert (decoded(bundle["image/png"]) == 10).all()
    assert "is closed" in clip._repr_mimebundle_()["text/plain"]


def test_without_the_extra_stills_work_and_widgets_say_what_to_install(path):
    program = """
        import sys, yuvkit as yk
        sys.modules["anywidget"] = None
        print(*yk.open(sys.argv[1], format="gray")._repr_mimebundle_())
        try:
            yk.jupyter
        except yk.Error as why:
            print(why)
    """
    kinds, message = run_python(program, path).splitlines()
    assert kinds == "text/plain image/png" and "pip install anywidget" in message


def test_a_player_seeks_and_asks_for_each_frames_overlays():
    frames = [flat_frame((32, 18), level) for level in (10, 20, 30)]
    player = yk.jupyter.Player(frames, size=(64, 36), overlays=lambda n: [yk.Box((4 * n, 0, 1, 1))])
    player.index = -1
    picture = decoded(player.widget.picture)
    assert (player.index, picture.shape) == (2, (36, 64, 3))
    assert picture[0, [0, 16]].tolist() == [[30, 30, 30], [0, 255, 0]]
    with pytest.raises(yk.Error, match="from 0 to 2"):
        player.index = 3


def test_a_player_whose_clip_was_closed_says_so_under_the_picture(path):
    with yk.open(path, format="gray") as clip:
        player = yk.jupyter.Player(clip)
    player.widget._handle_custom_msg({"index": 1, "exact": True}, [])
    assert "is closed" in player.widget.caption


@pytest.mark.parametrize(
    ("source", "message"), [([], "no frames"), (iter([]), "LiveView"), (flat_frame(), "lone")]
)
def test_what_a_player_cannot_play(source, message):
    with pytest.raises(yk.Error, match=message):
        yk.jupyter.Player(source)


def test_a_live_view_comes_to_rest_on_the_last_frame_without_loss_and_keeps_no_thread():
    view = yk.jupyter.LiveView()
    for seed in (1, 2):
        rgb = NOISE[..., :3] // seed
        want = rgb.tolist()
        assert view.submit(yk.Frame.from_array(rgb, "rgb24"))
        rgb[...] = 0
        wait_for(lambda want=want: at_rest(view) == want)
        wait_for(lambda: all(thread.name != "yuvkit live view" for thread in threading.enumerate()))


def test_streams_from_several_threads_form_a_grid_and_close_shows_their_last_frames():
    def produce(stream):
        for level in range(100):
            view.submit(flat_frame((8, 8), level + 100 * stream), stream)

    with yk.jupyter.LiveView() as view:
        threads = [threading.Thread(target=produce, args=[stream]) for stream in (0, 1)]
        for step in (threading.Thread.start, threading.Thread.join):
            list(map(step, threads))
    assert at_rest(view) == [[[99] * 3] * 8 + [[199] * 3] * 8] * 8
    assert view.closed and not view.submit(flat_frame())


def test_a_live_view_shows_overlays_before_any_frame_and_ends_with_its_widget():
    view = yk.jupyter.LiveView()
    view.submit(None, overlays=[yk.Text("NO SIGNAL", anchor="center")])
    assert np.max(wait_for(lambda: at_rest(view))) > 200
    view.widget.close()
    assert not view.submit(flat_frame())
    assert view._repr_mimebundle_() == {"text/plain": "<LiveView, closed>"}


def test_a_live_view_runs_an_effect_and_shows_its_error():
    from yuvkit.jupyter import LiveView

    def effect(color):
        return yk.View(effect=yk.Effect(f"void mainImage(out vec4 c, in vec2 at) {{ c = {color}; }}"))

    with LiveView() as view:
        view.submit(flat_frame((4, 2)), view=effect("unknown"))
        wait_for(lambda: "line 1" in view.widget.caption)
        view.submit(None, view=effect("vec4(1.0, 0.2, 0.0, 1.0)"))
        wait_for(lambda: at_rest(view) == [[[255, 51, 0]] * 4] * 2)
        view.submit(None, view=yk.View())
    assert at_rest(view) == [[[0, 0, 0]] * 4] * 2 and not view.widget.caption
