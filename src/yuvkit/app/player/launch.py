"""The flags that `play` and `demo` share, and starting the player as they say."""

import os
import time
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Sequence

from yuvkit.app import terminal, values
from yuvkit.app.drawing import add_drawing_flags, backend_options, overlays_from, view_from
from yuvkit.app.player.keys import help_lines
from yuvkit.app.player.lens import Lens
from yuvkit.app.player.player import FASTEST, SLOWEST, Player
from yuvkit.app.player.read_ahead import ReadAhead
from yuvkit.app.player.reel import Reel, Source
from yuvkit.app.player.transport import Transport
from yuvkit.display.loop import loop
from yuvkit.display.native import desktop
from yuvkit.display.show import window_size_for
from yuvkit.display.window import Window
from yuvkit.errors import OptionError
from yuvkit.options import number
from yuvkit.scene.plan import natural_size


def add_player_flags(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("playing")
    group.add_argument("--no-loop", "-autoexit", action="store_true", help="exit at the end")
    group.add_argument(
        "--frame", type=values.count, default=0, metavar="N", help="start here, counted from 0"
    )
    group.add_argument("--paused", action="store_true", help="start paused")
    group.add_argument("--speed", type=float, default=1, metavar="N", help="times the clip's own rate")
    group.add_argument("--unpaced", action="store_true", help="show every frame, as fast as it can be drawn")
    group.add_argument("--window", type=values.size, metavar="WxH", help="the window's size")
    group.add_argument("--fullscreen", action="store_true", help="fill the screen")
    group.add_argument("--stats", action="store_true", help="show the statistics, and print them at the end")
    add_drawing_flags(parser, filter="auto")
    parser.formatter_class = RawDescriptionHelpFormatter
    parser.epilog = "\n  ".join(["keys:", *help_lines()])


def play(sources: Sequence[Source], args: Namespace) -> Lens:
    """Play until the window closes, and return how the keys had changed the reading of the frames."""
    view, captions = view_from(args), overlays_from(args)
    speed = number("--speed", args.speed, SLOWEST, FASTEST)
    reel = Reel(sources)
    first = reel.read(args.frame)
    if first.number < args.frame:
        raise OptionError(f"there is no frame {args.frame:,} to start at; the last is {first.number:,}")
    _connect_without_compose_table()
    size = args.window or window_size_for(natural_size(first.frames))
    options = {"fullscreen": args.fullscreen, "vsync": not args.unpaced, **backend_options(args)}
    with Window(" | ".join(reel.names) + " - yuvkit", size, **options) as window:
        reader = ReadAhead(reel.read, loop.interrupt)
        try:
            start = time.perf_counter()
            transport = Transport(first, reader, reel.fps, reel.seekable, not args.unpaced, start)
            transport.loop = not args.no_loop
            transport.set_speed(speed, start)
            player = Player(window, reel, transport, view, captions)
            player.paused = args.paused
            if args.stats:
                player.toggle_panel("statistics")
            player.run(exit_at_end=args.no_loop)
        finally:
            reader.stop()
        if args.stats or args.unpaced or transport.dropped:
            seconds = time.perf_counter() - start
            terminal.note(
                f"{player.shown:,} frames shown and {transport.dropped:,} dropped in {seconds:.2f} s "
                f"on {window.backend.name}"
            )
    return player.lens


def _connect_without_compose_table() -> None:
    """Reading its table of accented letters is half of Xlib's start, and nobody types text here."""
    ours = "XCOMPOSEFILE" not in os.environ
    os.environ.setdefault("XCOMPOSEFILE", os.devnull)
    try:
        desktop.connect()
    finally:
        if ours:
            del os.environ["XCOMPOSEFILE"]
