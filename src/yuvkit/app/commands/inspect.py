"""Examine a clip's stored values, find its description, or set two clips against each other, in a window.

With no file it opens empty. It needs Qt: pip install PySide6-Essentials
"""

import warnings
from argparse import ArgumentParser, Namespace
from contextlib import closing

from yuvkit.app import drawing, inputs, terminal, values
from yuvkit.app.flags import in_flag_words
from yuvkit.errors import Notice, OptionError


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="*",
        metavar="FILE",
        help="raw video, Y4M, a container, or a folder or pattern of frames; one or two",
    )
    parser.add_argument("--frame", type=values.count, default=0, metavar="N", help="start at this frame")
    inputs.add_flags_by_side(parser, "ab")
    drawing.add_backend_flags(parser, upload=False)


def run(args: Namespace) -> int:
    if len(args.files) > 2:
        raise OptionError(f"inspect takes one file or two, got {len(args.files)}; `yuvkit play` shows a grid")
    from yuvkit.app.inspector import application
    from yuvkit.app.inspector.document import Document
    from yuvkit.app.inspector.window import Inspector

    documents: list[Document] = []
    for side, path in zip("ab", args.files, strict=False):
        options = inputs.side_options(args, side)
        document = Document(path, options, beside=documents[0] if documents else None)
        for sentence in filter(None, (*document.notes, document.problem)):
            terminal.note(in_flag_words(sentence))
        if (document.misfit or document.problem) and (command := inputs.better_reading(path, options)):
            terminal.note(f"The best guess from its pixels is `{command}`")
        documents.append(document)
    # From here the panel shows a clip's notes; the terminal would get one for every key typed.
    warnings.filterwarnings("ignore", category=Notice)
    application.start()
    window = Inspector(backend=args.backend, adapter=args.adapter)
    for side, document in zip("AB", documents, strict=False):
        if args.frame:
            document.count()
        window.load(side, document)
    window.timeline.seek(args.frame)
    window.show()
    with closing(window):
        return application.run()
