"""The example notebook in a real JupyterLab and browser. They are slow to start, so this is one test."""

import json
import os
import secrets
import subprocess
import sys
from contextlib import closing, contextmanager
from importlib.util import find_spec

import numpy as np
import PIL.Image

from support import needs
from support.browser import Browser
from support.screen import wait_for

NAME = "<img src=x onerror=document.title='hacked'> 100% [b].y4m"
LEVELS = range(20, 220, 20)  # each frame's gray


@contextmanager
def jupyter_lab(folder):
    """The address of a server that has only this folder, and asks nothing of the internet."""
    if not all(map(find_spec, ("jupyterlab", "anywidget"))):  # importing them here would only cost time
        needs.missing("jupyterlab or anywidget is not installed")
    private = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    token = secrets.token_hex()
    env = os.environ | {name: str(folder / ".private") for name in private} | {"JUPYTER_TOKEN": token}
    unwanted = ["apputils-extension:splash", "apputils-extension:announcements", "debugger-extension"]
    page = {"buildCheck": False, "disabledExtensions": {f"@jupyterlab/{name}": True for name in unwanted}}
    (folder / ".private/labconfig").mkdir(parents=True)
    (folder / ".private/labconfig/page_config.json").write_text(json.dumps(page))
    flags = """--no-browser --allow-root --ip=127.0.0.1 --port=0 --expose-app-in-browser
        --LabApp.extension_manager=readonly --LabApp.news_url= --ServerApp.terminals_enabled=False
        --LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"""
    # jsonschema's optional URL checker takes longer to import than all the rest of Jupyter.
    start = "import sys; sys.modules['rfc3987_syntax'] = None; from jupyterlab.labapp import main; main()"
    command = [sys.executable, "-c", start, *flags.split()]
    command.append("--ServerApp.jpserver_extensions=jupyter_lsp=False")
    with subprocess.Popen(command, cwd=folder, env=env) as server:
        try:
            facts = wait_for(
                lambda: [f.read_text() for f in folder.glob(".private/jpserver-*.json") if f.stat().st_size],
                120,
            )
            yield f"http://127.0.0.1:{json.loads(facts[0])['port']}/doc/tree/notebook.ipynb?token={token}"
        finally:
            server.terminate()


def write_notebook(folder):
    frames = b"".join(b"FRAME\n" + bytes([level]) * 256 * 96 for level in LEVELS)
    (folder / NAME).write_bytes(b"YUV4MPEG2 W256 H96 F10:1 Cmono XCOLORRANGE=FULL\n" + frames)
    notebook = json.loads((needs.ROOT / "examples" / "notebook.ipynb").read_text())
    for cell in notebook["cells"]:
        cell["source"] = "".join(cell["source"]).replace('"clip.y4m"', repr(NAME))
    # The last cell stays busy until it is let go, to show that the view moves meanwhile.
    wait = "\nimport os, time\nwhile not os.path.exists('seen'): time.sleep(0.05)"
    notebook["cells"][-1]["source"] += wait
    (folder / "notebook.ipynb").write_text(json.dumps(notebook))


def test_frame_player_and_live_view(tmp_path):
    write_notebook(tmp_path)
    with jupyter_lab(tmp_path) as address, closing(Browser(tmp_path / ".browser", (900, 1100))) as page:

        def grays():
            """The bottom right pixel of the player and of the live view."""
            read = "c.getContext('2d').getImageData(255, 95, 1, 1).data[1]"
            return page.evaluate(f"[...document.querySelectorAll('.yuvkit canvas')].map(c => {read})")

        page.call("Emulation.setFocusEmulationEnabled", enabled=True)
        page.call("Page.navigate", url=address)
        status = "window.jupyterapp?.shell.widgets('main').next().value?.sessionContext?.kernelDisplayStatus"
        wait_for(lambda: page.evaluate(status) == "idle", 180)
        page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
        wait_for(lambda: grays() == [LEVELS[0], LEVELS[-1]], 120)
        (tmp_path / "seen").touch()

        page.click(".yuvkit button")
        wait_for(lambda: grays()[0] == LEVELS[-1])
        page.click(".yuvkit input", across=0.55)
        wait_for(lambda: grays()[0] == LEVELS[5])

        caption = page.evaluate("document.querySelector('.yuvkit').textContent")
        assert "frame 5 " in caption and NAME in caption
        assert page.evaluate("document.title") != "hacked"
        assert not page.evaluate("document.querySelectorAll('img[src=x]').length")

        (tmp_path / "page.png").write_bytes(page.screenshot())
        shot = np.asarray(PIL.Image.open(tmp_path / "page.png").convert("RGB"))
        places = [(".jp-RenderedImage img", 0), (".yuvkit canvas", 0), (".yuvkit canvas", 1)]
        for place, level in zip(places, (LEVELS[0], LEVELS[5], LEVELS[-1]), strict=True):
            x, y, width, height = page.rect(*place)
            assert (width, height) == (256, 96)
            assert (shot[y + 48 : y + 94, x + 2 : x + 254] == level).all()
