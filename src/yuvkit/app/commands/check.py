"""Draw known frames on each back end, read them back, and say which are right, wrong or missing.

Exits with 1 if a back end that starts draws wrongly.
"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from yuvkit.app import terminal
from yuvkit.app.drawing import add_backend_flags, backend_options
from yuvkit.app.trial import Report, try_apart
from yuvkit.backends import registry
from yuvkit.backends.supervisor import UPLOADS
from yuvkit.options import choice

_HEADERS = ("back end", "result", "adapter", "driver", "kind", "worst error", "1080p ms")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_backend_flags(parser)


def run(args: Namespace) -> int:
    options = backend_options(args)
    asked = choice("back end", options["backend"], ("auto", *registry.MODULES))
    upload = options["upload"] and choice("upload", options["upload"], UPLOADS)
    everything = dict.fromkeys((*registry.auto_order(), *registry.MODULES))
    names = [name for name in everything if name != "wgpu"] if asked == "auto" else [asked]
    reports = [
        try_apart(name, options["adapter"], upload)
        for name in terminal.progress(names, "checking", len(names))
    ]
    if args.json:
        terminal.print_json({"backends": [asdict(report) for report in reports]})
    else:
        _print(reports)
    return int(any(report.status == "wrong" for report in reports))


def _print(reports: list[Report]) -> None:
    rows = [
        (
            *(report.backend, report.status, report.adapter, report.driver),
            "hardware" if report.hardware else "software",
            "" if report.worst_error is None else report.worst_error,
            "" if report.milliseconds is None else f"{report.milliseconds:.1f}",
        )
        for report in reports
        if report.status != "unavailable"
    ]
    if rows:
        terminal.print_table(_HEADERS, rows)
        terminal.say(
            "Errors are in 8-bit levels. The time is to upload, draw and read back one NV12 frame.\n"
        )
    for report in reports:
        if report.reason:
            state = "draws wrongly" if report.status == "wrong" else "is unavailable"
            terminal.say(f"{report.backend} {state}: {report.reason}")
