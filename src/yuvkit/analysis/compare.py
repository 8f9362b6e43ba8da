"""`compare`: PSNR and SSIM of one or more encodes against their source, frame by frame."""

import os
import string
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any, Literal, NamedTuple, overload

from yuvkit.analysis.difference import cropped, pairs_luma_only, scaled
from yuvkit.analysis.frame_offset import SEARCHED_FRAMES, Thumbnail, find_offset, thumbnail
from yuvkit.analysis.metrics import SSIM_VARIANT, FrameScores, Score, mean_psnr, overall, score_frames
from yuvkit.analysis.probe import upright_size
from yuvkit.errors import (
    ArgumentTypeError,
    FrameError,
    NoSuchFrameError,
    Notice,
    OptionError,
    UndescribedError,
)
from yuvkit.options import integer
from yuvkit.picture.coerce import as_frame, is_frame_like
from yuvkit.picture.frame import Frame
from yuvkit.picture.pixel_format import Size
from yuvkit.picture.spec import Rect, check_size
from yuvkit.sources.clip import Clip, open_clip
from yuvkit.sources.opening import files_of

LETTERS = string.ascii_uppercase
MOST_OFFSET = 1_000_000_000
FrameOffset = int | Sequence[int] | Literal["auto"]

_HELD_FRAMES = 48  # of a pipe, which cannot be read twice, while its offset is found
_FIELDS = {
    "psnr": "psnr",
    "ssim": "ssim",
    "mse": "mse",
    "max_difference": "largest",
    "differing_samples": "differing",
}


@dataclass(frozen=True, repr=False)
class Comparison:
    """The fields of `yuvkit compare --json`. Figures go by kind and component: `overall["psnr"]["y"]`."""

    a: dict[str, Any]
    b: dict[str, Any]
    equal: bool
    frames_compared: int
    frames_differing: int
    longer: str | None
    first_difference: dict[str, Any] | None
    frame_offset: int  # as applied: A's frame n was set against B's n + frame_offset
    found_offset: int  # the one that fits best
    luma_only: bool
    scale: Size | None
    notes: list[str]
    ssim_variant: str
    overall: dict[str, dict[str, Any]]
    frames: list[dict[str, Any]]

    def __repr__(self) -> str:
        count, psnr = self.frames_compared, f"{self.overall['psnr']['all']:.2f} dB"
        return f"<Comparison of {count:,} frame{'s' * (count != 1)}: {'equal' if self.equal else psnr}>"


class ClipFacts(NamedTuple):
    name: str
    format: str
    size: Size
    frames: int | None  # None for a pipe


class ComparedClip:
    """Frames with their numbers. `read` starts afresh at each call, unless `frames` is not known."""

    def __init__(
        self, name: str, frames: int | None, read: Callable[[], Iterator[tuple[int, Frame]]]
    ) -> None:
        self.name, self._count, self._read = name, frames, read
        self._rest = read()
        self._held = list(islice(self._rest, 1))
        if not self._held:
            raise NoSuchFrameError(f"{name!r} has no frame to compare")
        self.facts = ClipFacts(name, self._held[0][1].format.name, self._held[0][1].size, frames)

    def look_ahead(self) -> list[Thumbnail]:
        """The opening frames, which `frames` will still give."""
        if self._count is None:
            self._held += islice(self._rest, _HELD_FRAMES - len(self._held))
            return [thumbnail(frame) for _, frame in self._held]
        return [thumbnail(frame) for _, frame in islice(self._read(), SEARCHED_FRAMES)]

    def frames(self, seen: list[Thumbnail]) -> Iterator[tuple[int, Frame]]:
        """Once only. The opening frames are added to `seen` as they pass."""
        held, self._held = iter(self._held), []
        for number, frame in chain(held, self._rest):
            if len(seen) < SEARCHED_FRAMES:
                seen.append(thumbnail(frame))
            yield number, frame


@dataclass
class ClipScores:
    """One encode against the source. Another thread may read `frames` while it grows."""

    a: ClipFacts
    b: ClipFacts
    frame_offset: int
    scale: Size | None
    frames: list[tuple[int, FrameScores]] = field(default_factory=list)  # with A's numbers
    found_offset: int = 0
    longer: str | None = None  # "a" or "b", if that one has frames left over
    luma_only: bool = False
    notes: list[str] = field(default_factory=list)

    @property
    def equal(self) -> bool:
        """Never on part of the evidence: luma alone, or scaled samples."""
        partial = self.luma_only or self.scale is not None
        return not partial and self.longer is None and not any(frame.first for _, frame in self.frames)

    @property
    def worst(self) -> tuple[int, FrameScores]:
        return min(self.frames, key=lambda numbered: numbered[1].scores["all"].psnr)

    def as_comparison(self) -> Comparison:
        def figures(scores: dict[str, Score]) -> dict[str, Any]:
            return {key: {n: getattr(s, name) for n, s in scores.items()} for key, name in _FIELDS.items()}

        scored = [frame for _, frame in self.frames]
        mismatches = [{"frame": n, **frame.first._asdict()} for n, frame in self.frames if frame.first]
        return Comparison(
            a=self.a._asdict(),
            b=self.b._asdict(),
            equal=self.equal,
            frames_compared=len(scored),
            frames_differing=len(mismatches),
            longer=self.longer,
            first_difference=mismatches[0] if mismatches else None,
            frame_offset=self.frame_offset,
            found_offset=self.found_offset,
            luma_only=self.luma_only,
            scale=self.scale,
            notes=self.notes,
            ssim_variant=SSIM_VARIANT,
            overall=figures(overall(scored)) | {"mean_psnr": mean_psnr(scored)},
            frames=[{"frame": number, **figures(frame.scores)} for number, frame in self.frames],
        )


