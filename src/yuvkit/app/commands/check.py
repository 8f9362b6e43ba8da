"""Draw known frames on each back end, read them back, and say which are right, wrong or missing.

With a display, also open a window on each and compare a screenshot of it.
Exits with 1 if a back end that starts draws wrongly.
"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from yuvkit.app import terminal
from yuvkit.app.backend_check import Report, check_in_subprocess
from yuvkit.app.drawing import add_backend_flags, backend_options
from yuvkit.backends import registry
from yuvkit.backends.supervisor import UPLOADS
from yuvkit.options import choice

_HEADERS = ("back end", "result", "window", "adapter", "driver", "kind", "worst error", "1080p ms")
_STATES = {"wrong": "draws wrongly", "unavailable": "is unavailable", "unseen": "was not compared"}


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
        check_in_subprocess(name, options["adapter"], upload)
        for name in terminal.progress(names, "checking", len(names))
    ]
    if args.json:
        terminal.print_json({"backends": [asdict(report) for report in reports]})
    else:
        _print(reports)
    return int(any("wrong" in (report.status, report.window) for report in reports))


def _print(reports: list[Report]) -> None:
    rows = [
        (
            *(report.backend, report.status, report.window or "", report.adapter, report.driver),
            "hardware" if report.hardware else "software",
            "" if report.worst_error is None else report.worst_error,
            "" if report.milliseconds is None else f"{report.milliseconds:.1f}",
        )
        for report in reports
        if report.adapter is not None
    ]
    if rows:
        terminal.print_table(_HEADERS, rows)
        terminal.say(
            "Errors are in 8-bit levels. The time is to upload, draw and read back one NV12 frame.\n"
        )
    for report in reports:
        if report.reason:
            where = " off screen" * (report.status == "unavailable" and report.adapter is not None)
            terminal.say(f"{report.backend} {_STATES[report.status]}{where}: {report.reason}")
        if report.window and report.window_reason not in (None, report.reason):
            terminal.say(f"{report.backend} {_STATES[report.window]} in a window: {report.window_reason}")
