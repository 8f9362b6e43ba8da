"""Headless Chromium, driven by its DevTools protocol. It can reach the loopback address and nothing else."""

import base64
import itertools
import json
import os
import subprocess

from support import needs
from support.screen import wait_for

_FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --disable-extensions --disable-dev-shm-usage --no-proxy-server
    --force-color-profile=srgb --remote-debugging-port=0""".split()  # noqa: SIM905


class Browser:
    def __init__(self, profile, size):
        websocket = needs.module("websocket")
        command = [needs.program("chromium"), *_FLAGS, f"--user-data-dir={profile}"]
        command += [
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            "--window-size={},{}".format(*size),
        ]
        if hasattr(os, "geteuid") and os.geteuid() == 0:  # it will not start as root otherwise
            command.append("--no-sandbox")
        self._process = subprocess.Popen([*command, "about:blank"], stderr=subprocess.DEVNULL)
        self._numbers, self._session = itertools.count(), {}
        try:
            address = profile / "DevToolsActivePort"
            port, path = wait_for(lambda: address.exists() and address.read_text().split(), 120)
            self._socket = websocket.create_connection(
                f"ws://127.0.0.1:{port}{path}", 120, suppress_origin=True, http_no_proxy=["127.0.0.1"]
            )
            page = wait_for(
                lambda: [t for t in self.call("Target.getTargets")["targetInfos"] if t["type"] == "page"]
            )
            self._session = self.call("Target.attachToTarget", targetId=page[0]["targetId"], flatten=True)
        except BaseException:
            self.close()
            raise

    def call(self, method, **parameters):
        number = next(self._numbers)
        self._socket.send(json.dumps({"id": number, "method": method, "params": parameters, **self._session}))
        while (reply := json.loads(self._socket.recv())).get("id") != number:
            pass
        assert "error" not in reply, reply
        return reply["result"]

    def evaluate(self, expression):
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def click(self, selector, across=0.5):
        x, y, width, height = self.rect(selector)
        for kind in ("mousePressed", "mouseReleased"):
            place = {"x": x + across * width, "y": y + height / 2}
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **place)

    def rect(self, selector, index=0):
        element = f"document.querySelectorAll({json.dumps(selector)})[{index}]"
        box = self.evaluate(f"{element}.getBoundingClientRect().toJSON()")
        return [round(box[name]) for name in ("x", "y", "width", "height")]

    def screenshot(self):
        """A PNG file's bytes."""
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])

    def close(self):
        self._process.terminate()
        self._process.wait()