class ClipScorer:
    """Fills `results`, one for each encode, while `run` is iterated. The source is read once for them all."""

    def __init__(
        self,
        source: ComparedClip,
        encodes: Sequence[ComparedClip],
        frame_offset: FrameOffset = 0,
        scale: Size | None = None,
        region: Rect | None = None,
        threads: int | None = None,
        to_source_size: bool = False,
    ) -> None:
        """`region` counts upright samples. `to_source_size` scales only the frames of another size."""
        self._to_source_size = to_source_size
        self._source, self._encodes = source, encodes
        self._scale, self._region, self._threads = scale, region, threads
        offsets = settle_offsets(source, encodes, frame_offset)
        self.results = [
            ClipScores(source.facts, encode.facts, offset, scale, found_offset=offset)
            for encode, offset in zip(encodes, offsets, strict=True)
        ]

    def run(self) -> Iterator[None]:
        """One step for each frame of the source."""
        seen: list[list[Thumbnail]] = [[] for _ in range(1 + len(self._encodes))]
        source = self._source.frames(seen[0])
        readers = [
            islice(encode.frames(thumbnails), max(0, result.frame_offset), None)
            for encode, result, thumbnails in zip(self._encodes, self.results, seen[1:], strict=True)
        ]
        for position, (number, frame) in enumerate(source):
            ready = None
            for result, reader in zip(self.results, readers, strict=True):
                if result.longer or position < -result.frame_offset:
                    continue
                if (other := next(reader, None)) is None:
                    result.longer = "a"
                else:
                    ready = ready or scaled(frame, self._scale)
                    self._score(result, number, ready, other[1])
            yield
            if all(result.longer for result in self.results):
                break
        for result, reader, thumbnails in zip(self.results, readers, seen[1:], strict=True):
            if not result.frames:
                raise NoSuchFrameError(
                    f"at an offset of {result.frame_offset}, no frame of {result.b.name!r} meets one of "
                    f"{result.a.name!r}; pass a smaller frame_offset="
                )
            if not result.longer and next(reader, None):
                result.longer = "b"
            if any(frame.first for _, frame in result.frames):
                # The shorter clip may be an excerpt from further on in the longer. A pipe may have no end.
                for facts, frames, found in ((result.a, source, seen[0]), (result.b, reader, thumbnails)):
                    while facts.frames and len(found) < SEARCHED_FRAMES and next(frames, None):
                        yield
                self._look_for_offset(result, seen[0], thumbnails)

    def _score(self, result: ClipScores, number: int, a: Frame, b: Frame) -> None:
        try:
            if self._scale or (self._to_source_size and upright_size(a) != upright_size(b)):
                result.scale = upright_size(a)
                b = scaled(b, result.scale)
            a, b = cropped(a, self._region), cropped(b, self._region)
            scores = score_frames(a, b, self._threads)
        except FrameError as why:
            raise type(why)(f"cannot compare frame {number:,} with {result.b.name!r}: {why}") from None
        result.luma_only |= pairs_luma_only(a, b)
        result.notes += [note for note in _caveats(a, b, result) if note not in result.notes]
        result.frames.append((number, scores))

    @staticmethod
    def _look_for_offset(result: ClipScores, a: list[Thumbnail], b: list[Thumbnail]) -> None:
        result.found_offset = found = find_offset(a, b, result.frame_offset)
        if found != result.frame_offset:
            result.notes.append(
                f"The clips are out of step: {offset_in_words(found, result)}, so these figures set "
                "different frames against each other; pass frame_offset='auto' to line them up."
            )


def offset_in_words(offset: int, result: ClipScores) -> str:
    return f"frame {max(0, offset)} of {result.b.name!r} is frame {max(0, -offset)} of {result.a.name!r}"


def settle_offsets(source: ComparedClip, encodes: Sequence[ComparedClip], frame_offset: Any) -> list[int]:
    """One number serves every encode."""
    if isinstance(frame_offset, str) and frame_offset == "auto":
        opening = source.look_ahead()
        return [find_offset(opening, encode.look_ahead()) for encode in encodes]
    given = list(frame_offset) if isinstance(frame_offset, list | tuple) else [frame_offset] * len(encodes)
    if len(given) != len(encodes):
        raise OptionError(
            f"frame_offset= takes one number, or one for each encode ({len(encodes)}), got {len(given)}"
        )
    offsets = [integer("frame_offset", offset) for offset in given]
    if max(map(abs, offsets)) > MOST_OFFSET:
        raise OptionError(f"frame_offset= may be {MOST_OFFSET:,} at most; for more, take a part of the clip")
    return offsets


