"""Comparisons of clips as text, JSON and CSV."""

from collections.abc import Sequence
from typing import Any

from yuvkit.analysis.compare import LETTERS, ClipFacts, ClipScores
from yuvkit.analysis.metrics import SSIM_VARIANT, Score, mean_psnr, overall
from yuvkit.app import terminal

_HEADERS = ("plane", "PSNR dB", "mean PSNR", "SSIM", "max difference", "samples differing")


def as_json(results: Sequence[ClipScores]) -> dict[str, Any]:
    each = [vars(result.as_comparison()) for result in results]
    return each[0] if len(each) == 1 else {"equal": all(one["equal"] for one in each), "comparisons": each}


def as_csv(results: Sequence[ClipScores], letters: Sequence[str] = LETTERS[1:]) -> str:
    """With no file name in it, a spreadsheet has nothing to take for a formula."""
    headers, rows = _frame_table(results, letters)
    return "".join(",".join(row) + "\n" for row in [headers, *rows])


def print_text(results: Sequence[ClipScores], per_frame: bool) -> None:
    for letter, clip in zip(LETTERS, [results[0].a, *(result.b for result in results)], strict=False):
        terminal.say(f"{letter}: {_described(clip)}")
    if per_frame:
        terminal.print_table(*_frame_table(results, LETTERS[1:]), title="")
    lettered, rows = list(zip(LETTERS[1:], results, strict=False)), []
    for letter, result in lettered:
        frames = [frame for _, frame in result.frames]
        means = mean_psnr(frames)
        for name, score in overall(frames).items():
            (psnr, *others), share = _cells(score), f"{score.differing / score.samples:.2%}"
            rows.append(
                [letter, name if name == "all" else name.upper(), psnr, f"{means[name]:.4f}", *others, share]
            )
    skipped = int(len(results) == 1)
    terminal.print_table(("clip", *_HEADERS)[skipped:], [row[skipped:] for row in rows], title="")
    terminal.say(f"\nPSNR is of the mean squared error; mean PSNR is over frames. SSIM: {SSIM_VARIANT}.")
    for letter, result in lettered:
        for sentence in _verdict(result, letter):
            terminal.say(sentence if len(results) == 1 else f"{letter}: {sentence}")


def _described(clip: ClipFacts) -> str:
    length = "" if clip.frames is None else f", {_frames(clip.frames)}"
    return f"{terminal.plain(clip.name)} ({clip.format} {clip.size[0]}x{clip.size[1]}{length})"


def _verdict(result: ClipScores, letter: str) -> list[str]:
    count, sentences = len(result.frames), []
    mismatches = [(number, frame.first) for number, frame in result.frames if frame.first]
    if mismatches:
        number, (component, (x, y), a, b) = mismatches[0]
        worst, frame = result.worst
        sentences += [
            f"First difference: frame {number}, pixel ({x}, {y}), where {component.upper()} is {a:.10g} in A "
            f"and {b:.10g} in {letter} (A - {letter} = {a - b:.10g}).",
            f"Different in {len(mismatches):,} of {_frames(count)}; the worst is frame {worst}, "
            f"at {frame.scores['all'].psnr:.3f} dB.",
        ]
    if result.longer:
        same, longer = "" if mismatches else ", with no difference", "A" if result.longer == "a" else letter
        sentences.append(f"Different in length: {longer} goes on after {_frames(count)}{same}.")
    limits = ["on luma alone"] * result.luma_only
    limits += ["scaled to {}x{}".format(*result.scale)] if result.scale else []
    if limits:
        outcome = (
            "." if sentences else f": no difference in {_frames(count)}, which does not make them equal."
        )
        sentences.append(f"Compared {', '.join(limits)}{outcome}")
    if result.found_offset != result.frame_offset:
        sentences.append(
            f"Out of step: the frame offset that fits is {result.found_offset:+}; see --auto-offset."
        )
    return sentences or [f"Equal in {_frames(count)}."]


def _frames(count: int) -> str:
    return f"{count:,} frame{'s' * (count != 1)}"


def _cells(score: Score | None) -> tuple[str, str, str]:
    if score is None:
        return "", "", ""
    return f"{score.psnr:.4f}", "" if score.ssim is None else f"{score.ssim:.6f}", f"{score.largest:.10g}"


def _frame_table(results: Sequence[ClipScores], letters: Sequence[str]) -> tuple[list[str], list[list[str]]]:
    """Several encodes follow one another, with a first column that says which."""
    seen = dict.fromkeys(name for result in results for _, frame in result.frames for name in frame.scores)
    names, figures = sorted(seen, key="all".__eq__), ("psnr", "ssim", "max_difference")
    rows = []
    for letter, result in zip(letters, results, strict=False):
        for number, frame in result.frames:
            by_figure = zip(*(_cells(frame.scores.get(name)) for name in names), strict=True)
            rows.append([letter, str(number), *(cell for cells in by_figure for cell in cells)])
    headers = ["clip", "frame", *(f"{figure}_{name}" for figure in figures for name in names)]
    skipped = int(len(results) == 1)
    return headers[skipped:], [row[skipped:] for row in rows]
