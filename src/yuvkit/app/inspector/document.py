"""One open file and its description, which may for the moment be wrong. No Qt here."""

import os
import textwrap
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from yuvkit import opening
from yuvkit.analysis.compare import borrowed_options
from yuvkit.app import terminal
from yuvkit.app.flags import command_line
from yuvkit.app.inspector.coded_frames import CodedFrame, coded_frames
from yuvkit.errors import Error, FrameError, NoSuchFrameError, Notice, SourceError, UndescribedError
from yuvkit.picture.format_names import find_format
from yuvkit.picture.frame import Frame
from yuvkit.picture.layout import plane_spans
from yuvkit.sources.clip import Clip
from yuvkit.sources.description import STORAGE_OPTIONS, only
from yuvkit.sources.files import is_windows_pipe
from yuvkit.sources.opening import files_of

SIDES = "ABCD"  # the source, and its encodes

_KEPT_FRAMES = 3  # the one on show, the one read ahead, and the one before


class ClipAddress(NamedTuple):
    """Background work opens a clip for itself, so that the timeline can go on seeking meanwhile."""

    path: str
    options: dict[str, Any]
    frame_offset: int
    reloads: int  # so that a file that was read again counts as another

    def open(self) -> Clip:
        return opening.open(self.path, **self.options)


class Document:
    """A file that cannot be read raises. One that is only described wrongly opens, with a `problem`.

    A raw file of no stated size takes that of the clip `beside` it if their lengths agree, or is guessed.
    """

    def __init__(self, path: str, options: dict[str, Any], beside: "Document | None" = None) -> None:
        if path == "-" or is_windows_pipe(path) or (os.path.exists(path) and not files_of(path)):
            raise _not_seekable(path)
        self.path = path
        self.name = terminal.plain(os.path.basename(os.path.normpath(path)))
        self.stated = only(options, STORAGE_OPTIONS)  # what guesses must agree with
        self.options = dict(options)
        self.clip: Clip | None = None  # as last described without a problem
        self.problem = ""
        self.frame_offset = 0  # its frame n + frame_offset is shown with A's frame n
        self.coded: list[CodedFrame] = []  # as far as `list_coded_frames` has come
        self._reloads = 0
        self._read: Callable[[int], Frame] | None = None
        self._counted: int | None = None
        try:
            self._adopt(self._open_first(beside))
        except FrameError as why:
            self.problem = str(why)
            if isinstance(why, UndescribedError):
                self.options = dict(why.known)
        self.first_options = self.options

    @property
    def is_raw(self) -> bool:
        return self.clip is None or self.clip._description.kind == "raw"

    @property
    def notes(self) -> tuple[str, ...]:
        return self.clip.notes if self.clip else ()

    @property
    def length(self) -> int:
        """A container counts as one frame until `count` has run."""
        if self.clip is None:
            return 0
        return (self._counted or 1) if self._is_decoded else len(self.clip)

    @property
    def uncounted(self) -> bool:
        return self._is_decoded and self._counted is None

    @property
    def _is_decoded(self) -> bool:
        return self.clip is not None and self.clip._description.layout is None

    @property
    def misfit(self) -> bool:
        """The file's length is not a whole number of frames."""
        return self.clip is not None and self.clip._description.misfit

    def forget_contents(self) -> None:
        """The file may have changed."""
        self._counted, self.coded = None, []
        self._reloads += 1

    def address(self) -> ClipAddress:
        return ClipAddress(self.path, self.options_in_force(), self.frame_offset, self._reloads)

    def list_coded_frames(self) -> None:
        """For a thread other than the main one. It ends early once `coded` is replaced."""
        coded = self.coded
        if self._is_decoded and os.path.isfile(self.path) and not coded:
            with suppress(Error):  # reading the frames themselves says what is wrong
                for frame in coded_frames(self.path, self.options_in_force()):
                    if coded is not self.coded:
                        return
                    coded.append(frame)

    def count(self) -> None:
        """This reads a container to its end. Any thread may call it."""
        if (clip := self.clip) is not None:
            self._counted = len(clip)

    def describe(self, options: dict[str, Any]) -> None:
        self.options = options
        try:
            self._adopt(opening.open(self.path, **options))
            self.options = options  # without what the name adds, so that an emptied field stays empty
        except Error as why:
            self.problem = str(why)

    def frame(self, index: int) -> Frame:
        """Any thread may call this."""
        if (read := self._read) is None:
            raise FrameError(
                "it has no description that fits yet; choose a guess, or set its size and format"
            )
        if index < 0:
            raise NoSuchFrameError(f"with its offset, it starts {-index:,} frame{'s' * (index < -1)} later")
        return read(index)

    def as_command(self) -> str:
        return command_line("play", self.path, self.options_in_force())

    def as_python(self, index: int) -> str:
        arguments = "".join(f", {name}={value!r}" for name, value in self.options_in_force().items())
        call = f"yk.open({self.path!r}{arguments})"
        return f"import yuvkit as yk\n\nwith {call} as clip:\n    frame = clip[{index}]\n"

    def close(self) -> None:
        self.coded = []
        self._close_clip()

    def _close_clip(self) -> None:
        clip, self.clip, self._read = self.clip, None, None
        if clip is not None:
            clip.close()

    def options_in_force(self) -> dict[str, Any]:
        """The options of the picture on show, even while those being typed do not fit."""
        return simplified(self.clip.options) if self.clip else self.options

    def _open_first(self, beside: "Document | None") -> Clip:
        if beside is not None and beside.clip is not None:
            try:
                return opening.open(self.path, **self.options)
            except UndescribedError as why:
                other = beside.clip
                with suppress(FrameError), warnings.catch_warnings(action="ignore", category=Notice):
                    clip = opening.open(self.path, **borrowed_options(other, why.known))
                    if len(clip) == len(other) and not clip._description.misfit:
                        return clip
                    clip.close()
        return opening.open(self.path, guess=True, **self.options)

    def _adopt(self, clip: Clip) -> None:
        if not clip.seekable:
            clip.close()
            raise _not_seekable(self.path)
        self._close_clip()
        self.clip, self.options, self.problem = clip, simplified(clip.options), ""
        self._read = lru_cache(_KEPT_FRAMES)(lambda index: clip[index])


def read_frames(documents: dict[str, Document], index: int) -> tuple[dict[str, Frame], str]:
    """The frames that go with A's frame `index`, and the reason for any that is missing."""
    frames, message = {}, ""
    for side, document in documents.items():
        try:
            frames[side] = document.frame(index + document.frame_offset)
        except Error as why:
            cause = terminal.plain(str(why).replace(repr(document.path), "it"))
            message = textwrap.fill(f"{document.name}: {cause}", 60)
    return frames, message


def simplified(options: dict[str, Any]) -> dict[str, Any]:
    """With one stride where the others follow from it: that one can be stepped, and suits any format."""
    options = {name: value for name, value in options.items() if value is not None}
    if isinstance(strides := options.get("strides"), tuple) and options.keys() >= {"format", "size"}:
        format, steps = find_format(options["format"]), options.get("pixel_strides")
        with suppress(FrameError):
            spans = plane_spans(format, options["size"], strides[0], steps)
            if strides == tuple(span.strides[0] for span in spans):
                return options | {"strides": strides[0]}
    return options


def _not_seekable(path: str) -> SourceError:
    return SourceError(
        f"{path!r} is a pipe, camera or live stream, and the inspector must seek; "
        "save some of it first with `yuvkit convert`"
    )
