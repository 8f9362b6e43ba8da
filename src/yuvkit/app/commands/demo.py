"""Play a moving test pattern, to try the player and a back end without a file."""

from argparse import ArgumentParser, Namespace

from yuvkit.app.player.launch import add_player_flags, play
from yuvkit.app.player.pattern import DemoPattern


def configure(parser: ArgumentParser) -> None:
    add_player_flags(parser)


def run(args: Namespace) -> int:
    play([DemoPattern()], args)
    return 0