def _caveats(a: Frame, b: Frame, result: ClipScores) -> Iterator[str]:
    first, second = repr(result.a.name), repr(result.b.name)
    if a.range != b.range:
        ranges = [f"{f.range} range{' (assumed)' * ('range' in f.assumed)}" for f in (a, b)]
        yield (
            f"{first} is {ranges[0]} and {second} {ranges[1]}. Codes are compared as stored, so the same "
            "picture would differ throughout; check both, or convert one."
        )
    if pairs_luma_only(a, b):
        yield f"{first} is {a.format} and {second} {b.format}, so only luma is compared."
    elif (a.format.alpha is None) != (b.format.alpha is None):
        yield f"Only {first if a.format.alpha else second} has alpha, so alpha is left out."
    if a.format.depth != b.format.depth:
        yield (
            f"{first} has {a.format.depth} bits and {second} {b.format.depth}; the fewer are shifted left to "
            "match."
        )


def borrowed_options(described: Clip, known: dict[str, Any]) -> dict[str, Any]:
    """For a raw file that says too little of itself: a decoder's output is usually shaped as its source."""
    return {"size": described.size, "format": described.format.name} | known


def open_alike(
    paths: Sequence[Any], options: Sequence[dict[str, Any]], open: Callable[..., Clip], stack: ExitStack
) -> tuple[list[Clip], dict[int, str]]:
    """The clips, and by its index a note for each raw file that took its size from the first that states one.

    Any of `paths` may be a clip that is open already.
    """
    clips: dict[int, Clip] = {}
    undescribed: dict[int, UndescribedError] = {}
    for index, path in enumerate(paths):
        try:
            clips[index] = (
                path if isinstance(path, Clip) else stack.enter_context(open(path, **options[index]))
            )
        except UndescribedError as error:
            if not files_of(path):  # a pipe's first bytes are already read
                raise
            undescribed[index] = error
    if undescribed and not clips:
        raise next(iter(undescribed.values()))
    notes = {}
    for index, why in undescribed.items():
        model = next(iter(clips.values()))
        clips[index] = clip = stack.enter_context(open(paths[index], **borrowed_options(model, why.known)))
        notes[index] = f"Took what {clip.name!r} leaves unsaid of its size and format from {model.name!r}."
    return [clips[index] for index in range(len(paths))], notes


@overload
def compare(
    a: Any, b: Any, *, frame_offset: FrameOffset = 0, scale: Size | None = None, threads: int | None = None
) -> Comparison: ...
@overload
def compare(
    a: Any,
    b: Any,
    c: Any,
    /,
    *more: Any,
    frame_offset: FrameOffset = 0,
    scale: Size | None = None,
    threads: int | None = None,
) -> list[Comparison]: ...
def compare(
    a: Any,
    b: Any,
    *more: Any,
    frame_offset: FrameOffset = 0,
    scale: Size | None = None,
    threads: int | None = None,
) -> Comparison | list[Comparison]:
    """Score `b` against `a` on their stored codes. Each is a frame, a clip, a path or an iterable of frames.

    With `more` encodes, the result is a list. A's frame n meets B's frame n + `frame_offset`, which "auto"
    finds. `scale` brings all to one (width, height). Each of the result's `notes` is also a `Notice`.
    """
    inputs = [a, b, *more]
    if len(inputs) > len(LETTERS):
        raise OptionError(f"compare takes up to {len(LETTERS)} clips, got {len(inputs)}")
    scale = None if scale is None else check_size(scale)
    threads = None if threads is None else integer("threads", threads, least=1)
    with ExitStack() as stack:
        named = [n for n, each in enumerate(inputs) if isinstance(each, str | os.PathLike | Clip)]
        clips = open_alike([inputs[n] for n in named], [{}] * len(named), open_clip, stack)[0]
        for index, clip in zip(named, clips, strict=True):
            inputs[index] = clip
        source, *encodes = map(as_compared, inputs, LETTERS)
        scorer = ClipScorer(source, encodes, frame_offset, scale, threads=threads)
        for _ in scorer.run():
            pass
    for note in chain.from_iterable(result.notes for result in scorer.results):
        warnings.warn(note, Notice, stacklevel=2)
    comparisons = [result.as_comparison() for result in scorer.results]
    return comparisons if more else comparisons[0]


def as_compared(value: Any, letter: str) -> ComparedClip:
    if is_frame_like(value):
        value = [value]
    if isinstance(value, Clip):
        return ComparedClip(value.name, len(value) if value.seekable else None, lambda: enumerate(value))
    if isinstance(value, bytes | bytearray | memoryview) or not isinstance(value, Iterable):
        raise ArgumentTypeError(
            f"compare takes frames, clips or paths, got {type(value).__name__}; describe raw bytes with "
            "yuvkit.open or Frame.from_buffer"
        )
    count = len(value) if isinstance(value, Sequence) else None
    return ComparedClip(letter, count, lambda: enumerate(map(as_frame, value)))
