"""Play a file in a Qt window from a worker thread: python qt_widget.py clip.y4m"""

import sys
import threading

from PySide6.QtWidgets import QApplication, QMainWindow

import yuvkit as yk
from yuvkit.qt import VideoWidget

app = QApplication([])
window, video = QMainWindow(), VideoWidget()
window.setCentralWidget(video)
video.size_changed.connect(lambda width, height: window.setWindowTitle(f"{width}x{height}"))
video.clicked.connect(lambda x, y: window.statusBar().showMessage(f"pixel {int(x)}, {int(y)}"))


def produce():
    with yk.open(sys.argv[1]) as clip:
        for number, frame in enumerate(yk.paced(clip)):
            if not video.submit(frame, overlays=[yk.Text(f"frame {number}")]):
                break


threading.Thread(target=produce).start()
window.show()
app.exec()
