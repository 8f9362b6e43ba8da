from functools import partial

import pytest

from support import commands


@pytest.fixture
def yuvkit(capsys, tmp_path, monkeypatch):
    """Runs a command line in the test's own folder."""
    monkeypatch.chdir(tmp_path)
    return partial(commands.run, capsys)
