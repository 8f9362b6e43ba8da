"""Results as Markdown tables, JSON and a chart."""

import json
import os
import platform
import sys
from importlib import metadata
from pathlib import Path
from typing import Any

from benchmarks.results import Entry, Row

Results = dict[str, list[Row]]  # by each group's heading

_PACKAGES = ("numpy", "av", "opencv-python", "wgpu", "pygfx", "pysdl2-dll")


def machine() -> dict[str, Any]:
    from yuvkit import core

    info = Path("/proc/cpuinfo")
    names = [line for line in info.read_text().splitlines() if "model name" in line] if info.exists() else []
    installed = {package.name.lower(): package.version for package in metadata.distributions()}
    return {
        "processor": names[0].partition(":")[2].strip() if names else platform.processor(),
        "cores": os.cpu_count(),
        "tier": core.tier(),
        "system": platform.platform(),
        "python": sys.version.split()[0],
        **{name: installed[name] for name in _PACKAGES if name in installed},
    }


def _figure(value: float) -> str:
    return f"{value:.3g}" if abs(value) < 1000 else f"{value:,.0f}"


def _cell(entry: Entry | None) -> str:
    if entry is None:
        return ""
    low, high = entry.quartiles
    spread = f" ±{_figure(round((high - low) / 2, 2))}" if high > low else ""
    return _figure(entry.median) + spread + ("" if entry.error is None else f" [{entry.error:.2f}]")


def table(rows: list[Row]) -> str:
    """Each cell is a median, half the distance between its quartiles, and [the worst error in levels]."""
    peers = list(dict.fromkeys(peer.name for row in rows for peer in row.peers))
    lines = [["Work", "Unit", "yuvkit", *peers, "Floor", "Ratio"]]
    for row in rows:
        by_name = {peer.name: peer for peer in row.peers}
        cells = [_cell(entry) for entry in (row.ours, *map(by_name.get, peers), row.floor)]
        ratio = "" if row.ratio is None else f"{row.ratio:.2f}x"
        lines.append([row.title, row.unit, *cells, ratio])
    columns = [column for column in zip(*lines, strict=True) if any(column[1:])]
    widths = [max(map(len, column)) for column in columns]
    padded = [
        [text.ljust(width) for text in (column[0], "-" * width, *column[1:])]
        for column, width in zip(columns, widths, strict=True)
    ]
    text = "\n".join(f"| {' | '.join(line)} |" for line in zip(*padded, strict=True))
    return "\n\n".join([text, *dict.fromkeys(row.note for row in rows if row.note)])


def _entry_json(entry: Entry) -> dict[str, Any]:
    return {
        "name": entry.name,
        "median": entry.median,
        "quartiles": entry.quartiles,
        "samples": len(entry.samples),
        "worst_error": entry.error,
        "note": entry.note,
    }


def _row_json(row: Row) -> dict[str, Any]:
    return {
        "title": row.title,
        "unit": row.unit,
        "ours": _entry_json(row.ours),
        "peers": [_entry_json(peer) for peer in row.peers],
        "floor": row.floor and _entry_json(row.floor),
        "ratio": row.ratio,
        "rival": row.rival and row.rival.name,
        "note": row.note,
    }


def write_json(results: Results, path: Path) -> None:
    groups = {heading: [_row_json(row) for row in rows] for heading, rows in results.items()}
    path.write_text(json.dumps({"machine": machine(), "groups": groups}, indent=1) + "\n")


def write_chart(results: Results, path: Path) -> bool:
    """A bar for each row that has a peer. False if none has."""
    from matplotlib.figure import Figure

    groups = {heading: [row for row in rows if row.ratio] for heading, rows in results.items()}
    groups = {heading: rows for heading, rows in groups.items() if rows}
    if not groups:
        return False
    heights = [0.9 + 0.2 * len(rows) for rows in groups.values()]
    figure = Figure(figsize=(9, sum(heights) + 0.4), layout="constrained")
    all_axes = figure.subplots(len(groups), squeeze=False, height_ratios=heights)[:, 0]
    for axes, (heading, rows) in zip(all_axes, groups.items(), strict=True):
        bars = axes.barh(range(len(rows)), [row.ratio for row in rows])
        axes.bar_label(bars, [f"{row.ratio:.2f}x {row.rival.name}" for row in rows], padding=3, fontsize=7)
        axes.set_yticks(range(len(rows)), [row.title for row in rows], fontsize=8)
        axes.set_ylim(len(rows) - 0.4, -0.6)
        axes.axvline(1, color="black", linewidth=0.8)
        axes.margins(x=0.25)
        axes.set_title(heading, loc="left", fontsize=9)
        axes.spines[["top", "right"]].set_visible(False)
    figure.supxlabel("yuvkit's speed as a multiple of its rival's", fontsize=9)
    figure.savefig(path, dpi=110)
    return True
