"""The player's timing, on a clock that the test turns."""

import math

import pytest

import yuvkit as yk
from support.screen import wait_for
from yuvkit.app import terminal
from yuvkit.app.playback.clip_group import ClipGroup
from yuvkit.app.playback.transport import Arrival, Transport


class Unseekable:
    def __init__(self, data):
        self._data = data

    def read(self, count):
        part, self._data = self._data[:count], self._data[count:]
        return part


def clip(count, fps=10, pipe=False):
    """Each frame is one pixel, which holds its number."""
    data = bytes(range(count))
    return yk.open(Unseekable(data) if pipe else data, size=(1, 1), format="gray", fps=fps)


def numbers(frame_set):
    return [int(frame.planes[0][0, 0]) for frame in frame_set.frames]


class Playback:
    def __init__(self, source, paced=True, loop=False):
        self.now, self.clips, self.read = 0.0, ClipGroup([source]), []
        self.transport = Transport(self.clips.read(0), self, self.clips.fps, self.clips.seekable, paced, 0.0)
        self.transport.loop = loop
        self.transport.start(0.0)

    def request(self, number):
        self._wanted = number

    def take(self):
        number, self._wanted = self._wanted, None
        if number is not None:
            self.read.append(number)
            return Arrival(self.clips.read(number), self.now, self.now)

    def play(self, until=math.inf, draw=0.0):
        """Each frame shown, with its time."""
        shown = []
        while self.now <= until and not self.transport.finished:
            if self.transport.advance(self.now):
                shown.append((*numbers(self.transport.current), round(self.now, 3)))
                self.now += draw
            elif self._wanted is None and not self.transport.finished:
                if (due := self.transport.next_due()) > until or due == math.inf:
                    break
                self.now = max(self.now, due)
        return shown


@pytest.mark.parametrize("pipe", [False, True])
def test_every_frame_has_its_time_and_so_has_the_last(pipe):
    playback = Playback(clip(4, pipe=pipe))
    assert playback.play(draw=0.03) == [(1, 0.1), (2, 0.2), (3, 0.3)]
    assert playback.transport.finished and playback.now == pytest.approx(0.4)


def test_a_loop_has_no_seam():
    assert Playback(clip(3), loop=True).play(0.65) == [(n % 3, n / 10) for n in range(1, 7)]


def test_a_single_frame_rests_instead_of_looping():
    playback = Playback(clip(1), loop=True)
    assert playback.play(5) == [] and playback.transport.next_due() == math.inf


@pytest.mark.parametrize("pipe", [False, True])
def test_slow_drawing_drops_frames_and_keeps_time(pipe):
    playback = Playback(clip(100, pipe=pipe))
    shown = playback.play(draw=0.35)
    assert shown[-1][0] == 99 and playback.transport.dropped == 99 - len(shown) > 60
    assert len(playback.read) == len(shown) + 1
    assert all(at - number / 10 < 0.46 for number, at in shown[:-1])


def test_unpaced_shows_every_frame_without_waiting():
    assert Playback(clip(4), paced=False).play(draw=1) == [(1, 0), (2, 1), (3, 2)]


def test_a_pause_costs_no_frames_and_speed_takes_effect_at_once():
    playback = Playback(clip(50))
    playback.play(0.25)
    playback.transport.set_running(False, playback.now)
    assert playback.play() == []
    playback.now = 60
    playback.transport.set_running(True, playback.now)
    assert playback.play(60.15) == [(3, 60.1)]
    playback.transport.set_speed(4, playback.now)
    assert playback.play(60.16) == [(4, 60.125), (5, 60.15)] and playback.transport.dropped == 0


def test_seeking_shows_the_frame_at_once_even_when_paused():
    playback = Playback(clip(50))
    playback.transport.set_running(False, 0)
    for asked, got in [(30, 30), (29, 29), (999, 49), (-5, 0)]:
        assert playback.transport.seek(asked) and playback.play() == [(got, 0)]


def test_a_pipe_steps_forward_only():
    playback = Playback(clip(50, pipe=True))
    playback.transport.set_running(False, 0)
    assert not playback.transport.seek(-1)
    for number in (1, 2, 9):
        playback.play()
        assert playback.transport.seek(number) and playback.play() == [(number, 0)]
    assert not playback.transport.seek(8)


def test_clips_keep_step_by_time_and_a_short_one_holds_its_last_frame():
    clips = ClipGroup([clip(10, fps=10), clip(6, fps=20), clip(50, fps=None)])
    assert (clips.fps, wait_for(clips.length)) == (20, 50)
    assert [numbers(clips.read(n)) for n in (0, 3, 9, 70)] == [[0, 0, 0], [1, 3, 3], [4, 5, 9], [9, 5, 49]]
    assert clips.read(70).number == 49
    assert clips.read(9).indices == (4, 5, 9)


@pytest.mark.parametrize(("frames", "warned"), [(6, True), (7, False)])
def test_equally_long_clips_of_different_rates_are_warned_of(capsys, frames, warned):
    terminal.begin()
    wait_for(ClipGroup([clip(6, fps=25), clip(frames, fps=30)]).length)
    assert ("paired by time" in capsys.readouterr().err) == warned


def test_an_interlaced_frame_comes_with_the_one_before_it_after_a_seek_too():
    clips = ClipGroup([yk.open(bytes(range(18)), size=(1, 2), format="gray", field_order="tff")])
    before = [clips.read(number).previous[0] for number in (5, 6, 2, 0)]
    assert [frame and int(frame.planes[0][0, 0]) // 2 for frame in before] == [4, 5, 1, None]
