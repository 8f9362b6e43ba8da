"""The widget under `Player` and `LiveView`: a picture, a line of text, and for a clip, its controls."""

from importlib.resources import files
from typing import Any

from yuvkit.errors import Error, MissingExtraError

try:
    import anywidget
    import traitlets
except ImportError as why:
    raise MissingExtraError(
        "players and live views need anywidget; install it with: pip install anywidget"
    ) from why


class PictureWidget(anywidget.AnyWidget):
    _esm = (files(__package__) / "widget.js").read_text("utf-8")

    picture = traitlets.Bytes().tag(sync=True)  # a PNG or JPEG file
    caption = traitlets.Unicode().tag(sync=True)
    index = traitlets.Int().tag(sync=True)
    count = traitlets.Int().tag(sync=True)  # of frames; with none there are no controls
    fps = traitlets.Float(25).tag(sync=True)

    def set_caption(self, text: str) -> None:
        # A file's name may hold bytes that are not UTF-8, and a message cannot.
        self.caption = text.encode(errors="replace").decode()

    def show_error(self, why: Exception) -> None:
        self.set_caption(str(why) if isinstance(why, Error) else repr(why))

    def bundle(self, description: str) -> dict[str, Any]:
        """For `_repr_mimebundle_`; a viewer that runs no widgets shows the description."""
        if self.comm is None:
            return {"text/plain": description}
        shown = self._repr_mimebundle_()
        return {**(shown[0] if shown else {}), "text/plain": description}
