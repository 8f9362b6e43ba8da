"""Many files as one clip: those of a folder, of a `%04d` pattern or of a wildcard, in natural order."""

import glob
import os
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable
from contextlib import closing, suppress
from copy import copy
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from yuvkit.errors import ContentError, FormatError, NoSuchFileError, SourceError, closed_error, failure
from yuvkit.picture.frame import Frame
from yuvkit.sources.description import STORAGE_OPTIONS, Description
from yuvkit.sources.files import File, Pipe, is_windows_pipe, open_bytes
from yuvkit.sources.names import read_name
from yuvkit.sources.reader import Reader, SeekingReader

_NUMBER = re.compile(r"%%|%(0?[1-9][0-9]?)?d(?![a-z])")  # not the %d of "50%done.png"
_DIGITS = re.compile(r"([0-9]+)")
_WORDS = re.compile(r"([^\W_]+)")
_NOT_FRAMES = frozenset(("csv", "db", "ini", "json", "log", "md", "md5", "py", "sh", "txt", "xml", "yaml"))


class Listing(NamedTuple):
    name: str  # as it was given
    folder: str
    files: list[str]  # from `folder`, in order
    notice: str = ""

    def paths(self) -> list[str]:
        return [os.path.join(self.folder, file) for file in self.files]


def has_number(pattern: str) -> bool:
    """Whether the last part of a path has a `%d` or a `%04d`."""
    return any(match[0] != "%%" for match in _NUMBER.finditer(os.path.basename(pattern)))


def with_number(pattern: str, number: int) -> str:
    def spelled(match: re.Match[str]) -> str:
        return "%" if match[0] == "%%" else str(number).zfill(int(match[1] or 0))

    name = os.path.basename(pattern)
    return pattern.removesuffix(name) + _NUMBER.sub(spelled, name) if has_number(name) else pattern


def list_files(source: object) -> Listing | None:
    """None for anything but a folder, or a pattern that is not itself a path."""
    if not isinstance(source, str | os.PathLike) or is_windows_pipe(name := os.fsdecode(source)):
        return None
    if os.path.isdir(name):
        return _folder(name)
    if "\0" in name or os.path.lexists(name):
        return None
    if has_number(name):
        listing = _numbered(name)
    elif re.search(r"[*?]|\[.+\]", name):
        listing = _wildcard(name)
    else:
        return None
    if not listing.files:
        raise NoSuchFileError(f"cannot open {name!r}: no file has that name or matches it; check the path")
    return listing


def _files_in(folder: str) -> list[str]:
    try:
        with os.scandir(folder or os.curdir) as entries:
            return [entry.name for entry in entries if entry.is_file()]
    except OSError as why:
        raise failure("list", folder, why) from None


def _in_natural_order(names: list[str]) -> list[str]:
    def key(name: str) -> str:
        parts = _DIGITS.split(name.lower())
        parts[1::2] = [digits.zfill(24) for digits in parts[1::2]]
        return "\0".join([*parts, name])

    return sorted(names, key=key)


def _extension(name: str) -> str:
    _, dot, extension = name.rpartition(".")
    return extension.lower() if dot and not extension.isdigit() else ""


def _folder(folder: str) -> Listing:
    """The files of the commonest extension, since logs and previews often lie among the frames."""
    extensions = {name: _extension(name) for name in _files_in(folder) if name[0] != "."}
    counts = Counter(extension for extension in extensions.values() if extension not in _NOT_FRAMES)
    if not counts:
        raise SourceError(f"the folder {folder!r} has no frames in it; name a folder of them, or a file")
    (chosen, count), *others = counts.most_common()
    wildcard = os.path.join(folder, f"*.{chosen}" if chosen else "*")
    if others and others[0][1] == count:
        raise SourceError(
            f"the folder {folder!r} has as many .{chosen} files as .{others[0][0]} files; choose with a "
            f"wildcard, such as {wildcard!r}"
        )
    files = _in_natural_order([name for name, extension in extensions.items() if extension == chosen])
    notice = f"Read only {wildcard!r}; the folder has files of other kinds too, which a wildcard can choose."
    return Listing(folder, folder, files, notice if others else "")


def _numbered(pattern: str) -> Listing:
    folder, name = os.path.split(pattern)
    parts = _NUMBER.sub(lambda match: "%" if match[0] == "%%" else "\0", name).split("\0")
    width = max(int(digits or 1) for digits in _NUMBER.findall(name))
    spelling = re.compile(rf"([0-9]{{{width}}}|[1-9][0-9]{{{width},}})".join(map(re.escape, parts)))
    found = sorted((int(match[1]), match[0]) for match in map(spelling.fullmatch, _files_in(folder)) if match)
    gap = next((one + 1 for (one, _), (other, _) in pairwise(found) if other > one + 1), None)
    notice = "" if gap is None else f"Some numbers are missing from {pattern!r}, of which the first is {gap}."
    return Listing(pattern, folder, [file for _, file in found], notice)


