"""Runs a check under atheris: `python fuzz/fuzz_y4m.py -max_total_time=600`. Other flags are libFuzzer's."""

import sys
import tempfile
from pathlib import Path


def fuzz(check, seeds, words=()):
    """`check(data)` fails by raising. `seeds` are inputs to start from, and `words` pieces to splice in."""
    import atheris

    for name, module in list(sys.modules.items()):
        if name.startswith(("yuvkit.sources", "yuvkit.app", "yuvkit.picture.layout", "yuvkit.picture.spec")):
            _instrument(atheris, module)
    with tempfile.TemporaryDirectory() as folder:
        corpus, dictionary = Path(folder, "corpus"), Path(folder, "words")
        corpus.mkdir()
        for index, seed in enumerate(seeds):
            (corpus / str(index)).write_bytes(seed)
        dictionary.write_text("".join('"' + "".join(f"\\x{n:02x}" for n in word) + '"\n' for word in words))
        atheris.Setup([sys.argv[0], "-timeout=20", f"-dict={dictionary}", *sys.argv[1:], str(corpus)], check)
        atheris.Fuzz()


def _instrument(atheris, module):
    """The functions and methods that a module defines. Instrumenting every module takes minutes."""
    for value in list(vars(module).values()):
        for function in list(vars(value).values()) if isinstance(value, type) else [value]:
            if hasattr(function, "__code__") and function.__module__ == module.__name__:
                atheris.instrument_func(function)
