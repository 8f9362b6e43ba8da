"""The player: its main loop, and what its keys do."""

import itertools
import math
import os
import re
import textwrap
import time
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

from yuvkit.app import color_keys, keys, terminal
from yuvkit.app.drawing import at_own_size
from yuvkit.app.effect_file import CHECK_S, EffectFile
from yuvkit.app.playback.clip_group import ClipGroup
from yuvkit.app.playback.transport import Transport, frames_in
from yuvkit.app.player.navigation import Navigation
from yuvkit.app.player.overrides import Overrides
from yuvkit.app.player.state import PlayerState
from yuvkit.backends.interface import Image
from yuvkit.display.events import Event
from yuvkit.display.window import Window
from yuvkit.errors import EffectError, Error
from yuvkit.picture.deinterlace import deinterlaced_field
from yuvkit.picture.frame import Frame
from yuvkit.scene.effect import Effect
from yuvkit.scene.overlay import Overlay
from yuvkit.scene.tiles import Tile
from yuvkit.scene.view import View

if TYPE_CHECKING:
    from yuvkit.app.player.panels import Panels

_BEYOND_ANY_END = 1 << 40


class DesktopPlayer:
    def __init__(
        self,
        window: Window,
        clips: ClipGroup,
        transport: Transport,
        view: View,
        captions: Sequence[Overlay],
        effect: EffectFile | None,
    ) -> None:
        self.state = PlayerState()
        self.overrides = Overrides()
        self._window, self._clips, self._transport, self._captions = window, clips, transport, captions
        self._first_view, self._effect = view, effect
        seek = self._seek_fraction if clips.seekable else None
        self._navigation = Navigation(window, view, self.state, self._frames, seek)
        self._actions = self._actions_by_command()
        window.on("key", self._on_key)
        window.on("resize", self._on_resize)

    def run(self, exit_at_end: bool) -> None:
        transport, window, state = self._transport, self._window, self.state
        self._draw(time.perf_counter())
        transport.start(time.perf_counter())
        effect_check = time.perf_counter() if self._effect else math.inf
        while not window.closed:
            now = time.perf_counter()
            # Out of sight a file waits; a live source must be drained, or it would fall behind.
            transport.set_running(not state.paused and (window.visible or not self._clips.seekable), now)
            if transport.advance(now):
                state.shown += 1
                state.show_times.append(now)
                state.stale, state.later_field = True, False
            if now >= self._later_field_due():
                state.stale = state.later_field = True
            if self._effect and now >= effect_check:
                effect_check = now + CHECK_S
                if self._effect.reload(self._report):
                    state.show_message("Effect reloaded")
            if exit_at_end and transport.finished:
                return
            if state.message and now >= state.message.ends:
                state.message, state.stale = None, True
            if state.stale:
                self._draw(now)
            else:
                message_ends = state.message.ends if state.message else math.inf
                due = min(transport.next_due(), self._later_field_due(), effect_check, message_ends)
                window.poll(max(0.0, due - time.perf_counter()))

    def _actions_by_command(self) -> dict[str, Callable[[], object]]:
        navigation, override = self._navigation, self._override
        return {
            "play": self._toggle_pause,
            "previous": partial(self._step, -1),
            "next": partial(self._step, 1),
            "back_10": partial(self._step, -10),
            "forward_10": partial(self._step, 10),
            "back_1s": partial(self._skip, -1),
            "forward_1s": partial(self._skip, 1),
            "back_10s": partial(self._skip, -10),
            "forward_10s": partial(self._skip, 10),
            "first": partial(self._seek, 0),
            "last": self._seek_end,
            "slower": partial(self._change_speed, 0.5),
            "faster": partial(self._change_speed, 2),
            "loop": self._toggle_loop,
            "zoom_out": partial(navigation.zoom, 0.5),
            "zoom_in": partial(navigation.zoom, 2),
            "fit": navigation.fit,
            "actual_size": navigation.actual_size,
            "filter": navigation.next_filter,
            "fullscreen": navigation.toggle_fullscreen,
            "swap_uv": partial(override, Overrides.swap_uv),
            "matrix": partial(override, Overrides.next_matrix),
            "range": partial(override, Overrides.next_range),
            "mirror": partial(override, Overrides.mirror),
            "flip": partial(override, Overrides.flip),
            "rotation": partial(override, Overrides.turn),
            **{f"component_{n}": partial(override, Overrides.show_only, n) for n in range(4)},
            "all_components": partial(override, Overrides.show_all),
            **{command: partial(self._adjust_color, command) for command in color_keys.COMMANDS},
            "effect": self._toggle_effect,
            "fields": self._toggle_deinterlacing,
            "reset": self._reset,
            "values_panel": partial(self.state.toggle_panel, "values"),
            "statistics": partial(self.state.toggle_panel, "statistics"),
            "help": partial(self.state.toggle_panel, "help"),
            "save_frame": self._save_frames,
            "save_view": lambda: self._save(self._window.read_pixels, self._clips.names[0], "_window"),
            "leave": self._window.close,
            "quit": self._window.close,
        }

    def _frames(self) -> list[Frame]:
        """Those on screen, with all their components."""
        return [self.overrides.applied(frame) for frame in self._transport.current.frames]

    def _pictures(self) -> list[Frame]:
        """Those frames as they are drawn."""
        current, state = self._transport.current, self.state
        return [
            self.overrides.shown(
                frame
                if state.deinterlace == "off" or frame.field_order == "progressive"
                else deinterlaced_field(frame, previous, int(state.later_field))
            )
            for frame, previous in zip(current.frames, current.previous, strict=True)
        ]

    def _view(self) -> View:
        """A component alone is shown as its codes, which no tone curve describes."""
        view = self._navigation.view
        return view if self.overrides.component is None else view.replace(tonemap=False)

    @property
    def _is_interlaced(self) -> bool:
        return any(frame.field_order != "progressive" for frame in self._transport.current.frames)

    def _later_field_due(self) -> float:
        state = self.state
        comes = (
            state.deinterlace == "field" and not (state.paused or state.later_field) and self._is_interlaced
        )
        return self._transport.halfway if comes else math.inf

    def _toggle_deinterlacing(self) -> None:
        if not self._is_interlaced:
            self.state.show_message("Not tagged as interlaced; see --field-order")
            return
        self.state.deinterlace = "field" if self.state.deinterlace == "off" else "off"
        self.state.show_message(f"Deinterlacing {'off' if self.state.deinterlace == 'off' else 'on'}")

    def _adjust_color(self, command: str) -> None:
        viewport = self._navigation.viewport
        viewport.view, message = color_keys.adjusted(viewport.view, command, self._first_view)
        self.state.show_message(message)

    def _toggle_effect(self) -> None:
        self.state.show_message(self._effect.toggle() if self._effect else "No effect; see --effect")

    def _report(self, problem: str) -> None:
        terminal.note(problem, once=False)
        self.state.show_message(textwrap.fill(problem, 100, max_lines=6))

    def _on_effect_error(self, error: EffectError) -> None:
        """The first version must compile, as any other flag must be right."""
        if self._effect is None or self._effect.last_good is None:
            raise error
        self._report(str(error))

    def _toggle_pause(self) -> None:
        replays = self._transport.finished and self._transport.position > 0 and self._transport.seek(0)
        self.state.paused = not (self.state.paused or replays)
        self.state.show_message(None)

    def _step(self, frames: int) -> None:
        self.state.paused = True
        self._seek(self._transport.position + frames)

    def _skip(self, seconds: float) -> None:
        self._seek(self._transport.position + frames_in(seconds, self._clips.fps))

    def _seek(self, number: int) -> None:
        length = self._clips.length()
        done = self._transport.seek(number if length is None else min(number, length - 1))
        self.state.show_message(None if done else "A pipe or live stream cannot go back")

    def _seek_fraction(self, fraction: float) -> None:
        if length := self._clips.length():
            self._seek(int(fraction * length))

    def _seek_end(self) -> None:
        if self._clips.seekable:
            self.state.paused = True
            self._seek(_BEYOND_ANY_END)
        else:
            self.state.show_message("The end of a pipe or live stream is not known")

    def _change_speed(self, factor: float) -> None:
        self._transport.set_speed(self._transport.speed * factor, time.perf_counter())
        self.state.show_message(f"Speed {self._transport.speed:g}x")

    def _toggle_loop(self) -> None:
        self._transport.loop = not self._transport.loop
        self._transport.restart(time.perf_counter())  # it may have stood at the end
        self.state.show_message(f"Loop {'on' if self._transport.loop else 'off'}")

    def _override(self, change: Callable[..., str], *arguments: int) -> None:
        self.state.show_message(change(self.overrides, self._transport.current.frames[0], *arguments))

    def _reset(self) -> None:
        self.overrides = Overrides()
        self._navigation.viewport.reset()
        self._transport.set_speed(1, time.perf_counter())
        self.state.show_message("As opened")

    def _save_frames(self) -> None:
        view = self._view().replace(effect=self._effect and self._effect.effect)
        for picture, name in zip(self._pictures(), self._clips.names, strict=True):
            self._save(partial(at_own_size, picture, view), name)

    def _save(self, draw: Callable[[], Image], source: str, suffix: str = "") -> None:
        """In the working folder, never over an existing file. A full disk is no reason to stop playing."""
        from yuvkit.app.outputs import save_image

        stem = re.sub(r"[^\w.-]+", "_", os.path.splitext(source)[0]).strip("_.-")[:50]
        name = f"{stem or 'yuvkit'}_{self._transport.current.number:06}{suffix}"
        paths = itertools.chain([f"{name}.png"], (f"{name}-{copy}.png" for copy in itertools.count(2)))
        path = next(path for path in paths if not os.path.lexists(path))
        try:
            save_image(draw(), path)
            outcome = f"Saved {path}"
        except Error as why:
            outcome = str(why)
        terminal.note(outcome, once=False)
        self.state.show_message(outcome)

    @cached_property
    def _panels(self) -> "Panels":
        from yuvkit.app.player.panels import Panels

        anchor = "topright" if self._captions else "topleft"
        return Panels(self._window, self._clips, self._transport, self.state, self._navigation, anchor)

    def _draw(self, now: float) -> None:
        if self._effect is None:
            self._draw_with(now, None)
        else:
            self._effect.draw(partial(self._draw_with, now), self._on_effect_error)

    def _draw_with(self, now: float, effect: Effect | None) -> None:
        state, state.stale = self.state, False
        frames, view = self._pictures(), self._view()
        content: Frame | list[Tile] = frames[0]
        if len(frames) > 1:
            labels = self._panels.tile_labels()
            content = [Tile(frame, overlays=[label]) for frame, label in zip(frames, labels, strict=True)]
        panels = self._panels.overlays(self._frames(), now) if state.open_panels or state.message else ()
        view = view.replace(effect=effect) if effect else view
        self._window.draw(content, view=view, overlays=[*self._captions, *panels])

    def _on_key(self, event: Event) -> None:
        if event.key and (command := keys.player_command(event.key, event.modifiers, event.repeat)):
            self._actions[command]()

    def _on_resize(self, event: Event) -> None:
        self.state.stale = True
