"""What a `Frame`, a clip or `show` puts in a cell. This much works without the extra."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from importlib import import_module
from typing import Any

from yuvkit.backends.interface import Image
from yuvkit.display.pacing import paced
from yuvkit.display.show import first_frame
from yuvkit.errors import Error, MissingExtraError
from yuvkit.integrations.jupyter.images import MOVING_SIDE, draw, fitting_size, jpeg, png, reduced
from yuvkit.picture.coerce import is_frame_like
from yuvkit.picture.frame import Frame
from yuvkit.render import to_rgb
from yuvkit.scene.overlay import Overlay
from yuvkit.scene.tiles import as_tiles
from yuvkit.scene.view import View
from yuvkit.sources.clip import Clip

_STILL_SIDE = 2048  # a cell's pictures are saved in the notebook, so larger ones are reduced


def frame_png(frame: Frame, longest: int = _STILL_SIDE) -> bytes:
    size = reduced(frame.display_size, longest)
    return png(to_rgb(frame, size, filter="auto", order="rgba" if frame.format.alpha else "rgb"))


def clip_bundle(clip: Clip) -> dict[str, Any]:
    """A player, and the first frame for viewers that run no widgets."""
    bundle: dict[str, Any] = {"text/plain": repr(clip)}
    if not clip.seekable:  # looking at a pipe would take its frames
        return bundle
    try:
        bundle["image/png"] = frame_png(clip[0], MOVING_SIDE)
        from yuvkit.integrations.jupyter.player import Player

        return Player(clip)._repr_mimebundle_() | bundle
    except MissingExtraError:
        return bundle
    except Error as why:
        return {"text/plain": f"{clip!r}\n{why}"}


def show_in_cell(frames: Iterable[Any], fps: float | None, overlays: Sequence[Overlay], view: View) -> bool:
    """Leave a PNG in the running cell. True if a player lies over it, which needs `frames` to stay open."""
    display = import_module("IPython.display").display

    due = paced(frames, fps)
    first = first_frame(due)
    indexed: Any = frames if isinstance(frames, Sequence) or getattr(frames, "seekable", False) else None
    still = indexed is not None and len(indexed) == 1

    def picture(content: Any) -> Image:
        tiles = as_tiles(content if isinstance(content, list | tuple) else [content])
        return draw(content, fitting_size(tiles, _STILL_SIDE if still else MOVING_SIDE), view, overlays)

    def bundle(image: Image, exact: bool = True) -> dict[str, Any]:
        file = {"image/png": png(image)} if exact else {"image/jpeg": jpeg(image)}
        return {"text/plain": f"<a picture of {image.shape[1]}x{image.shape[0]}>", **file}

    shown = picture(first)
    if indexed is not None and not still and is_frame_like(first):
        with suppress(MissingExtraError):
            from yuvkit.integrations.jupyter.player import Player

            player = Player(indexed, fps=fps, view=view, overlays=overlays)
            display(player._repr_mimebundle_() | bundle(shown), raw=True)
            return True
    output, moved = display(bundle(shown), raw=True, display_id=True), False
    try:
        for frame in due:
            shown, moved = picture(frame), True
            output.update(bundle(shown, exact=False), raw=True)
    finally:  # an endless stream ends by an interrupt
        if moved:
            output.update(bundle(shown), raw=True)
    return False
