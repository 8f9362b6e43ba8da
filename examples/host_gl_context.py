"""Draw video in an application's own OpenGL context, and paint over it: python host_gl_context.py clip.y4m"""

import itertools
import sys

from PySide6.QtCore import QTimer
from PySide6.QtGui import QColor, QPainter
from PySide6.QtOpenGLWidgets import QOpenGLWidget
from PySide6.QtWidgets import QApplication

import yuvkit as yk
from yuvkit.gl import GLRenderer


class Viewer(QOpenGLWidget):
    def __init__(self, clip):
        super().__init__(windowTitle="Our own context")
        self.frames = (frame for _ in itertools.count() for frame in clip)
        self.frame = next(self.frames)
        self.timer = QTimer(interval=round(1000 / clip.fps), timeout=self.advance)
        self.timer.start()

    def advance(self):
        self.frame = next(self.frames)
        self.update()

    def initializeGL(self):
        self.renderer = GLRenderer()  # its textures go when the context does

    def paintGL(self):
        self.renderer.draw(self.frame, (self.size() * self.devicePixelRatioF()).toTuple())
        with QPainter(self) as painter:  # Qt paints with the same context
            painter.setPen(QColor("yellow"))
            painter.drawEllipse(self.rect().center(), 60, 60)


app = QApplication([])
with yk.open(sys.argv[1]) as clip:
    viewer = Viewer(clip)
    viewer.resize(480, 270)
    viewer.show()
    app.exec()
