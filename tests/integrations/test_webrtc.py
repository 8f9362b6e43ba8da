import asyncio
import runpy
from fractions import Fraction

import numpy as np
import pytest

import yuvkit as yk
from support import needs

av, aiortc = needs.module("av"), needs.module("aiortc")
loopback_call = runpy.run_path(str(needs.ROOT / "examples" / "loopback_call.py"))["loopback_call"]

RED, WHITE = (81, 90, 240), (235, 128, 128)  # in BT.601; BT.709 would read that red as (255, 24, 0)


def red_corner(size):
    """White, with its top left quarter red."""
    width, height = size
    planes = [
        np.full((height // n, width // n), code, np.uint8) for n, code in zip((1, 2, 2), WHITE, strict=True)
    ]
    for plane, code in zip(planes, RED, strict=True):
        plane[: len(plane) // 2, : plane.shape[1] // 2] = code
    return av.VideoFrame.from_ndarray(np.concatenate(planes, axis=None).reshape(-1, width), "yuv420p")


def red_quarters(rgb):
    """Which quarters, in reading order, are red. The rest must be white."""
    height, width = rgb.shape[:2]
    middles = rgb[height // 4 :: height // 2, width // 4 :: width // 2, :3].reshape(4, 3).astype(int)
    red = middles[:, 1] < 128
    assert np.abs(middles - np.where(red[:, None], (254, 0, 0), 255)).max() <= 8  # the codec's loss
    return np.flatnonzero(red).tolist()


class Camera(aiortc.VideoStreamTrack):
    size = (160, 96)

    async def recv(self):
        timestamp = await self.next_timestamp()
        frame = red_corner(self.size)
        frame.pts, frame.time_base = timestamp
        return frame


class Backlog(aiortc.MediaStreamTrack):
    """Gives these frames without ever yielding, and then ends or stalls."""

    kind = "video"

    def __init__(self, frames, stall=False):
        super().__init__()
        self.frames, self.stall = list(frames), stall

    async def recv(self):
        if self.frames:
            return self.frames.pop(0)
        if self.stall:
            await asyncio.Event().wait()
        raise aiortc.mediastreams.MediaStreamError


class Recorder:
    closed = False

    def __init__(self):
        self.frames, self.arguments = [], []

    def submit(self, frame, **arguments):
        self.frames.append(frame)
        self.arguments.append(arguments)


async def until(condition, playing):
    while not condition():
        assert not playing.done(), playing.result()
        await asyncio.sleep(0.01)


def run(coroutine):
    async def watched():
        await asyncio.wait_for(coroutine, 120)
        assert len(asyncio.all_tasks()) == 1

    asyncio.run(watched())


@pytest.mark.parametrize("codec", ["video/VP8", "video/H264"])
def test_a_call_keeps_its_colours_as_it_grows_to_high_definition(codec):
    camera, target = Camera(), Recorder()

    async def call():
        async with loopback_call(camera, codec) as track:
            playing = asyncio.create_task(yk.webrtc.play(track, target))
            for size in [(160, 96), (1280, 64)]:
                camera.size = size
                await until(lambda size=size: sum(frame.size == size for frame in target.frames) > 2, playing)
                assert red_quarters(yk.to_rgb(target.frames[-1])) == [0]
            camera.stop()
            await playing

    asyncio.run(asyncio.wait_for(call(), 120))
    assert {frame.matrix for frame in target.frames} == {"bt601"}


def test_a_call_shows_in_a_window_on_the_loops_thread_until_that_closes(screen):
    async def call():
        with yk.Window(size=(96, 160), position=(40, 40), backend="numpy") as window:
            async with loopback_call(Camera()) as track:
                playing = asyncio.create_task(yk.webrtc.play(track, window, rotation=90))
                await until(lambda: screen.grab((40, 40, 96, 160)).min(axis=2).mean() > 150, playing)
                assert red_quarters(screen.grab((40, 40, 96, 160))) == [1]
                window.close()
                await playing

    asyncio.run(asyncio.wait_for(call(), 120))


def test_a_backlog_is_drained_without_starving_other_tasks():
    target, seen = Recorder(), set()

    async def both():
        playing = asyncio.create_task(yk.webrtc.play(Backlog([red_corner((8, 8))] * 100), target))
        while not playing.done():
            seen.add(len(target.frames))
            await asyncio.sleep(0)

    run(both())
    assert seen == set(range(101))


def test_options_reach_frames_and_target():
    tagged, target, caption = red_corner((16, 8)), Recorder(), yk.Text("Remote")
    tagged.colorspace = 1
    track = Backlog([red_corner((16, 8)), tagged])
    run(yk.webrtc.play(track, target, stream="a", rotation=180, mirror=True, overlays=[caption]))
    assert red_quarters(yk.to_rgb(target.frames[0])) == [2]
    assert [frame.matrix for frame in target.frames] == ["bt601", "bt709"]
    assert target.arguments == [{"stream": "a", "overlays": (caption,)}, {"stream": "a"}]


@pytest.mark.parametrize("ending", ["target closes", "track stops", "cancelled"])
def test_a_stalled_track_does_not_hold_it(ending):
    track, target = Backlog([red_corner((8, 8))], stall=True), Recorder()

    async def stalled():
        playing = asyncio.create_task(yk.webrtc.play(track, target))
        await until(lambda: target.frames, playing)
        target.closed = ending == "target closes"
        {"track stops": track.stop, "cancelled": playing.cancel}.get(ending, lambda: None)()
        await asyncio.wait([playing])
        assert playing.cancelled() if ending == "cancelled" else playing.result() is None

    run(stalled())


def test_a_refused_frame_ends_it_and_a_targets_error_comes_out():
    target, track = Recorder(), Backlog([red_corner((8, 8))] * 3, stall=True)
    target.submit = lambda frame: False
    run(yk.webrtc.play(track, target))
    assert len(track.frames) == 2
    target.submit = lambda frame: Fraction(1, 0)
    with pytest.raises(ZeroDivisionError):
        run(yk.webrtc.play(track, target))


@pytest.mark.parametrize(
    ("track", "target", "options", "message"),
    [
        (aiortc.AudioStreamTrack(), Recorder(), {}, "audio"),
        (None, Recorder(), {}, "video track"),
        (Backlog([]), object(), {}, "submit"),
        (Backlog([]), Recorder(), {"rotation": 45}, "rotation"),
    ],
)
def test_mistakes_are_named(track, target, options, message):
    with pytest.raises(yk.Error, match=message):
        run(yk.webrtc.play(track, target, **options))


COLORS = np.array([(200, 40, 30), (30, 180, 60), (50, 60, 220), (235, 235, 235)], np.uint8)
CARD = yk.Frame.from_array(COLORS.reshape(2, 2, 3).repeat(48, 0).repeat(80, 1), "rgb24")


@pytest.mark.parametrize("codec", ["video/VP8", "video/H264"])
def test_a_track_delivers_the_colours_that_a_thread_submitted(codec):
    """The frame is full-range BT.709, which a receiver would misread if it were sent as it is."""
    frame = yk.convert(CARD, "p010", (161, 97), matrix="bt709", range="full")

    async def main():
        track = yk.webrtc.Track()
        async with loopback_call(track, codec) as received:
            await asyncio.to_thread(
                track.submit, frame, [yk.Box((0, 0, 16, 16), color="black", fill="black")]
            )
            return await asyncio.wait_for(received.recv(), 30)

    arrived = asyncio.run(main())
    for rgb in (arrived.to_ndarray(format="rgb24"), yk.to_rgb(arrived)):
        assert rgb.shape == (96, 160, 3)
        assert np.abs(rgb[24::48, 40::80].reshape(4, 3).astype(int) - COLORS).max() <= 5
        assert rgb[8, 8].max() <= 8


def test_a_track_sends_the_newest_frame_and_ends_when_it_is_stopped():
    async def main():
        track, memory = yk.webrtc.Track((4, 2)), bytearray(12)
        for memory[0] in (20, 30, 40):
            assert track.submit(yk.Frame.from_buffer(memory, "nv12", (4, 2)))
        memory[0] = 50
        first, again = await track.recv(), await track.recv()
        assert ([each.to_ndarray()[0, 0] for each in (first, again)], track.dropped) == ([40, 40], 2)
        assert first.pts < again.pts
        track.submit([CARD, CARD])
        assert ((await track.recv()).width, track.dropped) == (4, 2)

        idle = yk.webrtc.Track()
        waiting = asyncio.ensure_future(idle.recv())
        await asyncio.sleep(0)
        await asyncio.to_thread(idle.stop)
        with pytest.raises(aiortc.mediastreams.MediaStreamError):
            await asyncio.wait_for(waiting, 5)
        assert idle.submit(CARD) is False

    asyncio.run(main())
