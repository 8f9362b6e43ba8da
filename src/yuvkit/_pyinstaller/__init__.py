"""Tells PyInstaller where to find yuvkit's hook."""

import os


def get_hook_dirs() -> list[str]:
    return [os.path.dirname(__file__)]
