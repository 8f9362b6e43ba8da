"""Running one piece of conversion work on yuvkit, each peer's best chain, and the floor."""

from collections.abc import Mapping

from benchmarks.peers import floor, libyuv, opencv, swscale
from benchmarks.pictures import Judge
from benchmarks.results import Entry, Row
from benchmarks.timing import race
from benchmarks.work import Binder, Ring, Work, in_bands, ours

SIZES = {"1080p": (1920, 1080), "4K": (3840, 2160)}


def _best(ring: Ring, chains: Mapping[str, Binder]) -> str:
    if len(chains) == 1:
        return next(iter(chains))
    trial = race({name: ring.cycle(bind) for name, bind in chains.items()}, seconds=0.1, least_rounds=1)
    return min(trial, key=lambda name: min(trial[name]))


def contest(
    title: str,
    work: Work,
    *,
    others: Mapping[str, Binder] | None = None,
    with_floor: bool = True,
    then_read: bool = False,
    only: str | None = None,
) -> Row:
    ring = Ring(work)
    offers = {
        "yuvkit": {"to_rgb": ours(work)},
        **{name: {"": bind} for name, bind in (others or {}).items()},
        "libyuv": in_bands(work, libyuv.chains),
        "swscale": in_bands(work, swscale.chains),
        "OpenCV": opencv.chains(work),
        "floor": in_bands(work, floor.chains) if with_floor else {},
    }
    if only:
        offers = {name: offers[name] for name in ("yuvkit", only)}
    if then_read:
        offers = {
            name: {how: floor.then_read(b) for how, b in chains.items()} for name, chains in offers.items()
        }
    chosen = {name: _best(ring, chains) for name, chains in offers.items() if chains}
    binders = {name: offers[name][how] for name, how in chosen.items()}

    judge = Judge(ring.picture, work.out_size, work.filter, work.rotation)
    errors = {
        name: judge.worst_error(f"{name} ({chosen[name]}) on {title}", ring.drawn_by(bind), work.order)
        for name, bind in binders.items()
        if name != "floor"
    }
    times = race({name: ring.cycle(bind) for name, bind in binders.items()}, seconds=0.5, least_rounds=4)
    entries = {name: Entry(name, times[name], errors.get(name), chosen[name]) for name in binders}
    own, lowest = entries.pop("yuvkit"), entries.pop("floor", None)
    return Row(title, own, list(entries.values()), lowest)


def conversions(filter: str, threads: int = 1) -> dict[str, Work]:
    """Every common format to both kinds of output, at its own size."""
    return {
        f"{label} {format.upper()} to {order.upper()}": Work(format, size, order, filter, threads=threads)
        for label, size in SIZES.items()
        for format in ("i420", "nv12", "yuyv", "p010")
        for order in ("bgra", "rgb")
    }
