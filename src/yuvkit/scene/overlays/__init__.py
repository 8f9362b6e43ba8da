"""What is drawn over a picture. Each overlay becomes quads, so every back end can draw it."""

from yuvkit.scene.overlays.box import Box
from yuvkit.scene.overlays.image import Image
from yuvkit.scene.overlays.mask import Mask
from yuvkit.scene.overlays.points import Points
from yuvkit.scene.overlays.polygon import Polygon
from yuvkit.scene.overlays.polyline import Polyline
from yuvkit.scene.overlays.text import Text

__all__ = ["Box", "Image", "Mask", "Points", "Polygon", "Polyline", "Text"]
