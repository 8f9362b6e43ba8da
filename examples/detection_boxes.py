"""Draw a detector's boxes over a video: python detection_boxes.py clip.y4m"""

import sys

import numpy as np

import yuvkit as yk


def detect(rgb):
    """Stands in for a model: finds each primary colour, as (x1, y1, x2, y2) in the pixels it was given."""
    for channel, name in enumerate(["red", "green", "blue"]):
        rows, columns = np.nonzero(rgb[..., channel] > 0.6 * rgb.sum(axis=2) + 20)
        if len(rows):
            corners = (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1)
            yield corners, name, rgb[rows, columns, channel].mean() / 255


with yk.open(sys.argv[1]) as clip, yk.Window("Detections") as window:
    for frame in yk.paced(clip):
        place = yk.placement(frame, (320, 320))  # the model sees a letterboxed square
        boxes = [
            yk.Box.from_xyxy(place.to_picture(corners), label=f"{name} {score:.2f}", color="yellow")
            for corners, name, score in detect(yk.to_rgb(frame, (320, 320), fit="contain"))
        ]
        if not window.draw(frame, overlays=[*boxes, yk.Text(f"{len(boxes)} found", anchor="bottomleft")]):
            break
