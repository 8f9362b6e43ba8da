"""`convert` and `to_tensor` at 1080p, on one thread, into the caller's memory."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import cycle

import cv2
import numpy as np
from av.video.reformatter import Interpolation

import yuvkit as yk
from benchmarks import pictures
from benchmarks.peers import floor, libyuv, swscale, zscale
from benchmarks.results import Entry, Row, Wanted, WrongPictureError
from benchmarks.timing import race
from benchmarks.work import Binder, Call, Slot, Work, cut, in_turn
from support import converting, reference
from yuvkit.picture.format_names import find_format

_SIZE, _SMALL, _MODEL = (1920, 1080), (1280, 720), (640, 640)
_MEAN, _STD, _BARS = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225), 114
_SAME_PICTURE = 5  # the mean error in levels
_TAGS = {"matrix": pictures.MATRIX, "range": "limited", "siting": "left"}
_CONVERSIONS = [
    *((source, target, _SIZE) for source in ("bgra", "rgb") for target in ("nv12", "i420")),
    ("i420", "nv12", _SIZE),
    ("p010", "nv12", _SIZE),
    ("yuyv", "i420", _SIZE),
    ("i420", "i420", _SMALL),
]
_NOTE = "libyuv takes the mean of 2x2 pixels for chroma. zscale's input stays in the cache."


def run(wanted: Wanted) -> Iterator[Row]:
    for source, target, size in _CONVERSIONS:
        if wanted(title := f"{source.upper()} to {target.upper()}{' 720p' * (size != _SIZE)}"):
            yield conversion(title, source, target, size)
    if wanted(title := "NV12 to a normalised 640x640 float32 CHW letterbox"):
        yield _tensor(title)


def _picture(format: str) -> reference.Picture:
    if find_format(format).model == "yuv":
        return pictures.picture(format, _SIZE)
    rgba = reference.render(pictures.picture("yuv444p", _SIZE), filter="nearest")
    return reference.Picture(
        find_format(format), _SIZE, dict(zip("rgba", rgba.transpose(2, 0, 1), strict=True))
    )


def _slots(picture: reference.Picture, out_bytes: int) -> list[Slot]:
    """More than the caches hold."""
    data = pictures.packed(picture)
    inputs, outputs = cut("inputs", len(data)), cut("outputs", out_bytes)
    for copy in inputs:
        copy[...] = data
    pairs = zip(range(max(len(inputs), len(outputs))), cycle(inputs), cycle(outputs))
    return [Slot(data, _frame(data, picture).planes, out) for _, data, out in pairs]


def _frame(data: np.ndarray, picture: reference.Picture) -> yk.Frame:
    return yk.Frame.from_buffer(data, picture.format, _SIZE, **picture.options)


def _contest(
    title: str,
    slots: list[Slot],
    binders: Mapping[str, Binder],
    errors_of: Callable[[np.ndarray], np.ndarray],
) -> Row:
    """Names that start alike, up to a comma, are one contender's ways, of which its fastest counts."""
    binders = {**binders, **{f"floor, {how}": bind for how, bind in floor.chains().items()}}
    turns = cycle(range(len(slots)))

    def in_ring(bind: Binder) -> Call:
        calls = [bind(slot) for slot in slots]
        return lambda: calls[next(turns)]()

    times = race({name: in_ring(bind) for name, bind in binders.items()}, seconds=1)
    entries: dict[str, Entry] = {}
    for name in sorted(times, key=lambda name: np.median(times[name])):
        contender, _, how = name.partition(", ")
        if contender not in entries:
            slots[0].out[...] = 0
            binders[name](slots[0])()
            error = None if contender == "floor" else _judged(name, errors_of(slots[0].out))
            entries[contender] = Entry(contender, times[name], error, how)
    own, lowest = entries.pop("yuvkit"), entries.pop("floor")
    return Row(title, own, list(entries.values()), lowest)


def _judged(name: str, errors: np.ndarray) -> float:
    if errors.mean() > _SAME_PICTURE:
        raise WrongPictureError(f"{name} is {errors.mean():.1f} levels off on average")
    return float(errors.max())


