"""A small recorder: python camera_wall.py [URL ...]. The wheel zooms, a drag pans, a double click solos."""

import sys
import threading
import time

from PySide6.QtWidgets import QApplication, QMainWindow

import yuvkit as yk
from yuvkit.qt import VideoWidget

MADE_UP = [f"lavfi:testsrc2=size=320x180,hue=h={40 * n},realtime" for n in range(8)] + ["lavfi:unplugged"]


def watch(number, url):
    def on_state(state):
        overlays = [yk.Text(f"CAM {number + 1}", anchor="bottomleft", size=14, background=True)]
        if state != "live":
            wall.clear(number)
            overlays.append(yk.Text("NO SIGNAL", anchor="center", background="red"))
        wall.submit(None, number, overlays=overlays)

    with yk.open(url, reconnect=True, latest=True, on_state=on_state) as camera:
        for frame in camera:
            if not wall.submit(frame, number, copy=False):
                break


def record(pressed):
    if pressed:
        recordings.append(wall.record(time.strftime("wall_%Y%m%d_%H%M%S.mp4")))
    elif recordings:
        recordings.pop().close()


app = QApplication([])
window, wall, recordings = QMainWindow(windowTitle="Camera wall"), VideoWidget(zoomable=True), []
window.setCentralWidget(wall)
button = window.addToolBar("Controls").addAction("Record")
button.setCheckable(True)
button.toggled.connect(record)
window.resize(960, 570)
window.show()
for number, url in enumerate(sys.argv[1:] or MADE_UP):
    threading.Thread(target=watch, args=[number, url], daemon=True).start()
app.exec()
record(False)
