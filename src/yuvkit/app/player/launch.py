"""The flags that `play` and `demo` share, and starting the player as they say."""

import time
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Sequence

from yuvkit.app import drawing, keys, terminal, values
from yuvkit.app.playback.clip_group import ClipGroup, Playable
from yuvkit.app.playback.transport import FASTEST, SLOWEST, ThreadedFeed, Transport
from yuvkit.app.player.overrides import Overrides
from yuvkit.app.player.player import DesktopPlayer
from yuvkit.display.loop import loop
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
    drawing.add_deinterlace_flag(parser, default="field", bare="field")
    drawing.add_drawing_flags(parser, filter="auto")
    parser.formatter_class = RawDescriptionHelpFormatter
    parser.epilog = "\n  ".join(["keys:", *keys.help_lines(keys.PLAYER)])


def play(sources: Sequence[Playable], args: Namespace) -> Overrides:
    """Play until the window closes, and return how the keys had changed the reading of the frames."""
    view, captions, effect = drawing.view_from(args), drawing.overlays_from(args), drawing.effect_from(args)
    speed = number("--speed", args.speed, SLOWEST, FASTEST)
    clips = ClipGroup(sources)
    first = clips.read(args.frame)
    if first.number < args.frame:
        raise OptionError(f"there is no frame {args.frame:,} to start at; the last is {first.number:,}")
    if clips.rates_differ:
        clips.length()  # which warns if they are equally long
    size = args.window or window_size_for(natural_size(first.frames))
    options = {"fullscreen": args.fullscreen, "vsync": not args.unpaced, **drawing.backend_options(args)}
    with Window(" | ".join(clips.names) + " - yuvkit", size, **options) as window:
        feed = ThreadedFeed(clips.read, loop.interrupt)
        try:
            start = time.perf_counter()
            transport = Transport(first, feed, clips.fps, clips.seekable, not args.unpaced, start)
            transport.loop = not args.no_loop
            transport.set_speed(speed, start)
            player = DesktopPlayer(window, clips, transport, view, captions, effect)
            player.state.deinterlace = args.deinterlace
            player.state.paused = args.paused
            if args.stats:
                player.state.toggle_panel("statistics")
            player.run(exit_at_end=args.no_loop)
        finally:
            feed.stop()
        if args.stats or args.unpaced or transport.dropped:
            seconds = time.perf_counter() - start
            terminal.note(
                f"{player.state.shown:,} frames shown and {transport.dropped:,} dropped in {seconds:.2f} s "
                f"on {window.backend.name}"
            )
    return player.overrides
