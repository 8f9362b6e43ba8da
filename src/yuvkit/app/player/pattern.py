"""The moving test pattern of `yuvkit demo`: 720p60 I420 in BT.709, a fraction of a millisecond a frame."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yuvkit.picture.buffers import BufferPool
from yuvkit.picture.color import decode_transform
from yuvkit.picture.format_names import find_format
from yuvkit.picture.frame import Frame, spec_of

_FORMAT, _SIZE, _FPS, _FRAMES = find_format("i420"), (1280, 720), 60, 600
_BLACK, _WHITE, _NEUTRAL = 16, 235, 128

# Every edge is even, so that it falls between chroma samples.
_BARS = np.s_[120:400, 80:752]
_RAMP = np.s_[416:464, 80:752]
_HUES = np.s_[480:528, 80:752]
_TRACK = np.s_[568:600, 80:1200]
_DISC_CORNER, _DISC_SIDE = (792, 120), 408
_CLOCK_CORNER = (1048, 52)

# Three columns by five rows, an octal digit a row.
_GLYPHS = dict(
    zip(
        "0123456789:",
        [0o75557, 0o26227, 0o71747, 0o71717, 0o55711, 0o74717, 0o74757, 0o71111, 0o75757, 0o75717, 0o02020],
        strict=True,
    )
)
_DOT = 8


def _encode(rgb: Any) -> NDArray[np.uint8]:
    """Y, U and V codes along the last axis, for R, G and B from 0 to 1."""
    transform = np.array(decode_transform(_FORMAT, "bt709", "limited"))
    # The inverse by cross products: LAPACK would take longer to start than the whole pattern takes to make.
    columns = transform[:, :3].T
    inverse = np.cross(columns[[1, 2, 0]], columns[[2, 0, 1]])
    codes = ((np.asarray(rgb) - transform[:, 3])[..., None, :] * inverse).sum(-1) / (
        columns[0] * inverse[0]
    ).sum()
    return (codes + 0.5).astype(np.uint8)  # type: ignore[no-any-return]


def _halved(area: tuple[slice, slice]) -> tuple[slice, ...]:
    return tuple(slice(side.start // 2, side.stop // 2) for side in area)


class DemoPattern:
    """Colour bars, a gray ramp, scrolling hues, a zone plate, a sweeping block and a clock, in a loop."""

    name = "demo"
    fps = float(_FPS)
    seekable = True
    assumed = ()

    def __init__(self) -> None:
        (width, height), strip = _SIZE, _BARS[1].stop - _BARS[1].start
        self._pool = BufferPool(_FORMAT.frame_bytes(_SIZE))
        colors = [(1, 1, 1), (1, 1, 0), (0, 1, 1), (0, 1, 0), (1, 0, 1), (1, 0, 0), (0, 0, 1)]
        self._bars = _encode(0.75 * np.array(colors)).repeat(strip // len(colors), axis=0).T
        angles = np.linspace(0, 2 * math.pi, strip, endpoint=False)[:, None]
        self._hues = _encode(0.55 + 0.45 * np.cos(angles - np.arange(3) * 2 * math.pi / 3)).T

        self._luma = np.empty((height, width), np.uint8)
        self._luma[...] = np.linspace(58, 40, height)[:, None]
        self._luma[::40] += 8
        self._luma[:, ::40] += 8
        self._luma[_BARS] = self._bars[0]
        self._luma[_RAMP] = np.linspace(_BLACK, _WHITE + 0.99, strip)
        self._luma[_TRACK] = _BLACK

        # A zone plate: its rings narrow from the centre to four pixels a pair at the rim.
        radius = _DISC_SIDE // 2
        offsets = np.arange(-radius, radius, dtype=np.float32) + 0.5
        squared = offsets[:, None] ** 2 + offsets**2
        self._ring_phase = (squared * (32 / radius)).astype(np.int32).astype(np.uint8)
        self._in_disc = squared < radius**2
        self._wave = (126 + 100 * np.cos(np.arange(256) * math.pi / 128)).astype(np.uint8)

    def __len__(self) -> int:
        return _FRAMES

    def __getitem__(self, index: int) -> Frame:
        if not 0 <= index < _FRAMES:
            raise IndexError(index)
        made = Frame.from_buffer(self._pool.take(), _FORMAT, _SIZE, matrix="bt709", range="limited")
        y, u, v = made.planes
        turn = 2 * math.pi * index / _FRAMES
        y[...] = self._luma
        self._paint_glow(u, v, turn)
        hues = np.roll(self._hues, 2 * self._hues.shape[1] * index // _FRAMES, axis=1)
        y[_HUES] = hues[0]
        for component, plane in ((1, u), (2, v)):
            plane[_halved(_BARS)] = self._bars[component, ::2]
            plane[_halved(_HUES)] = hues[component, ::2]
            plane[_halved(_RAMP)] = plane[_halved(_TRACK)] = _NEUTRAL

        left, top = _DISC_CORNER
        rings = np.roll(self._wave, 256 * 10 * index // _FRAMES).take(self._ring_phase)
        np.copyto(y[top : top + _DISC_SIDE, left : left + _DISC_SIDE], rings, where=self._in_disc)

        track = y[_TRACK]  # at an even speed, so that a dropped or torn frame shows
        block = (track.shape[1] - 32) * abs(4 * index % (2 * _FRAMES) - _FRAMES) // _FRAMES
        track[:, block : block + 32] = _WHITE
        self._paint_clock(y, f"{index // _FPS:02}:{index % _FPS:02}")
        return Frame(spec_of(made), made.planes, index / _FPS, True)

    @staticmethod
    def _paint_glow(u: NDArray[Any], v: NDArray[Any], turn: float) -> None:
        across, down = (np.linspace(0, math.pi, side) for side in u.shape[::-1])
        for plane, centre, phase in ((u, 146, turn), (v, 128, 2 - turn)):
            row = (centre - 5 + 10 * np.sin(1.3 * across + phase)).astype(np.uint8)
            column = (5 + 5 * np.cos(down - phase)).astype(np.uint8)
            np.add(row, column[:, None], out=plane)

    @staticmethod
    def _paint_clock(y: NDArray[Any], text: str) -> None:
        for place, letter in enumerate(text):
            for dot in (dot for dot in range(15) if _GLYPHS[letter] >> (14 - dot) & 1):
                left, top = (
                    _CLOCK_CORNER[0] + (4 * place + dot % 3) * _DOT,
                    _CLOCK_CORNER[1] + dot // 3 * _DOT,
                )
                y[top : top + _DOT, left : left + _DOT] = _WHITE - 20
