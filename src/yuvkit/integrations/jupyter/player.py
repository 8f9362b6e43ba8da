"""`Player`: a clip in a cell, with a slider."""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from yuvkit.errors import ArgumentTypeError, OptionError
from yuvkit.integrations.jupyter.images import MOVING_SIDE, draw, jpeg, png, reduced
from yuvkit.integrations.jupyter.widget import PictureWidget
from yuvkit.options import integer, number
from yuvkit.picture.coerce import as_frame, is_frame_like
from yuvkit.picture.pixel_format import Size
from yuvkit.picture.spec import check_size
from yuvkit.scene.overlay import Overlay, check_overlays
from yuvkit.scene.view import View, check_view
from yuvkit.sources.clip import Clip, open_clip


class Player:
    """Plays a clip, a path or a list of frames. A picture at rest is lossless; one in motion is JPEG.

    `overlays` is a list, or a function that gives one for a frame's number.
    """

    def __init__(
        self,
        clip: "Clip | Sequence[Any] | str | os.PathLike[str]",
        *,
        size: Size | None = None,
        fps: float | None = None,
        view: View | None = None,
        overlays: Iterable[Overlay] | Callable[[int], Iterable[Overlay]] | None = None,
    ) -> None:
        self._view = check_view(view)
        self._overlays = overlays if callable(overlays) else check_overlays(overlays)
        self._opened = open_clip(clip) if isinstance(clip, str | os.PathLike) else None
        self._frames: Any = _check_frames(clip if self._opened is None else self._opened)
        natural = as_frame(self._frames[0]).display_size
        self._size = reduced(natural, MOVING_SIDE) if size is None else check_size(size)
        rate = number("fps", getattr(self._frames, "fps", 25) if fps is None else fps, 0.001)
        self._widget = PictureWidget(count=len(self._frames), fps=rate)
        self._widget.on_msg(self._answer)
        self._show(0, exact=True)

    @property
    def index(self) -> int:
        """The number of the frame that is shown. Set it to seek."""
        return int(self._widget.index)

    @index.setter
    def index(self, index: int) -> None:
        index, count = integer("index", index), len(self._frames)
        if not -count <= index < count:
            raise OptionError(f"index must be from 0 to {count - 1:,}, got {index:,}")
        self._show(index % count, exact=True)

    @property
    def widget(self) -> Any:
        """The ipywidgets widget, to put in an `HBox` or another layout."""
        return self._widget

    def close(self) -> None:
        """Remove the player from its cells, and close the clip if the player opened it."""
        self._widget.close()
        if self._opened is not None:
            self._opened.close()

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return self._widget.bundle(repr(self))

    def __repr__(self) -> str:
        return f"<Player at frame {self.index} of {self._widget.count}>"

    def _show(self, index: int, exact: bool) -> None:
        frame = as_frame(self._frames[index])
        overlays = self._overlays(index) if callable(self._overlays) else self._overlays
        picture = (png if exact else jpeg)(draw(frame, self._size, self._view, overlays))
        widget, count = self._widget, len(self._frames)  # a file may grow
        facts = (
            f"frame {index} of 0-{count - 1}",
            None if frame.time is None else f"{frame.time:.3f} s",
            f"{frame.format} {frame.size[0]}x{frame.size[1]}",
            self._frames.name if isinstance(self._frames, Clip) else None,
        )
        with widget.hold_sync():
            widget.picture, widget.index, widget.count = picture, index, count
            widget.set_caption(" | ".join(filter(None, facts)))

    def _answer(self, widget: PictureWidget, request: dict[str, Any], buffers: object) -> None:
        try:
            self._show(request["index"], request["exact"])
        except Exception as why:  # nobody would see it raised here, the caller's overlay function's included
            widget.show_error(why)
        finally:
            widget.send("done")


def _check_frames(frames: Any) -> Any:
    if isinstance(frames, Clip) and not frames.seekable:
        raise OptionError(f"{frames.name!r} cannot seek; submit its frames to a yuvkit.jupyter.LiveView")
    if not isinstance(frames, Clip | Sequence):
        hint = "a lone frame shows itself" if is_frame_like(frames) else "a LiveView takes frames one by one"
        raise ArgumentTypeError(
            f"expected a clip, a path or a list of frames, got {type(frames).__name__}; {hint}"
        )
    if not len(frames):
        raise OptionError("there are no frames to play; pass a clip or a list with at least one")
    return frames
