"""What a frozen application needs that no import statement names: back ends, commands, shaders and SDL."""

from importlib.util import find_spec

from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs, collect_submodules

hiddenimports = collect_submodules("yuvkit.backends") + collect_submodules("yuvkit.app.commands")
hiddenimports += ["yuvkit._mapping"] if find_spec("yuvkit._mapping") else []
datas = collect_data_files("yuvkit", excludes=["**/*.c", "**/*.h", "**/*.pyi"])
binaries = collect_dynamic_libs("sdl2dll", search_patterns=["libSDL2-2*", "SDL2.dll", "SDL2"])