def conversion(title: str, source: str, target: str, size: tuple[int, int], only_libyuv: bool = False) -> Row:
    picture = _picture(source)
    slots = _slots(picture, find_format(target).frame_bytes(size))
    work = Work(source, _SIZE, target, "bilinear", size)

    def result(out: np.ndarray) -> yk.Frame:
        return yk.Frame.from_buffer(out, target, size, **_TAGS)

    def ours(slot: Slot) -> Call:
        return partial(yk.convert, _frame(slot.data, picture), target, size, out=result(slot.out), threads=1)

    def by_swscale(context: swscale.Context, slot: Slot) -> Call:
        return context.bind(slot.planes, *result(slot.out).planes)

    opaque = replace(picture, format=replace(picture.format, components=picture.format.color))
    expected = converting.expected(opaque, _frame(slots[0].data, picture), result(slots[0].out))

    def errors_of(out: np.ndarray) -> np.ndarray:
        return np.concatenate(
            [np.abs(result(out).component(n) - codes).ravel() for n, codes in expected.items()]
        )

    ways = {"fast bilinear": Interpolation.FAST_BILINEAR, "bilinear": Interpolation.BILINEAR}
    binders = {
        "yuvkit": ours,
        "libyuv": lambda slot: libyuv.to_yuv(work, slot.planes, result(slot.out).planes),
    }
    if only_libyuv:
        return _contest(title, slots, binders, errors_of)
    for how, flag in ways.items():
        binders[f"swscale, {how}"] = partial(by_swscale, swscale.Context(work, flag))
    row = _contest(title, slots, binders, errors_of)
    if picture.format.model == "rgb":
        names = picture.format.name, find_format(target).name
        times, data = zscale.from_rgb(slots[0].data.tobytes(), names[0], _SIZE, names[1])
        error = _judged("zscale", errors_of(np.frombuffer(data, np.uint8)))
        row.peers, row.note = [*row.peers, Entry("zscale", times, error)], _NOTE
    return row


def _tensor(title: str) -> Row:
    picture, (width, height) = _picture("nv12"), _MODEL
    slots = _slots(picture, 3 * 4 * width * height)
    _, top, _, rows = rect = reference.picture_rect(_SIZE, _MODEL)
    mean, std = (np.reshape(values, (3, 1, 1)) for values in (_MEAN, _STD))
    where = (rect, np.arange(width), np.arange(top, top + rows), "bilinear", (0, 0))
    codes = {part.name: reference.sample(picture, part, *where) for part in picture.format.color}
    expected = np.full((3, height, width), float(_BARS))
    expected[:, top : top + rows] = 255 * reference.decode(picture, codes)[..., :3].transpose(2, 0, 1)

    def tensor(out: np.ndarray) -> np.ndarray:
        return out.view(np.float32).reshape(3, height, width)

    def ours(slot: Slot) -> Call:
        frame = _frame(slot.data, picture)
        return partial(yk.to_tensor, frame, _MODEL, mean=_MEAN, std=_STD, out=tensor(slot.out), threads=1)

    cv2.setNumThreads(1)
    small, rgb = np.empty((rows * 3 // 2, width), np.uint8), np.empty((rows, width, 3), np.uint8)
    channels, whole = (
        [np.empty((rows, width), np.uint8) for _ in "rgb"],
        np.empty((*_SIZE[::-1], 3), np.uint8),
    )
    tables = ((np.arange(256) / 255 - mean) / std).astype(np.float32)

    def resize_first(slot: Slot) -> Call:
        (luma, chroma), out = slot.planes, tensor(slot.out)
        return in_turn(
            partial(cv2.resize, luma, (width, rows), small[:rows]),
            partial(
                cv2.resize,
                chroma.reshape(len(chroma), -1, 2),
                (width // 2, rows // 2),
                small[rows:].reshape(rows // 2, -1, 2),
            ),
            partial(cv2.cvtColor, small, cv2.COLOR_YUV2RGB_NV12, rgb),
            partial(cv2.split, rgb, channels),
            *(partial(cv2.LUT, channels[c], tables[c], out[c, top : top + rows]) for c in range(3)),
            *(
                partial(bar.fill, tables[c, 0, _BARS])
                for c in range(3)
                for bar in (out[c, :top], out[c, top + rows :])
            ),
        )

    settings = cv2.dnn.Image2BlobParams(
        [1 / 255 / value for value in _STD], _MODEL, [255 * value for value in _MEAN], False, cv2.CV_32F
    )
    settings.datalayout, settings.paddingmode = cv2.DATA_LAYOUT_NCHW, cv2.dnn.DNN_PMODE_LETTERBOX
    settings.borderValue = (_BARS,) * 3

    def blob(slot: Slot) -> Call:
        return in_turn(
            partial(cv2.cvtColor, slot.data.reshape(-1, _SIZE[0]), cv2.COLOR_YUV2RGB_NV12, whole),
            partial(cv2.dnn.blobFromImageWithParams, whole, tensor(slot.out)[None], settings),
        )

    binders = {
        "yuvkit": ours,
        "OpenCV, resize the planes, then LUT": resize_first,
        "blobFromImageWithParams": blob,
    }
    return _contest(title, slots, binders, lambda out: np.abs(255 * (tensor(out) * std + mean) - expected))
