"""A model's results over 1080p NV12 on `cpu`: new data for every frame, one thread, the frame included.

The peers draw over `to_rgb`'s result.
"""

import itertools
from collections.abc import Callable, Iterator
from functools import partial

import cv2
import numpy as np

import yuvkit as yk
from benchmarks import pictures
from benchmarks.results import Entry, Row, Wanted, WrongPictureError
from benchmarks.timing import race
from yuvkit.backends.host import named_host
from yuvkit.scene.plan import plan

_SIZE, _PEOPLE, _MAP_SIDE = (1920, 1080), 20, 160
_SETS = 400  # of results; more than the raster cache holds, so that each is new when it comes round
_SAME_PICTURE = 0.35  # the peers' difference from yuvkit, as a share of the overlay's own from the frame

# COCO's 17 joints, for a person of height 1, and its 19 limbs.
_POSE = np.array(
    [
        *[(0, 0.05), (0.02, 0.03), (-0.02, 0.03), (0.05, 0.05), (-0.05, 0.05), (0.13, 0.18), (-0.13, 0.18)],
        *[(0.19, 0.35), (-0.19, 0.35), (0.21, 0.5), (-0.21, 0.5), (0.08, 0.52), (-0.08, 0.52), (0.1, 0.75)],
        *[(-0.1, 0.75), (0.1, 0.98), (-0.1, 0.98)],
    ]
)
_LIMBS = [
    *[(15, 13), (13, 11), (16, 14), (14, 12), (11, 12), (5, 11), (6, 12), (5, 6), (5, 7), (6, 8), (7, 9)],
    *[(8, 10), (1, 2), (0, 1), (0, 2), (1, 3), (2, 4), (3, 5), (4, 6)],
]

Ours = Callable[[np.ndarray], list]  # from one frame's results to overlays
Theirs = Callable[[np.ndarray, np.ndarray], object]  # draws them on RGB
Work = tuple[list[np.ndarray], Ours, str, Theirs]


def run(wanted: Wanted) -> Iterator[Row]:
    rows = {
        "340 keypoints in their own colours": _keypoints,
        "20 skeletons": _skeletons,
        "a 160x160 heat map over the picture": partial(_heat_map, "bilinear"),
        "that heat map with our default, bicubic, and OpenCV's, bilinear": partial(_heat_map, "bicubic"),
        "20 instance masks of 160x160": _masks,
    }
    cv2.setNumThreads(1)
    for title, work in rows.items():
        if wanted(title):
            yield _row(title, *work(np.random.default_rng(0)))


def contenders(results: list[np.ndarray], ours: Ours, peer: str, theirs: Theirs) -> dict[str, Callable]:
    """Calls that each draw the next results, and return the picture."""
    picture = pictures.picture("nv12", _SIZE)
    frame = yk.Frame.from_buffer(pictures.packed(picture), "nv12", _SIZE, **picture.options)
    rgba, rgb, bare = (np.empty((*_SIZE[::-1], channels), np.uint8) for channels in (4, 3, 4))
    for_us, for_them, paint = itertools.cycle(results), itertools.cycle(results), named_host("cpu").paint

    def with_yuvkit() -> np.ndarray:  # as `Renderer.render`, which has no way to keep to one thread
        paint(plan(frame, _SIZE, None, ours(next(for_us))).quads, rgba, "rgba", 1)
        return rgba

    def with_peer() -> np.ndarray:
        theirs(next(for_them), yk.to_rgb(frame, out=rgb, threads=1))
        return rgb

    return {
        "yuvkit": with_yuvkit,
        peer: with_peer,
        "no overlay": lambda: yk.to_rgb(frame, order="rgba", out=bare, threads=1),
    }


def _row(title: str, *work) -> Row:
    calls = contenders(*work)
    ours, theirs, bare = (cv2.blur(call()[..., :3].astype(np.float32), (9, 9)) for call in calls.values())
    if (share := np.abs(ours - theirs).sum() / np.abs(ours - bare).sum()) > _SAME_PICTURE:
        raise WrongPictureError(f"on {title}, the peer's picture differs by {share:.0%} of the overlay")
    own, peer, floor = (Entry(*item) for item in race(calls, seconds=2).items())
    return Row(title, own, [peer], floor)