def _wildcard(pattern: str) -> Listing:
    folder, rest = os.path.split(pattern)
    while folder != os.path.dirname(folder) and not os.path.isdir(folder):
        folder, part = os.path.split(folder)
        rest = os.path.join(part, rest)
    matches = glob.glob(rest, root_dir=folder or None, recursive=True)
    files = {
        os.path.join(inner, name) if inner else name
        for inner in {os.path.dirname(match) for match in matches}
        for name in _files_in(os.path.join(folder, inner))
    }
    return Listing(pattern, folder, _in_natural_order([match for match in matches if match in files]))


def _counters(files: list[str]) -> set[int]:
    """Which words of the names count frames. Such a word says nothing: frame 444 is not 4:4:4."""

    def describes(word: str) -> bool:
        with suppress(FormatError):
            return bool(read_name(os.path.join(os.sep, word)))
        return True

    samples = [_WORDS.split(os.path.basename(file)) for file in (*files[:2], files[-1])]
    columns = enumerate(zip(*samples, strict=False))
    return {place for place, words in columns if len(set(words)) > 1 and not all(map(describes, words))}


class FileSequence(SeekingReader):
    """If the first file holds one frame, each must, and none is opened until it is read."""

    def __init__(
        self,
        listing: Listing,
        given: dict[str, Any],
        open_data: Callable[[File | Pipe, dict[str, Any]], Reader],
    ) -> None:
        self.path = os.path.abspath(listing.name)
        self._folder, self._files = os.path.abspath(listing.folder), listing.files
        self._open_data, self._counters = open_data, _counters(listing.files)
        self._closed = False
        self._current: tuple[int, SeekingReader] | None = None  # of files that hold several frames
        with closing(self._open(0, given, listing.folder)) as first:
            self.description = copy(first.description)
            self.description.name = listing.name
            several = first.count(2) > 1
        self._has_warned = bool(self.description.warnings)
        self._options = self._options_for_each(given)
        self._starts = (
            list(accumulate(map(self._frames_in, range(len(self._files))), initial=0)) if several else None
        )
        if listing.notice:
            self.description.notice(listing.notice)

    def _content_name(self, path: str) -> str:
        folder, name = os.path.split(path)
        words = ("#" if place in self._counters else word for place, word in enumerate(_WORDS.split(name)))
        return os.path.join(folder, "".join(words))

    def _open(self, number: int, options: dict[str, Any], folder: str | None = None) -> SeekingReader:
        data = open_bytes(os.path.join(self._folder if folder is None else folder, self._files[number]))
        data.content_name = self._content_name(data.content_name)
        reader = self._open_data(data, options)
        assert isinstance(reader, SeekingReader)
        return reader

    def _options_for_each(self, given: dict[str, Any]) -> dict[str, Any]:
        """Without those that the first file's name gave, since each name speaks for its own file."""
        named: dict[str, Any] = {}
        if self.description.kind == "raw":
            path = os.path.join(self._folder, self._files[0])
            with suppress(FormatError):
                named = read_name(self._content_name(path))
        return {
            name: value
            for name, value in given.items()
            if name not in STORAGE_OPTIONS or named.get(name) != value
        }

    def _frames_in(self, number: int) -> int:
        with closing(self._open(number, self._options)) as reader:
            return reader.count()

    def count(self, enough: int | None = None) -> int:
        return len(self._files) if self._starts is None else self._starts[-1]

    def read(self, index: int) -> Frame | None:
        if self._closed:
            raise closed_error(self.description.name)
        if index >= self.count():
            return None
        frame = self._only_frame(index) if self._starts is None else self._one_of_several(self._starts, index)
        return self.description.with_defaults(frame).replace(time=self.time(index))

    def _only_frame(self, number: int) -> Frame:
        with closing(self._open(number, self._options)) as reader:
            frame, found = reader.read(0), reader.description
            if frame is None or reader.count(2) > 1 or (found.misfit and not self.description.misfit):
                raise ContentError(
                    f"{found.name!r} is not one frame, as {self._files[0]!r} is; check its length, or leave "
                    "it out with a wildcard"
                )
        self._pass_on_warnings(found)
        return frame

    def _pass_on_warnings(self, file: Description) -> None:
        """Those of one file only, since thousands may have the same to say."""
        if file.warnings and not self._has_warned:
            self._has_warned = True
            for sentence in file.warnings:
                self.description.notice(sentence)

    def _one_of_several(self, starts: list[int], index: int) -> Frame:
        number, current = bisect_right(starts, index) - 1, self._current
        if current is None or current[0] != number:  # the last closes when no thread is reading it
            self._current = current = number, self._open(number, self._options)
        frame = current[1].read(index - starts[number])
        self._pass_on_warnings(current[1].description)
        if frame is None:
            raise SourceError(f"{current[1].description.name!r} has fewer frames than it had; open it again")
        return frame

    def close(self) -> None:
        self._closed = True
        if current := self._current:
            current[1].close()
