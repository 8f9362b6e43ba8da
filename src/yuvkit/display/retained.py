"""What is on screen, kept so that it can be drawn again without the caller's memory. It knows no toolkit."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from typing import Any

from yuvkit.backends.interface import Image
from yuvkit.display.mailbox import Submitted
from yuvkit.display.wall import TileLayout, Wall, without_covered
from yuvkit.errors import BackendError
from yuvkit.picture.frame import Frame, owns_memory, spec_of
from yuvkit.picture.pixel_format import Size
from yuvkit.scene.overlay import Overlay, check_overlays
from yuvkit.scene.plan import Key, frame_area, plan, plan_copy, tile_areas, tile_view
from yuvkit.scene.quad import Plan
from yuvkit.scene.tiles import Tile, as_content
from yuvkit.scene.view import View, check_view


class RetainedScene:
    """The arguments of one `draw`, or all that was submitted to a mailbox.

    Before `draw` returns it calls `release_borrowed` if it presented the plan, and otherwise `keep_copies`.
    """

    __slots__ = ("_content", "_drawn_at", "_keys", "_overlays", "_still", "_view", "streams")

    def __init__(
        self, content: Any = (), view: View | None = None, overlays: Iterable[Overlay] | None = None
    ) -> None:
        self._content = as_content(content)
        self._view = check_view(view)
        self._overlays = check_overlays(overlays)
        self._keys: Sequence[Key] | None = None
        self._drawn_at: tuple[Size, float] | None = None  # set once borrowed frames are released
        self._still: Image | None = None  # the screen as it was then
        self.streams: Sequence[Hashable] = ()  # each tile's stream, if they were submitted

    @classmethod
    def from_mailbox(cls, submitted: Submitted, view: View | None) -> "RetainedScene":
        scene = cls(view=view)
        scene._content, scene._keys, scene.streams = submitted
        return scene

    def plan(self, size: Size, density: float, wall: Wall, read_back: Callable[[], Image]) -> Plan:
        """`read_back` gives the pixels last presented, which stand in for released frames."""
        content, overlays = self._content, self._overlays
        if self._drawn_at is not None:
            self.keep_still(read_back)
            if (still := self._still) is None:  # they went with the device
                content = [Tile(None, tile.rect, tile.view, tile.overlays) for tile in self.tiles]
            elif size == still.shape[1::-1] and not wall.changes_layout:
                return plan_copy(still)
            else:
                content, overlays = self._cut_from(Frame.from_array(still, "rgb0"), self._drawn_at[1]), ()
        if wall.changes_layout or self.streams:
            tiles = [Tile(content)] if isinstance(content, Frame) else content
            shown = wall.arrange(self.layout(size, density)._replace(tiles=tiles))
            content = list(without_covered(shown) if self.streams else shown.tiles)
        return plan(content, size, self._view, overlays, density, self._keys)

    def release_borrowed(self, size: Size, density: float) -> None:
        """Forget the memory of borrowed frames, which have just been presented at this size."""
        if self._replace_borrowed(lambda frame: Frame(spec_of(frame), (), frame.time, False)):
            self._drawn_at = size, density

    def keep_still(self, read_back: Callable[[], Image]) -> None:
        """Copy the screen, if only it has the picture of released frames."""
        if self._drawn_at is not None and self._still is None:
            with suppress(BackendError):
                self._still = read_back()

    def keep_copies(self) -> None:
        self._replace_borrowed(Frame.copy)

    def layout(self, size: Size, density: float) -> TileLayout:
        """Tiles that were drawn, not submitted, have their index as their stream."""
        tiles = self.tiles
        return TileLayout(tiles, self.streams or range(len(tiles)), self._view, size, density)

    def submitted_tile(self, stream: Hashable) -> Tile | None:
        return self.tiles[self.streams.index(stream)] if stream in self.streams else None

    @property
    def tiles(self) -> list[Tile]:
        return [Tile(self._content)] if isinstance(self._content, Frame) else self._content

    def _replace_borrowed(self, stand_in: Callable[[Frame], Frame]) -> bool:
        content = self._content
        if isinstance(content, Frame):
            self._content = content if owns_memory(content) else stand_in(content)
            return not owns_memory(content)
        self._content = [
            Tile(stand_in(t.frame), t.rect, t.view, t.overlays) if t.frame and not owns_memory(t.frame) else t
            for t in content
        ]
        return any(tile.frame and not owns_memory(tile.frame) for tile in content)

    def _cut_from(self, still: Frame, density: float) -> list[Tile]:
        """The tiles, with each borrowed frame replaced by the part of the screen that showed it."""
        tiles, target = self.tiles, (0, 0, *still.size)
        areas = tile_areas(tuple(tile.rect for tile in tiles), still.size, density)
        cut = []
        for tile, area in zip(tiles, areas, strict=True):
            if tile.frame and not owns_memory(tile.frame):
                view = tile_view(tile, self._view, len(tiles))
                picture = frame_area(spec_of(tile.frame), view, area, target, True).picture
                part = still.replace(crop=picture[0]) if picture else None
                tile = Tile(part, tile.rect, View(fit=view.fit, filter="auto", background=view.background))
            cut.append(tile)
        return cut
