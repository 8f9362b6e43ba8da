"""Show OpenCV's pictures and their edges side by side: python opencv_capture.py clip.mp4 (or 0, a camera)"""

import sys

import cv2

import yuvkit as yk

capture = cv2.VideoCapture(int(sys.argv[1]) if sys.argv[1].isdigit() else sys.argv[1])


def pictures():
    while (bgr := capture.read()[1]) is not None:
        yield yk.Frame.from_array(bgr, "bgr24"), yk.Frame.from_array(cv2.Canny(bgr, 80, 160), "gray")


with yk.Window("OpenCV", (1280, 400)) as window:
    for picture, edges in yk.paced(pictures(), capture.get(cv2.CAP_PROP_FPS) or 25):
        if not window.draw([picture, yk.Tile(edges, overlays=[yk.Text("Canny", color="yellow")])]):
            break
capture.release()
