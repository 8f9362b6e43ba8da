"""asyncio beside Qt, each on its own thread: python webrtc_qt.py clip.mp4"""

import asyncio
import sys
import threading

from aiortc.contrib.media import MediaPlayer
from loopback_call import loopback_call
from PySide6.QtCore import QMetaObject, Qt
from PySide6.QtWidgets import QApplication

import yuvkit as yk


async def call():
    try:
        async with loopback_call(MediaPlayer(sys.argv[1]).video) as track:
            await yk.webrtc.play(track, video, mirror=True)  # returns when the widget is closed, too
    finally:
        QMetaObject.invokeMethod(app, "quit", Qt.ConnectionType.QueuedConnection)


app = QApplication([])
video = yk.qt.VideoWidget()
video.show()
network = threading.Thread(target=asyncio.run, args=[call()])
network.start()
app.exec()
network.join()
