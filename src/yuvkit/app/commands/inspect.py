"""Examine a clip's stored values, find its description, or set encodes against it, in a window.

With no file it opens empty. It needs Qt: pip install PySide6-Essentials
"""

import warnings
from argparse import ArgumentParser, Namespace
from contextlib import closing
from typing import TYPE_CHECKING, Any

from yuvkit.app import drawing, inputs, terminal, values
from yuvkit.app.flags import in_flag_words
from yuvkit.errors import Notice, OptionError
from yuvkit.scene.view import View

if TYPE_CHECKING:
    from yuvkit.app.inspector.document import Document


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="*",
        metavar="FILE",
        help="raw video, Y4M, a container, or a folder or pattern of frames; then up to three encodes",
    )
    parser.add_argument("--frame", type=values.count, default=0, metavar="N", help="start at this frame")
    inputs.add_offset_flags(parser)
    inputs.add_flags_by_side(parser)
    drawing.add_color_flags(parser)
    drawing.add_backend_flags(parser, upload=False)


def run(args: Namespace) -> int:
    if len(args.files) > len(inputs.SIDES):
        raise OptionError(
            f"inspect takes up to four files, got {len(args.files)}; `yuvkit play` shows a grid"
        )
    colors, effect = View(**drawing.color_options(args)), drawing.effect_from(args)
    from yuvkit.app.inspector import application
    from yuvkit.app.inspector.document import Document
    from yuvkit.app.inspector.window import Inspector

    documents: list[Document] = []
    for path, options in zip(args.files, inputs.options_by_side(args, len(args.files)), strict=True):
        document = Document(path, options, beside=documents[0] if documents else None)
        for sentence in filter(None, (*document.notes, document.problem)):
            whose = f"{document.name}: " if len(args.files) > 1 and repr(path) not in sentence else ""
            terminal.note(whose + in_flag_words(sentence))
        if (document.misfit or document.problem) and (command := inputs.better_reading(path, options)):
            terminal.note(f"The best guess from its pixels is `{command}`")
        documents.append(document)
    # From here the panel shows a clip's notes; the terminal would get one for every key typed.
    warnings.filterwarnings("ignore", category=Notice)
    if len(documents) > 1:
        _line_up(documents, inputs.frame_offset(args))
    application.start()
    window = Inspector(backend=args.backend, adapter=args.adapter, colors=colors, effect=effect)
    for side, document in zip(inputs.SIDES.upper(), documents, strict=False):
        if args.frame:
            document.count()
        window.load(side, document)
    window.timeline.seek(args.frame)
    window.show()
    with closing(window):
        return application.run()


def _line_up(documents: list["Document"], frame_offset: Any) -> None:
    from yuvkit.analysis.compare import as_compared, settle_offsets

    if frame_offset and not all(document.clip for document in documents):
        terminal.note("No frame offset is set, since a clip has no description that fits; set it in its tab.")
    elif frame_offset:
        source, *encodes = (as_compared(document.clip, document.name) for document in documents)
        for document, offset in zip(
            documents[1:], settle_offsets(source, encodes, frame_offset), strict=True
        ):
            document.frame_offset = offset