def _people(random: np.random.Generator) -> list[np.ndarray]:
    """Each is (people, joints, 2), of people from 200 to 400 pixels tall."""
    heights = random.uniform(200, 400, (_SETS, _PEOPLE, 1, 1))
    places = random.uniform((100, 0), (1820, 680), (_SETS, _PEOPLE, 1, 2))
    return list(
        (places + heights * (_POSE + random.normal(0, 0.015, (_SETS, _PEOPLE, 17, 2)))).astype(np.float32)
    )


def _keypoints(random: np.random.Generator) -> Work:
    colors = random.integers(0, 256, (_PEOPLE * 17, 3)).tolist()

    def theirs(people: np.ndarray, rgb: np.ndarray) -> None:
        for point, color in zip(people.reshape(-1, 2).astype(int).tolist(), colors, strict=True):
            cv2.circle(rgb, point, 3, color, cv2.FILLED, cv2.LINE_AA)

    # OpenCV's anti-aliased shapes reach about half a pixel further than they are asked to.
    return _people(random), lambda people: [yk.Points(people, colors, 3.5)], "OpenCV", theirs


def _skeletons(random: np.random.Generator) -> Work:
    colors = random.integers(0, 256, (17, 3)).tolist()

    def theirs(people: np.ndarray, rgb: np.ndarray) -> None:
        for joints in people.astype(int).tolist():
            for first, second in _LIMBS:
                cv2.line(rgb, joints[first], joints[second], colors[second], 2, cv2.LINE_AA)
            for joint, color in zip(joints, colors, strict=True):
                cv2.circle(rgb, joint, 3, color, cv2.FILLED, cv2.LINE_AA)

    return (
        _people(random),
        lambda people: [yk.Points(people, colors, 3.5, _LIMBS, thickness=3)],
        "OpenCV",
        theirs,
    )


def _heat_map(filter: str, random: np.random.Generator) -> Work:
    maps = [cv2.resize(random.random((8, 8), np.float32), (_MAP_SIDE,) * 2) for _ in range(_SETS)]
    large = np.empty((*_SIZE[::-1], 3), np.uint8)
    turbo = cv2.applyColorMap(np.arange(256, dtype=np.uint8)[:, None], cv2.COLORMAP_TURBO)[..., ::-1].copy()

    def ours(heat: np.ndarray) -> list:
        options = {"size": _SIZE, "space": "picture", "opacity": 0.5, "filter": filter}
        return [yk.Image(heat, (0, 0), levels=(0, 1), colormap="turbo", **options)]

    def theirs(heat: np.ndarray, rgb: np.ndarray) -> None:
        cv2.resize(cv2.applyColorMap(cv2.convertScaleAbs(heat, alpha=255), turbo), _SIZE, large)
        cv2.addWeighted(rgb, 0.5, large, 0.5, 0, rgb)

    return maps, ours, "OpenCV", theirs


def _masks(random: np.random.Generator) -> Work:
    import supervision

    colors = random.integers(0, 256, (_PEOPLE, 3)).tolist()
    # It draws in BGR.
    palette = supervision.ColorPalette([supervision.Color(*color[::-1]) for color in colors])
    annotator = supervision.MaskAnnotator(palette, 0.5, supervision.ColorLookup.INDEX)
    rows, columns = np.ogrid[:_MAP_SIDE, :_MAP_SIDE]
    stacks, detections = [], {}
    for _ in range(3):
        x, y, across, down = random.uniform((10, 20, 4, 14), (150, 140, 10, 30), (_PEOPLE, 4)).T[
            ..., None, None
        ]
        stack = ((columns - x) / across) ** 2 + ((rows - y) / down) ** 2 < 1
        stacks.append(stack[np.argsort(-stack.sum(axis=(1, 2)))])  # supervision draws the largest first
        # It takes masks of the picture's size only. Enlarging them is not timed.
        large = np.array([cv2.resize(m.view(np.uint8), _SIZE) for m in stacks[-1]]).view(bool)
        detections[id(stacks[-1])] = supervision.Detections(supervision.mask_to_xyxy(large), large)

    def theirs(stack: np.ndarray, rgb: np.ndarray) -> None:
        annotator.annotate(rgb, detections[id(stack)])

    return stacks, lambda stack: [yk.Mask(stack, colors)], "supervision", theirs
