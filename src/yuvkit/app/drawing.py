"""The drawing flags, and the `View`, overlays and back end that they ask for."""

from argparse import ArgumentParser, Namespace
from typing import Any

from yuvkit.app import values
from yuvkit.backends.registry import MODULES
from yuvkit.scene.overlay import Overlay
from yuvkit.scene.view import FILTERS, FITS, View

_MARGIN = 16


def add_backend_flags(parser: ArgumentParser, upload: bool = True) -> None:
    group = parser.add_argument_group("back end")
    group.add_argument("--backend", default="auto", metavar="B", help=", ".join(["auto (default)", *MODULES]))
    group.add_argument("--adapter", metavar="GPU", help="which GPU: its number, or a part of its name")
    if upload:
        group.add_argument("--upload", metavar="HOW", help="how frames reach the GPU; a tuning aid")


def add_drawing_flags(parser: ArgumentParser, filter: str = "bilinear") -> None:
    group = parser.add_argument_group("drawing")
    group.add_argument(
        "--filter", default=filter, metavar="F", help=f"{', '.join(FILTERS)} (default {filter})"
    )
    group.add_argument("--fit", default="contain", help=f"{', '.join(FITS)} (default contain)")
    group.add_argument("--zoom", type=float, default=1, metavar="N", help="enlarge after fitting")
    group.add_argument(
        "--pan", type=values.point, default=(0.5, 0.5), metavar="X,Y", help="the point to centre, from 0 to 1"
    )
    group.add_argument("--background", default="black", metavar="COLOR", help="a name or #rrggbb")
    group.add_argument("--text", action="append", metavar="T", help="a caption; repeat it for more lines")
    add_backend_flags(parser)


def backend_options(args: Namespace) -> dict[str, Any]:
    """Keyword arguments for `Renderer` and `Window`."""
    return {"backend": args.backend, "adapter": args.adapter, "upload": args.upload}


def view_from(args: Namespace) -> View:
    return View(fit=args.fit, filter=args.filter, zoom=args.zoom, pan=args.pan, background=args.background)


def overlays_from(args: Namespace) -> list[Overlay]:
    if not args.text:
        return []
    from yuvkit.scene.overlays import Text

    return [Text("\n".join(args.text), (_MARGIN, _MARGIN))]
