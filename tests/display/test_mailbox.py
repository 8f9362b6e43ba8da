import threading

import numpy as np
import pytest

import yuvkit as yk
from support import pictures
from yuvkit.display.mailbox import Mailbox


def gray(level, size=(4, 2)):
    return yk.Frame.from_array(np.full(size[::-1], level, np.uint8), "gray")


def levels(delivery):
    return [tile.frame and int(tile.frame.planes[0][0, 0]) for tile in delivery.tiles]


def test_the_newest_frame_wins_and_the_others_count_as_dropped():
    mailbox = Mailbox()
    for level in (1, 2, 3):
        mailbox.submit(gray(level))
    assert levels(mailbox.take()) == [3]
    mailbox.submit(gray(4))
    assert (levels(mailbox.take()), mailbox.dropped) == ([4], 2)


@pytest.mark.parametrize("format", ["i420", "nv21", "yuyv", "p010", "v210", "rgb24"])
def test_the_copy_holds_the_same_picture(format):
    frame = pictures.frame_of(pictures.noise(format, (13, 7), rotation=90), padding=8, bottom_up=True)
    mailbox = Mailbox()
    mailbox.submit(frame)
    copy = mailbox.take().tiles[0].frame
    assert not np.shares_memory(copy.planes[0], frame.planes[0])
    assert np.array_equal(yk.to_rgb(copy), yk.to_rgb(frame))


def test_copy_false_keeps_the_callers_memory_and_never_writes_to_it():
    mailbox, frame = Mailbox(), gray(9)
    mailbox.submit(frame, copy=False)
    assert mailbox.take().tiles[0].frame is frame
    for level in range(5):
        mailbox.submit(gray(level))
        mailbox.take()
    assert (frame.planes[0] == 9).all()


def test_a_stream_goes_round_three_buffers_and_spares_the_one_being_drawn():
    mailbox, buffers = Mailbox(), {}
    for level in range(0, 120, 4):
        mailbox.submit(gray(level))
        delivery = mailbox.take()
        plane = delivery.tiles[0].frame.planes[0]
        buffers[plane.ctypes.data] = plane
        for later in (1, 2, 3):
            mailbox.submit(gray(level + later))
        assert levels(delivery) == [level]
    assert len(buffers) == 3


def test_only_a_new_frame_changes_a_streams_key():
    mailbox, caption = Mailbox(), yk.Text("NO SIGNAL")
    mailbox.submit(gray(1), "a")
    mailbox.submit(gray(2), "b")
    before = mailbox.take()
    mailbox.submit(None, "a", overlays=[caption])
    mailbox.submit(gray(3), "b")
    after = mailbox.take()
    assert after.keys[0] == before.keys[0] and after.keys[1] != before.keys[1]
    assert (levels(after), after.tiles[0].overlays) == ([1, 3], (caption,))


def test_none_keeps_the_view_and_overlays_and_an_empty_list_clears_them():
    mailbox, view, caption = Mailbox(), yk.View(fit="cover"), yk.Text("a")
    mailbox.submit(gray(1), view=view, overlays=[caption])
    mailbox.submit(gray(2, size=(2, 6)))
    tile = mailbox.take().tiles[0]
    assert (tile.view, tile.overlays, tile.frame.size) == (view, (caption,), (2, 6))
    mailbox.submit(None, overlays=[])
    assert mailbox.take().tiles[0].overlays == ()


def test_order_layout_and_removal():
    mailbox = Mailbox()
    for stream in ("z", 10, "a", 2):
        mailbox.submit(gray(0), stream)
    assert mailbox.take().streams == [2, 10, "z", "a"]
    mailbox.layout = {2: (1, 2, 3, 4), "a": None, "absent": None}
    mailbox.remove(10)
    mailbox.remove("never there")
    delivery = mailbox.take()
    assert delivery.streams == ["a", "z", 2]
    assert [tile.rect for tile in delivery.tiles] == [None, None, (1, 2, 3, 4)]


def test_it_wakes_once_for_each_take_and_not_after_closing():
    wakes = []
    mailbox = Mailbox(lambda: wakes.append(mailbox.changed))
    assert mailbox.submit(gray(1)) and mailbox.submit(gray(2))
    mailbox.take()
    mailbox.submit(gray(3))
    mailbox.take()
    mailbox.close()
    assert not mailbox.submit(gray(4))
    assert (wakes, mailbox.take().tiles) == ([True, True], [])


@pytest.mark.parametrize(
    "wrong", [{"frame": b"bytes"}, {"stream": []}, {"view": "cover"}, {"overlays": ["text"]}, {"copy": "no"}]
)
def test_a_wrong_argument_is_refused_and_changes_nothing(wrong):
    mailbox = Mailbox()
    with pytest.raises(yk.Error):
        mailbox.submit(**{"frame": gray(1), **wrong})
    assert not mailbox.changed and mailbox.take().tiles == []


def test_scribbling_producers_tear_neither_frames_nor_their_overlays():
    mailbox, count = Mailbox(), 300
    captions = [yk.Text(str(level)) for level in range(200)]

    def produce(stream, first):
        memory = np.empty((180, 320), np.uint8)
        frame = yk.Frame.from_array(memory, "nv12")
        for level in range(first, first + count):
            memory[...] = level % 200
            mailbox.submit(frame, stream, overlays=[captions[level % 200]])
            memory[...] = 255

    producers = [threading.Thread(target=produce, args=(n % 2, 50 * n)) for n in range(4)]
    for producer in producers:
        producer.start()
    versions = set()
    while any(producer.is_alive() for producer in producers) or mailbox.changed:
        delivery = mailbox.take()
        versions.update(delivery.keys)
        for tile in delivery.tiles:
            assert all((plane == int(tile.overlays[0].text)).all() for plane in tile.frame.planes)
    assert len(versions) + mailbox.dropped == 4 * count
