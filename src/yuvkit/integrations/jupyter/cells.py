"""What a `Frame` or a clip shows as the value of a cell. This much works without the extra."""

from typing import Any

from yuvkit.errors import Error, MissingExtraError
from yuvkit.integrations.jupyter.images import MOVING_SIDE, png, reduced
from yuvkit.picture.frame import Frame
from yuvkit.render import to_rgb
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
