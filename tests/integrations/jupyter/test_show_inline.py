"""`show` in a real kernel, judged by the notebook file that is saved."""

import base64
import io
import json
import os
import textwrap

import numpy as np
import PIL.Image
import pytest

from support import needs

nbclient, nbformat = needs.module("nbclient"), needs.module("nbformat")

WIDGET = "application/vnd.jupyter.widget-view+json"
START = """
    import sys, numpy as np, yuvkit as yk
    frames = [np.full((18, 32), level, np.uint8) for level in (10, 20, 30)]
    np.concatenate(frames).tofile("steps_32x18.gray")
    box = [yk.Box((0, 0, 4, 4), color="red")]
    def interrupted():
        yield from frames[:2]
        raise KeyboardInterrupt
"""
# For each cell: its code, the level in its saved picture, and whether it has a player.
CELLS = {
    "no extra": (
        "sys.modules['anywidget'] = None; yk.show(frames, overlays=box); del sys.modules['anywidget']",
        30,
        False,
    ),
    "frame": ("yk.show(frames[1], overlays=box)", 20, False),
    "tiles": ("yk.show([yk.Tile(frames[2], overlays=box)])", 30, False),
    "list": ("yk.show(frames, overlays=box)", 10, True),
    "path": ("yk.show('steps_32x18.gray', overlays=box)", 10, True),
    "iterator": ("yk.show(iter(frames), overlays=box)", 30, False),
    "interrupted": (
        "try: yk.show(interrupted(), fps=2, overlays=box)\nexcept KeyboardInterrupt: pass",
        20,
        False,
    ),
}


def saved_outputs(folder, cells, env):
    notebook = nbformat.v4.new_notebook()
    notebook.cells = [nbformat.v4.new_code_cell(code) for code in [textwrap.dedent(START), *cells]]
    nbclient.NotebookClient(notebook, timeout=100).execute(cwd=str(folder), env=env)
    return [cell["outputs"] for cell in json.loads(nbformat.writes(notebook))["cells"][1:]]


def check(outputs, level, player):
    (output,) = outputs
    picture = np.asarray(PIL.Image.open(io.BytesIO(base64.b64decode(output["data"]["image/png"]))))
    expected = np.full((18, 32, 3), level)
    expected[:4, :4] = (255, 0, 0)
    assert np.array_equal(picture, expected) and (WIDGET in output["data"]) == player


@pytest.fixture(scope="module")
def with_no_display(tmp_path_factory):
    env = {name: value for name, value in os.environ.items() if "DISPLAY" not in name} | {
        "SDL_VIDEODRIVER": "dummy"
    }
    outputs = saved_outputs(tmp_path_factory.mktemp("notebook"), [code for code, *_ in CELLS.values()], env)
    return dict(zip(CELLS, outputs, strict=True))


@pytest.mark.parametrize("case", CELLS)
def test_where_no_window_can_open_it_shows_in_the_cell(with_no_display, case):
    check(with_no_display[case], *CELLS[case][1:])


def test_where_one_can_open_it_does_unless_inline(tmp_path, screen):
    window = "yk.Window.run = lambda self: print(self.size)\nyk.show(frames[0], backend='cpu')"
    in_window, in_cell = saved_outputs(
        tmp_path, [window, "yk.show(frames[0], overlays=box, inline=True)"], screen.env
    )
    assert [output["text"] for output in in_window] == [["(320, 180)\n"]]
    check(in_cell, 10, False)
