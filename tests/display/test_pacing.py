import time
from types import SimpleNamespace

import numpy as np
import pytest

import yuvkit as yk
from yuvkit.display.pacing import Paced


class Clock:
    """Time that passes only when it is told to. Like a real one, it oversleeps."""

    def __init__(self):
        self.now = 1000.0

    def sleep(self, seconds):
        self.now += seconds + 0.002

    def play(self, frames, fps=None, work=lambda frame: 0, speed=1, drop=True):
        """The pacer, and each frame that it gave with the time since the start."""
        start, shown = self.now, []
        pacer = Paced(frames, fps, speed, drop, lambda: self.now, self.sleep)
        for frame in pacer:
            shown.append((frame, self.now - start))
            self.now += work(frame)
        return pacer, shown


def timed(*times):
    return [SimpleNamespace(time=seconds) for seconds in times]


@pytest.mark.parametrize("kind", [list, iter])
def test_it_does_not_drift_in_an_hour(kind):
    pacer, shown = Clock().play(kind(range(3601)), 1000 / 1001, work=lambda frame: 0.3)
    assert pacer.dropped == 0
    assert all(0 <= at - frame * 1.001 + 1e-6 < 0.003 for frame, at in shown)


@pytest.mark.parametrize(
    ("times", "how", "expected"),
    [
        ((5, 5.1, 5.5, 5.52), {}, [0, 0.1, 0.5, 0.52]),
        ((5, 5.1, 5.5, 5.52), {"speed": 2}, [0, 0.05, 0.25, 0.26]),
        ((5, 5.1, 5.5, 5.52), {"fps": 10}, [0, 0.1, 0.2, 0.3]),
        ((0, 0.1, 0, 0.1), {}, [0, 0.1, 0.2, 0.3]),  # looped
        ((0, 0.1, 9000, 9000.1), {}, [0, 0.1, 0.2, 0.3]),  # spliced
        ((None, None, 7, 7), {}, [0, 0.04, 0.08, 0.12]),
    ],
)
def test_timestamps(times, how, expected):
    _, shown = Clock().play(timed(*times), **how)
    assert [at for _, at in shown] == pytest.approx(expected, abs=0.003)


@pytest.mark.parametrize("kind", [list, iter])
def test_a_slow_consumer_keeps_time_and_gets_the_last_frame(kind):
    pacer, shown = Clock().play(kind(range(100)), 100, work=lambda frame: 0.037)
    assert shown[-1][0] == 99 and pacer.dropped == 100 - len(shown) > 60
    assert all(at - frame / 100 < 0.0101 for frame, at in shown[:-1])


def test_late_frames_of_a_clip_are_not_read():
    class Counting(list):
        def __getitem__(self, index):
            read.append(super().__getitem__(index))
            return read[-1]

    read = []
    _, shown = Clock().play(Counting(range(100)), 100, work=lambda frame: 0.05)
    assert read == [frame for frame, _ in shown] and len(read) < 25


def test_drop_false_gives_every_frame():
    pacer, shown = Clock().play(range(20), 100, work=lambda frame: 0.05, drop=False)
    assert (pacer.dropped, len(shown)) == (0, 20)


def test_a_source_that_is_slower_than_its_rate_loses_no_frame():
    clock = Clock()
    pacer, shown = clock.play((clock.sleep(0.1) or n for n in range(30)), 100)
    assert (pacer.dropped, len(shown)) == (0, 30)


def test_a_late_last_frame_survives_its_sources_memory():
    def frames():
        memory = np.empty((2, 2), np.uint8)
        for level in range(4):
            memory[...] = level
            yield yk.Frame.from_array(memory, "gray")
        memory[...] = 255

    _, shown = Clock().play(frames(), 100, work=lambda frame: 1)
    assert (shown[-1][0].planes[0] == 3).all()


def test_a_real_clip_takes_its_time():
    with yk.open(bytes(range(60)), size=(2, 2), format="i420", fps=100) as clip:
        start, pacer = time.monotonic(), yk.paced(clip)
        times = [frame.time for frame in pacer]
    assert time.monotonic() - start >= 0.089
    assert len(times) + pacer.dropped == 10 and times[-1] == pytest.approx(0.09)


@pytest.mark.parametrize("wrong", [{"fps": 0}, {"fps": "fast"}, {"speed": -1}, {"frames": 5}])
def test_wrong_arguments_are_refused_at_once(wrong):
    with pytest.raises(yk.Error):
        yk.paced(**{"frames": [], **wrong})


def test_frames_keep_their_times_where_the_monotonic_clock_is_coarse(monkeypatch):
    """As on Windows before Python 3.13, where it ticks 64 times a second."""
    now = [100.0]
    monkeypatch.setattr(time, "sleep", lambda seconds: now.append(now[-1] + seconds))
    monkeypatch.setattr(time, "perf_counter", lambda: now[-1])
    monkeypatch.setattr(time, "monotonic", lambda: int(64 * now[-1]) / 64)
    shown = [now[-1] - 100 for _ in yk.paced(range(30), 60)]
    assert shown == pytest.approx([n / 60 for n in range(30)])
