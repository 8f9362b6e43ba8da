import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import yuvkit as yk
from support.screen import wait_for
from yuvkit.display import loop


def test_scribbling_producers_never_show_a_torn_frame(screen, open_window, backend):
    window = open_window(backend, size=(128, 48))

    def produce(stream):
        memory, level = np.empty((96, 128), np.uint8), 0
        frame = yk.Frame.from_array(memory, "gray")
        while not window.closed:
            memory[...] = level = level % 200 + 1
            mark = yk.Box((0, 0, 8, 8), thickness=0, fill=level, space="view")
            window.submit(frame, stream, view=yk.View(fit="stretch"), overlays=[mark])
            memory[...] = 255
            time.sleep(0.001)

    with ThreadPoolExecutor() as pool, window:
        producers, seen = [pool.submit(produce, stream) for stream in (0, 1)], set()
        while len(seen) < 15 and not any(producer.done() for producer in producers):
            window.poll(1)
            for pixels in (window.read_pixels()[..., :3], screen.grab((20, 30, 128, 48))):
                halves = [np.unique(half).tolist() for half in np.hsplit(pixels, 2)]
                assert all(len(levels) == 1 and levels != [255] for levels in halves)
                seen.add(halves[1][0])
    for producer in producers:
        producer.result()
    assert window.stats.dropped > 0


def test_submit_and_close_wake_run(screen, open_window, monkeypatch):
    monkeypatch.setattr(loop, "_LONGEST_SLEEP_S", 1000)
    window = open_window()

    def produce():
        try:
            for level in (50, 100, 150):
                window.submit(yk.Frame.from_array(np.full((2, 3), level, np.uint8), "gray"))
                wait_for(lambda level=level: (screen.grab((20, 30, 96, 64)) == level).all())
        finally:
            window.close()

    with ThreadPoolExecutor() as pool:
        producer = pool.submit(produce)
        window.run()
    producer.result()
    assert not screen.xdotool("search", "--name", "^test$", check=False)


def test_an_idle_window_draws_nothing(open_window):
    window = open_window()
    until = time.monotonic() + 0.3
    while time.monotonic() < until:
        window.poll(0.02)
    assert 1 <= window.stats.frames <= 3  # its background, again for each exposure as it appears


def test_other_threads_are_pointed_to_submit(open_window):
    window = open_window()
    with ThreadPoolExecutor() as pool:
        for use in (window.poll, window.read_pixels, lambda: window.draw([]), yk.Window):
            with pytest.raises(yk.DisplayError, match="submit"):
                pool.submit(use).result()


def test_with_no_window_open_another_thread_may_own_them(screen):
    def own():
        with yk.Window(size=(8, 8), backend="cpu") as window:
            window.draw(yk.Frame.from_array(np.full((2, 2), 77, np.uint8), "gray"))
            levels.append(window.read_pixels()[4, 4, 0])

    levels, thread = [], threading.Thread(target=own)
    thread.start()
    thread.join()
    own()
    assert levels == [77, 77]
