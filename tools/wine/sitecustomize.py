"""Lets the checkout's source import the C core that wine-python built outside the checkout."""

import sys
from importlib.machinery import ExtensionFileLoader, PathFinder


class BuiltOutside:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name.startswith("yuvkit.") and name.rpartition(".")[2].startswith("_"):
            spec = PathFinder.find_spec(name, sys.path)
            if spec and isinstance(spec.loader, ExtensionFileLoader):
                return spec
        return None


sys.meta_path.insert(0, BuiltOutside)
