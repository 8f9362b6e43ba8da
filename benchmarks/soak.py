"""Whether memory, handles and threads stay level: python benchmarks/soak.py BACKEND [FRAMES [ROUNDS]]

A window draws frames of changing size and format, with a changing caption, while it is resized; then
windows are opened and closed. Each phase is measured after its first fifth and at its end. Prints JSON, and
exits with 1 if anything grew.
"""

import gc
import json
import sys

import numpy as np
import psutil

import yuvkit as yk

ALLOWED = {"megabytes": 16, "handles": 2, "threads": 0}
KINDS = [
    ("nv12", (66, 50)),
    ("yuv420p", (130, 74)),
    ("p010", (66, 50)),
    ("yuyv", (34, 98)),
    ("bgra", (21, 9)),
]


def usage():
    gc.collect()
    process = psutil.Process()
    handles = process.num_handles() if sys.platform == "win32" else process.num_fds()
    return {
        "megabytes": process.memory_info().rss / 2**20,
        "handles": handles,
        "threads": process.num_threads(),
    }


def growth(step, count, warm_up):
    for index in range(warm_up):
        step(index)
    before = usage()
    for index in range(warm_up, count):
        step(index)
    return {name: round(value - before[name], 1) for name, value in usage().items()}


def soak(backend, frames, rounds):
    noise = np.random.default_rng(0).bytes(1 << 16)
    pictures = [yk.Frame.from_buffer(noise, format, size) for format, size in KINDS]

    def one_frame(index):
        if index % 50 == 0:
            window.size = (70 + index // 50 % 7 * 6, 60 - index // 50 % 3 * 4)
        caption = yk.Text(str(index // 4), (2, 2), size=12)
        assert window.draw(pictures[index // 7 % len(pictures)], overlays=[caption])

    def one_round(_):
        with yk.Window("soak", (66, 50), backend=backend, vsync=False) as window:
            assert window.draw(pictures[0])

    with yk.Window("soak", (66, 50), backend=backend, vsync=False) as window:
        drawing = growth(one_frame, frames, max(frames // 5, 7 * len(pictures)))
    return {"frames": drawing, "rounds": growth(one_round, rounds, max(rounds // 5, 2))}


def main(backend, frames=100_000, rounds=500):
    grown = soak(backend, int(frames), int(rounds))
    print(json.dumps({"backend": backend, **grown}))
    return any(phase[name] > most for phase in grown.values() for name, most in ALLOWED.items())


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
