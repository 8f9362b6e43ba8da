"""Keeping a pane's picture up to date: from `draw`, from the mailbox, and after it was damaged."""

import time

from yuvkit.backends.interface import Image
from yuvkit.backends.supervisor import Supervisor
from yuvkit.display.mailbox import Mailbox
from yuvkit.display.native.pane import Pane
from yuvkit.display.showing import Showing
from yuvkit.errors import BackendError, DeviceLostError
from yuvkit.scene.quad import Plan

_GATHERING_S = 1 / 120


class Presenter:
    def __init__(self, pane: Pane, supervisor: Supervisor, mailbox: Mailbox, vsync: bool) -> None:
        self.showing = Showing()
        self._pane = pane
        self._supervisor = supervisor
        self._mailbox = mailbox
        self._vsync = vsync
        self._collected_at = 0.0
        self._presented_size = pane.pixel_size

    def draw(self, showing: Showing) -> None:
        pane = self._pane
        self._collect()  # or what was submitted earlier would be shown later
        if pane.visible:
            self._present(showing, overlap=not self._vsync)
            showing.give_back(pane.pixel_size, pane.density)
        else:
            showing.keep_copies()
            pane.stale = True
        self.showing = showing

    def refresh(self) -> bool:
        """Draw if there is anything new or damaged to draw, and say whether there was."""
        if not self._pane.visible:
            return False
        self._collect()
        if not self._pane.stale:
            return False
        self._present(self.showing)
        return True

    def read_pixels(self) -> Image:
        if not self._pane.visible:
            self._collect()
            if self._pane.stale:
                return self._supervisor.render(self._plan(self.showing))
        self.refresh()
        try:
            return self._supervisor.read_pixels()
        except DeviceLostError:
            self._present(self.showing)
            return self._supervisor.read_pixels()

    def let_streams_gather(self) -> None:
        """A present for each frame of each camera would be hundreds a second, more than a screen shows."""
        if len(self.showing.streams) > 2:
            time.sleep(max(0.0, self._collected_at + _GATHERING_S - time.perf_counter()))

    def _collect(self) -> None:
        if self._mailbox.changed:
            self.showing = Showing.delivered(self._mailbox.take())
            self._pane.stale, self._collected_at = True, time.perf_counter()

    def _plan(self, showing: Showing) -> Plan:
        return showing.plan(self._pane.pixel_size, self._pane.density, self._supervisor.read_pixels)

    def _present(self, showing: Showing, overlap: bool = False) -> None:
        """An overlap repaints everything, so it suits `draw`, and not streams of which few change at once."""
        self._pane.overlaps = overlap
        plan = self._plan(showing)
        try:
            self._supervisor.present(plan)
            if self._pane.resizes_late and plan.size != self._presented_size:
                self._supervisor.present(plan)
        except BackendError:
            if self._pane.exists():  # else it was destroyed under us, which closes the window quietly
                raise
        self._pane.stale, self._presented_size = False, plan.size
