"""Running the command line inside the test's own process, which saves starting Python each time."""

import json
import sys
from typing import NamedTuple

from yuvkit.app.cli import main

YUVKIT = [sys.executable, "-m", "yuvkit"]


class Done(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    @property
    def error(self):
        """The one line that a failure ends in."""
        assert (self.status, self.err.count("yuvkit: error: ")) == (2, 1), self.err
        return self.err.splitlines()[-1]


def run(capture, *arguments):
    """`capture` is pytest's `capsys`."""
    return Done(main([str(argument) for argument in arguments]), *capture.readouterr())
