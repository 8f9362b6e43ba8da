"""Video inside an application's own OpenGL or OpenGL ES context."""

from collections.abc import Iterable
from types import TracebackType
from typing import Any, Self

from yuvkit.backends.gles.hosted import HostedBackend
from yuvkit.picture.pixel_format import Size
from yuvkit.picture.spec import check_size
from yuvkit.scene.overlay import Overlay
from yuvkit.scene.plan import plan
from yuvkit.scene.view import View

__all__ = ["GLRenderer"]


class GLRenderer:
    """Draws in the context that is current when it is made, and leaves its state as it found it."""

    def __init__(self) -> None:
        self._backend = HostedBackend()

    def draw(
        self,
        frame: Any,
        size: Size,
        *,
        view: View | None = None,
        overlays: Iterable[Overlay] | None = None,
    ) -> None:
        """Draw a frame, or a list of frames and tiles, in the framebuffer that is bound for drawing.

        The picture is opaque, and fills `size` pixels from the framebuffer's lower left corner.
        """
        self._backend.present(plan(frame, check_size(size, "the output size"), view, overlays))

    def close(self) -> None:
        """Delete its textures and shaders. Unless its context is current, they last until that one goes."""
        self._backend.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()
