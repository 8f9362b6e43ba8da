"""Carrying an aiortc track's frames to a window, a widget or anything else with `submit`."""

import asyncio
from collections.abc import Callable, Hashable, Iterable
from typing import Any

from yuvkit.display.loop import loop as window_loop
from yuvkit.display.window import Window
from yuvkit.errors import ArgumentTypeError, MissingExtraError
from yuvkit.picture.coerce import as_frame
from yuvkit.picture.spec import describe
from yuvkit.scene.overlay import Overlay, check_overlays
from yuvkit.scene.view import View, check_view

_WATCH_S = 0.1  # how soon a closed target is noticed while no frames come
_POLL_S = 0.008


async def play(
    track: Any,
    target: Any,
    *,
    stream: Hashable = 0,
    rotation: int | None = None,
    mirror: bool | None = None,
    matrix: str | None = None,
    range: str | None = None,
    view: View | None = None,
    overlays: Iterable[Overlay] | None = None,
) -> None:
    """Submit each frame of a video track to `target`, until the track ends or the target closes.

    aiortc does not carry the sender's orientation, so give `rotation` (clockwise) and `mirror` here. Untagged
    frames are BT.601 at every size: senders change size in mid-call, and colours must not jump when they do.
    A `Window` that belongs to the event loop's thread is polled too. Neither track nor target is closed.
    """
    _check(track, target)
    given = {"rotation": rotation, "mirror": mirror, "matrix": matrix, "range": range}
    options: Any = {name: value for name, value in given.items() if value is not None}
    describe("yuv420p", (2, 2), **options)  # a mistake shows now, not when the first frame comes

    # Only what was given is passed on, so a plain `submit(frame)` will do.
    arguments: dict[str, Any] = {} if stream == 0 else {"stream": stream}
    first_arguments = dict(arguments)  # a stream keeps these, and the caller may change them later
    if view is not None:
        first_arguments["view"] = check_view(view)
    if overlays is not None:
        first_arguments["overlays"] = check_overlays(overlays)

    def submit(received: Any, first: bool) -> bool:
        frame = as_frame(received)
        untagged = {"matrix": "bt601"} if "matrix" in frame.assumed else {}
        frame = frame.replace(**untagged | options)
        return target.submit(frame, **(first_arguments if first else arguments)) is not False

    polled = isinstance(target, Window) and window_loop.on_its_thread()
    draining = asyncio.ensure_future(_drain(track, target, submit))
    try:
        # A stalled track never returns from `recv`, not even when it is stopped.
        while not (draining.done() or _closed(target) or getattr(track, "readyState", None) == "ended"):
            await asyncio.wait([draining], timeout=_POLL_S if polled else _WATCH_S)
            if polled:
                target.poll()
    finally:
        draining.cancel()
        await asyncio.wait([draining])
    if not draining.cancelled():
        draining.result()


async def _drain(track: Any, target: Any, submit: Callable[[Any, bool], bool]) -> None:
    from aiortc.mediastreams import MediaStreamError

    first = True
    while True:
        try:
            received = await track.recv()
        except MediaStreamError:
            return
        if _closed(target) or not submit(received, first):
            return
        first = False
        await asyncio.sleep(0)  # `recv` does not yield while frames are queued, and other tasks must run


def _closed(target: Any) -> bool:
    return getattr(target, "closed", False) is True


def _check(track: Any, target: Any) -> None:
    try:
        import aiortc  # noqa: F401
    except ImportError as why:
        raise MissingExtraError("WebRTC needs aiortc; install it with: pip install aiortc") from why
    if not hasattr(track, "recv"):
        raise ArgumentTypeError(f"expected an aiortc video track, got {type(track).__name__}")
    if getattr(track, "kind", "video") == "audio":
        raise ArgumentTypeError("this is an audio track; play only those whose kind is 'video'")
    if not callable(getattr(target, "submit", None)):
        raise ArgumentTypeError(
            f"the target must have submit(), like a Window or a VideoWidget; got {type(target).__name__}"
        )
