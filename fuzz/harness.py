"""Runs a check under atheris: `python fuzz/fuzz_y4m.py -max_total_time=600`. Other flags are libFuzzer's."""

import os
import subprocess
import sys
import sysconfig
import tempfile
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

_BUILT_CORE = "FUZZ_BUILT_CORE"


def fuzz(check, seeds, words=(), memory_mb=2048):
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
        limits = ["-timeout=20", f"-rss_limit_mb={memory_mb}"]
        atheris.Setup([sys.argv[0], *limits, f"-dict={dictionary}", *sys.argv[1:], str(corpus)], check)
        atheris.Fuzz()


def _instrument(atheris, module):
    """The functions and methods that a module defines. Instrumenting every module takes minutes."""
    for value in list(vars(module).values()):
        for function in list(vars(value).values()) if isinstance(value, type) else [value]:
            if hasattr(function, "__code__") and function.__module__ == module.__name__:
                atheris.instrument_func(function)


def fuzz_sanitized(check, seeds, words=()):
    """As `fuzz`, in a process whose C core is built with ASan, UBSan and coverage. This needs clang."""
    if _BUILT_CORE not in os.environ:
        sys.exit(_run_with_sanitized_core())
    use_core(os.environ[_BUILT_CORE])
    fuzz(check, seeds, words)


def use_core(path):
    """Before yuvkit draws anything."""
    spec = spec_from_file_location("yuvkit.core._core", path)
    sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules[spec.name])


def _run_with_sanitized_core():
    import atheris

    sources = sorted(Path(__file__).resolve().parents[1].glob("src/yuvkit/core/**/*.c"))
    flags = "-g -shared -fPIC -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all"
    flags += " -ffp-contract=off"
    with tempfile.TemporaryDirectory() as folder:
        core = f"{folder}/_core.so"
        subprocess.run(
            ["clang", *flags.split(), f"-I{sysconfig.get_path('include')}", *sources, "-o", core], check=True
        )
        environment = {
            _BUILT_CORE: core,
            "LD_PRELOAD": f"{atheris.path()}/asan_with_fuzzer.so",
            "ASAN_OPTIONS": "detect_leaks=0",  # Python frees little at exit
            "PYTHONMALLOC": "malloc",
        }
        return subprocess.run([sys.executable, *sys.argv], env=os.environ | environment).returncode
