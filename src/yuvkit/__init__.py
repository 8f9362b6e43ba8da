"""Raw YUV and RGB video frames on screen: exact, fast, on any machine.

The names in `__all__` are the public interface, with the modules `gl`, `jupyter`, `qt` and `webrtc`.
Every other module is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from yuvkit.errors import (
    BackendError,
    DisplayError,
    EffectError,
    EncoderError,
    Error,
    FormatError,
    FrameError,
    Notice,
    SourceError,
)
from yuvkit.notebook_hooks import displays as _displays

if TYPE_CHECKING:
    from yuvkit.analysis.compare import compare
    from yuvkit.analysis.diagnose import diagnose
    from yuvkit.analysis.guess import guess
    from yuvkit.display.events import Event
    from yuvkit.display.pacing import paced
    from yuvkit.display.window import Window
    from yuvkit.integrations.show import show
    from yuvkit.opening import open
    from yuvkit.output.convert import convert
    from yuvkit.output.tensor import to_tensor
    from yuvkit.output.writer import Writer
    from yuvkit.picture.deinterlace import deinterlaced
    from yuvkit.picture.frame import Frame
    from yuvkit.render import Renderer, to_rgb
    from yuvkit.scene.effect import Effect
    from yuvkit.scene.overlays import Box, Image, Mask, Points, Polygon, Polyline, Text
    from yuvkit.scene.tiles import Tile, grid
    from yuvkit.scene.view import View, placement
    from yuvkit.sources.clip import Clip

__all__ = [
    "BackendError",
    "Box",
    "Clip",
    "DisplayError",
    "Effect",
    "EffectError",
    "EncoderError",
    "Error",
    "Event",
    "FormatError",
    "Frame",
    "FrameError",
    "Image",
    "Mask",
    "Notice",
    "Points",
    "Polygon",
    "Polyline",
    "Renderer",
    "SourceError",
    "Text",
    "Tile",
    "View",
    "Window",
    "Writer",
    "compare",
    "convert",
    "deinterlaced",
    "diagnose",
    "grid",
    "guess",
    "open",
    "paced",
    "placement",
    "show",
    "to_rgb",
    "to_tensor",
]

_LOADED_ON_FIRST_USE = {
    "Frame": "picture.frame",
    **dict.fromkeys(("Renderer", "to_rgb"), "render"),
    **dict.fromkeys(("Tile", "grid"), "scene.tiles"),
    **dict.fromkeys(("View", "placement"), "scene.view"),
    "Effect": "scene.effect",
    "Event": "display.events",
    **dict.fromkeys(("Box", "Image", "Polyline", "Text"), "scene.overlays"),
    "open": "opening",
    "Clip": "sources.clip",
    "Window": "display.window",
    "paced": "display.pacing",
    "show": "integrations.show",
    "diagnose": "analysis.diagnose",
    "guess": "analysis.guess",
    "compare": "analysis.compare",
    "convert": "output.convert",
    "to_tensor": "output.tensor",
    "Writer": "output.writer",
    "deinterlaced": "picture.deinterlace",
    **dict.fromkeys(("Mask", "Points", "Polygon"), "scene.overlays"),
}

_displays.update(
    frame=lambda frame: import_module("yuvkit.integrations.jupyter.cells").frame_png(frame),
    clip=lambda clip: import_module("yuvkit.integrations.jupyter.cells").clip_bundle(clip),
)

if not TYPE_CHECKING:  # so that type checkers still catch a misspelt name

    def __getattr__(name: str) -> Any:
        if name in ("gl", "jupyter", "qt", "webrtc"):
            return import_module(f"yuvkit.{name}")
        if name not in _LOADED_ON_FIRST_USE:
            raise AttributeError(f"module 'yuvkit' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"yuvkit.{_LOADED_ON_FIRST_USE[name]}"), name)
        return globals()[name]


def __dir__() -> list[str]:
    return __all__
