"""`yuvkit.open`: any source as a clip, guessed from its pixels if the caller asks."""

import os
from typing import Any, Unpack

from yuvkit.errors import UndescribedError
from yuvkit.options import switch
from yuvkit.sources.clip import Clip, open_clip
from yuvkit.sources.description import STORAGE_OPTIONS, OpenOptions, check_options, only
from yuvkit.sources.opening import OnState, Openable, files_of


def open(
    source: Openable, *, guess: bool = False, on_state: OnState | None = None, **options: Unpack[OpenOptions]
) -> Clip:
    """Open raw video, Y4M, a container, a stream or a camera.

    `source` is a path, a folder or pattern of files, a URL, a device, "-" for standard input, a binary file
    or bytes. Options beat what a header or the file's name says. With `guess`, a size or format that nothing
    states is found from the pixels. The clip's `notes` say what was assumed.

    A stream or camera calls `on_state`, on a thread of its own, with "connecting", "live", "lost" or "ended".
    """
    if not switch("guess", guess) or not can_guess(source):
        return open_clip(source, on_state, **options)
    try:
        clip = open_clip(source, **options)
    except UndescribedError as error:
        if (guessed := _open_guessed(source, dict(options), error.known)) is None:
            raise UndescribedError(
                f"{_name(source)!r} does not look like raw video, and its name does not describe it; "
                "if it is raw video, pass size= and format=",
                error.known,
            ) from None
        return guessed
    if clip._description.format_is_open:
        known = {name: value for name, value in clip.options.items() if name not in clip.assumed}
        if (guessed := _open_guessed(source, dict(options), known)) is not None:
            clip.close()
            return guessed
    return clip


def can_guess(source: object) -> bool:
    """The guesser reads a source for itself, which a pipe does not allow."""
    if isinstance(source, str | os.PathLike):
        return bool(files_of(source))
    return isinstance(source, bytes | bytearray | memoryview)


def best_guess(source: Any, known: dict[str, Any]) -> Any:
    """The likeliest candidate that agrees with the `known` options, or None."""
    from yuvkit.analysis.guess import guess

    return next(iter(guess(source, **only(known, STORAGE_OPTIONS))), None)


def _name(source: Openable) -> str:
    return os.fsdecode(source) if isinstance(source, str | os.PathLike) else "<bytes>"


def _open_guessed(source: Openable, options: dict[str, Any], known: dict[str, Any]) -> Clip | None:
    """`known` holds the caller's `options` and what the name says."""
    if (best := best_guess(source, known)) is None:
        return None
    found = {name: value for name, value in check_options(best.options).items() if name not in known}
    clip = open_clip(source, **options | found)
    description, (width, height) = clip._description, clip.size
    details = [f"{clip.format} {width}x{height}"]
    details += [f"{name}={value!r}" for name, value in found.items() if name not in ("size", "format")]
    description.assumed = (*found, *description.assumed)
    description.notes.insert(
        0,
        f"Guessed from the pixels, with {best.confidence:.0%} confidence: {' '.join(details)}; "
        "`yuvkit guess` lists other readings.",
    )
    return clip
