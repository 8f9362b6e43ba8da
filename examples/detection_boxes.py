"""From frames to a model, and its results to a video: python detection_boxes.py clip.y4m [out.mp4]"""

import sys

import numpy as np

import yuvkit as yk

SIDE, STRIDE, NAMES = 320, 4, ["red", "green", "blue"]
EDGES = [(0, 1), (1, 2), (2, 3), (3, 0)]


def model(tensor):
    """Stands in for a network: finds each primary colour, and answers in the pixels of its input."""
    rgb, boxes, masks, keypoints = tensor[:, ::STRIDE, ::STRIDE], [], [], []
    for kind, mask in enumerate(rgb > 0.5 * rgb.sum(axis=0) + 0.05):
        if mask.any():
            xy = STRIDE * (np.argwhere(mask)[:, ::-1] + 0.5)
            boxes.append([*xy.min(axis=0), *xy.max(axis=0), rgb[kind][mask].mean(), kind])
            masks.append(mask)
            keypoints.append(xy[[*xy.argmin(axis=0), *xy.argmax(axis=0)]])  # left, top, right, bottom
    return np.array(boxes), np.array(masks), np.array(keypoints)


def overlays_for(frame):
    boxes, masks, keypoints = model(yk.to_tensor(frame, (SIDE, SIDE)))
    place = yk.placement(frame, (SIDE, SIDE))  # where the picture lies in the letterboxed input
    left, top, right, bottom = place.to_picture((0, 0, SIDE, SIDE))
    return [
        yk.Mask(masks, rect=(left, top, right - left, bottom - top)),
        yk.Points(place.keypoints_to_picture(keypoints), "white", edges=EDGES),
        *(
            yk.Box.from_xyxy(corners, label=f"{NAMES[int(kind)]} {score:.2f}", color="yellow")
            for *corners, score, kind in place.boxes_to_picture(boxes)
        ),
    ]


source, target = [*sys.argv[1:], "detections.mp4"][:2]
with yk.open(source) as clip, yk.Writer(target, clip.fps) as writer, yk.Window("Detections") as window:
    for frame in yk.paced(clip, drop=False):
        overlays = overlays_for(frame)
        writer.write(frame, overlays=overlays)
        if not window.draw(frame, overlays=overlays):
            break
