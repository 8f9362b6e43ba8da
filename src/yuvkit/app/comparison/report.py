"""A comparison of two clips as text, JSON and CSV."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from yuvkit.analysis.compare import SSIM_VARIANT, Comparison, Mismatch, Score, overall
from yuvkit.app import terminal
from yuvkit.picture.pixel_format import Size


class Input(NamedTuple):
    name: str
    format: str
    size: Size
    frames: int | None  # None for a pipe


@dataclass(frozen=True)
class Result:
    a: Input
    b: Input
    frames: dict[int, Comparison]  # by A's frame number
    longer: str | None  # "a" or "b", if that one has frames left over

    @cached_property
    def scores(self) -> dict[str, Score]:
        return overall(self.frames.values())

    @cached_property
    def mismatches(self) -> dict[int, Mismatch]:
        return {number: frame.first for number, frame in self.frames.items() if frame.first}

    @property
    def equal(self) -> bool:
        return not self.mismatches and self.longer is None


def as_json(result: Result) -> dict[str, Any]:
    def figures(scores: dict[str, Score]) -> dict[str, Any]:
        fields = {
            "psnr": "psnr",
            "ssim": "ssim",
            "mse": "mse",
            "max_difference": "largest",
            "differing_samples": "differing",
        }
        return {
            key: {name: getattr(score, field) for name, score in scores.items()}
            for key, field in fields.items()
        }

    first = next(({"frame": n, **found._asdict()} for n, found in result.mismatches.items()), None)
    return {
        "a": result.a._asdict(),
        "b": result.b._asdict(),
        "equal": result.equal,
        "frames_compared": len(result.frames),
        "frames_differing": len(result.mismatches),
        "longer": result.longer,
        "first_difference": first,
        "ssim_variant": SSIM_VARIANT,
        "overall": figures(result.scores),
        "frames": [{"frame": number, **figures(frame.scores)} for number, frame in result.frames.items()],
    }


def as_csv(result: Result) -> str:
    """Numbers only: with no file name in it, a spreadsheet has nothing to take for a formula."""
    headers, rows = _frame_table(result)
    return "".join(",".join(row) + "\n" for row in [headers, *rows])


def print_text(result: Result, per_frame: bool) -> None:
    for letter, (name, format, (width, height), frames) in zip("AB", (result.a, result.b), strict=True):
        length = "" if frames is None else f", {_frames(frames)}"
        terminal.say(f"{letter}: {terminal.plain(name)} ({format} {width}x{height}{length})")
    if per_frame:
        terminal.print_table(*_frame_table(result), title="")
    rows = [
        (name.upper() if name != "all" else name, *_cells(score), f"{score.differing / score.samples:.2%}")
        for name, score in result.scores.items()
    ]
    terminal.print_table(("plane", "PSNR dB", "SSIM", "max difference", "samples differing"), rows, title="")
    terminal.say(f"\nSSIM: {SSIM_VARIANT}.")
    for sentence in _verdict(result):
        terminal.say(sentence)


def _verdict(result: Result) -> list[str]:
    count, sentences = len(result.frames), []
    if result.mismatches:
        number, (component, (x, y), a, b) = next(iter(result.mismatches.items()))
        worst, frame = min(result.frames.items(), key=lambda item: item[1].scores["all"].psnr)
        sentences += [
            f"First difference: frame {number}, pixel ({x}, {y}), where {component.upper()} is {a} in A "
            f"and {b} in B (A - B = {a - b}).",
            f"Different in {len(result.mismatches):,} of {_frames(count)}; the worst is frame {worst}, "
            f"at {frame.scores['all'].psnr:.3f} dB.",
        ]
    if result.longer:
        same = "" if result.mismatches else ", with no difference"
        sentences.append(
            f"Different in length: {result.longer.upper()} goes on after {_frames(count)}{same}."
        )
    return sentences or [f"Equal in {_frames(count)}."]


def _frames(count: int) -> str:
    return f"{count:,} frame{'s' * (count != 1)}"


def _cells(score: Score | None) -> tuple[str, str, str]:
    if score is None:
        return "", "", ""
    return f"{score.psnr:.4f}", "" if score.ssim is None else f"{score.ssim:.6f}", str(score.largest)


def _frame_table(result: Result) -> tuple[list[str], list[list[str]]]:
    names, figures = list(result.scores), ("psnr", "ssim", "max_difference")
    rows = []
    for number, frame in result.frames.items():
        by_figure = zip(*(_cells(frame.scores.get(name)) for name in names), strict=True)
        rows.append([str(number), *(cell for cells in by_figure for cell in cells)])
    return ["frame", *(f"{figure}_{name}" for figure in figures for name in names)], rows
