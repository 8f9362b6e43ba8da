"""The drawing flags, and the `View`, overlays and back end that they ask for."""

from argparse import ArgumentParser, Namespace
from typing import Any

from yuvkit.app import terminal, values
from yuvkit.app.effect_file import EffectFile
from yuvkit.app.flags import DEINTERLACING
from yuvkit.backends.interface import Image
from yuvkit.backends.registry import MODULES
from yuvkit.errors import OptionError
from yuvkit.picture.frame import Frame
from yuvkit.scene.overlay import Overlay
from yuvkit.scene.view import FILTERS, FITS, View, look_of

_MARGIN = 16


def add_backend_flags(parser: ArgumentParser, upload: bool = True) -> None:
    group = parser.add_argument_group("back end")
    group.add_argument("--backend", default="auto", metavar="B", help=", ".join(["auto (default)", *MODULES]))
    group.add_argument("--adapter", metavar="GPU", help="which GPU: its number, or a part of its name")
    if upload:
        group.add_argument("--upload", metavar="HOW", help="how frames reach the GPU; a tuning aid")


def add_color_flags(parser: ArgumentParser, effect: bool = True) -> None:
    group = parser.add_argument_group("colour")
    group.add_argument("--no-tonemap", action="store_true", help="show HDR and wide gamut codes as they are")
    group.add_argument(
        "--levels", type=values.levels, metavar="LOW:HIGH", help="the codes of black and white, or auto"
    )
    group.add_argument(
        "--colormap", metavar="NAME", help="colour by luma: inferno, turbo, viridis and others"
    )
    for name, default, meaning in (
        ("brightness", 0, "added, from -1 to 1"),
        ("contrast", 1, "a gain about mid-gray"),
        ("saturation", 1, "0 is gray"),
        ("gamma", 1, "above 1 brightens"),
    ):
        group.add_argument(
            f"--{name}", type=float, default=default, metavar="N", help=f"{meaning} (default {default})"
        )
    if effect:
        group.add_argument(
            "--effect", metavar="FILE", help="a GLSL or HLSL shader; reloaded when it is saved"
        )
        group.add_argument(
            "--uniform",
            type=values.uniform,
            action="append",
            default=[],
            metavar="NAME=N[,N]",
            help="a value for the effect; repeatable",
        )


def add_deinterlace_flag(parser: ArgumentParser, default: str = "off", bare: str = "frame") -> None:
    parser.add_argument(
        "--deinterlace",
        nargs="?",
        type=str.lower,
        choices=DEINTERLACING,
        const=bare,
        default=default,
        help=f"a picture for each field of an interlaced frame, or one (default {default}; alone, {bare})",
    )


def note_if_progressive(frame: Frame, args: Namespace) -> None:
    if args.deinterlace != "off" and frame.field_order == "progressive":
        terminal.note("Frames not tagged as interlaced are left as they are; pass --field-order tff or bff.")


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
    add_color_flags(parser)
    add_backend_flags(parser)


def backend_options(args: Namespace) -> dict[str, Any]:
    """Keyword arguments for `Renderer` and `Window`."""
    return {"backend": args.backend, "adapter": args.adapter, "upload": args.upload}


def color_options(args: Namespace) -> dict[str, Any]:
    """Keyword arguments for `View`, `to_rgb` and `convert`."""
    names = ("levels", "colormap", "brightness", "contrast", "saturation", "gamma")
    return {"tonemap": not args.no_tonemap, **{name: getattr(args, name) for name in names}}


def view_from(args: Namespace) -> View:
    """Without the effect, which may change while it is shown."""
    placing = {name: getattr(args, name) for name in ("fit", "filter", "zoom", "pan", "background")}
    return View(**placing, **color_options(args))


def effect_from(args: Namespace) -> EffectFile | None:
    if args.uniform and args.effect is None:
        raise OptionError("--uniform is a value for an effect; pass --effect FILE too")
    return None if args.effect is None else EffectFile(args.effect, dict(args.uniform))


def at_own_size(frame: Frame, view: View) -> Image:
    """For saving: in the view's colours and with its effect, but neither zoomed nor scaled."""
    from yuvkit.render import Renderer, to_rgb

    colors = look_of(view)._asdict()
    if view.effect is None:
        return to_rgb(frame, **colors)
    with Renderer() as renderer:
        return renderer.render(frame, view=View(effect=view.effect, **colors), order="rgb")


def overlays_from(args: Namespace) -> list[Overlay]:
    if not args.text:
        return []
    from yuvkit.scene.overlays import Text

    return [Text("\n".join(args.text), (_MARGIN, _MARGIN))]
