"""Qt tests run in a pytest process of their own: Qt cannot be unloaded, and a fault in it ends the process.

A file named `*_in_qt.py` holds them, and `cases_apart` makes each an ordinary test.
"""

import importlib.util
import json
import os
import subprocess
import sys
import tempfile
import time

import pytest

from support import needs, processes

_SETTINGS = {"QT_QPA_PLATFORM": "xcb", "QT_ENABLE_HIGHDPI_SCALING": "0", "QT_NO_GLIB": "1"}


def run_python(program, *arguments, modules=("PySide6",), env=None):
    """`processes.run_python` for a program that uses Qt."""
    _require(modules)
    return processes.run_python(program, *arguments, env=env, cwd=needs.ROOT, **_SETTINGS)


def cases_apart(path, *options, binding="PySide6", import_first=(), **variables):
    """A test function, with a parameter for each case in `path`. `options` are pytest's.

    One child process runs the cases as they are asked for. If a case ends it, the next gets a new one.
    """
    _require([*import_first, binding])
    child = _Child(path, options, [*import_first, f"{binding}.QtCore"], variables)

    @pytest.mark.parametrize("case", child.cases(), ids=lambda case: case.removeprefix("test_"))
    def test(case, request):
        needs.program("Xvfb")
        if child.process is None:
            child.start()
            request.node.getparent(pytest.Module).addfinalizer(child.finish)
        child.run(case)

    return test


def _require(modules):
    for module in modules:
        if importlib.util.find_spec(module) is None:  # importing it would load Qt into this process
            needs.missing(f"{module} is not installed")


class _Child:
    """A pytest process that runs the case named by each line of its input, and answers in JSON."""

    def __init__(self, path, options, modules, variables):
        # An exception in a slot is only printed, so nothing is captured and `run` looks for it.
        self._arguments = [path, *options, "-qs", "--tb=short", "-p", "no:cacheprovider"]
        self._arguments += ["-W", "error::pytest.PytestUnhandledThreadExceptionWarning"]
        self._program = f"import {', '.join(modules)}; from support import qt; qt._serve()"
        env = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
        self._env = processes.environment(env | variables, **_SETTINGS)
        self.process = None

    def cases(self):
        names = self.start()
        self.finish()
        return names

    def start(self):
        reader, writer = os.pipe()
        self._answers = os.fdopen(reader)
        self._output, self._seen = tempfile.TemporaryFile(), 0  # noqa: SIM115
        self.process = subprocess.Popen(
            processes.python(self._program, writer, *self._arguments),
            cwd=needs.ROOT,
            env=self._env,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=self._output,
            pass_fds=[writer],
            text=True,
        )
        os.close(writer)
        outcome, details = self._answer()
        if outcome != "collected" or not details:
            self._stop()
            pytest.fail(f"no cases were collected\n{details}", pytrace=False)
        return details

    def run(self, case):
        print(case, file=self.process.stdin, flush=True)
        (outcome, details), printed = self._answer(), self._printed()
        if outcome == "failed" or "Traceback" in printed:
            pytest.fail(f"{details}\n{printed}", pytrace=False)
        if outcome == "skipped":
            pytest.skip(details)

    def finish(self):
        if self.process is not None:
            self.process.stdin.close()
            self.process.wait(60)
            status, printed = self._stop()
            assert status == 0 and "Traceback" not in printed, f"exit status {status}\n{printed}"

    def _answer(self):
        try:
            line = self._answers.readline()
        except BaseException:  # a timeout or Ctrl-C: the late answer must not go to the next case
            self._stop()
            raise
        if not line:
            self.process.wait(60)
            pytest.fail("the process ended with status {}\n{}".format(*self._stop()), pytrace=False)
        return json.loads(line)

    def _printed(self):
        """What it has written to its standard error since the last call."""
        data = os.pread(self._output.fileno(), 1 << 20, self._seen)
        self._seen += len(data)
        return data.decode(errors="replace")

    def _stop(self):
        process, self.process = self.process, None
        with process, self._answers, self._output:
            process.kill()
            return process.wait(), self._printed()


class _Server:
    """The child's side, as a pytest plugin."""

    def __init__(self, answers):
        self._answers, self._reports = answers, []

    def pytest_collectreport(self, report):
        self._reports.append(report)

    def pytest_runtest_logreport(self, report):
        self._reports.append(report)

    def pytest_runtestloop(self, session):
        cases = {item.name: item for item in session.items}
        self._answer(["collected", list(cases)])
        for line in sys.stdin:
            item = cases[line.rstrip("\n")]
            # With its module as what comes next, fixtures of a wider scope than the case stay set up.
            item.ihook.pytest_runtest_protocol(item=item, nextitem=item.parent)
            self._answer(["passed", ""])
        session.testsfailed = 0  # they have been reported, and the exit status is for crashes
        return True

    def _answer(self, otherwise):
        reports, self._reports = self._reports, []
        for outcome in ("skipped", "failed"):
            if texts := [report.longreprtext for report in reports if report.outcome == outcome]:
                otherwise = [outcome, "\n".join(texts)]
        print(json.dumps(otherwise), file=self._answers, flush=True)


def _serve():
    os.set_inheritable(answers := int(sys.argv[1]), False)
    raise SystemExit(pytest.main(sys.argv[2:], plugins=[_Server(os.fdopen(answers, "w"))]))


def application():
    from yuvkit.integrations.qt.binding import QtWidgets

    if not _APPLICATION:
        _APPLICATION.append(QtWidgets.QApplication([]))
    return _APPLICATION[0]


_APPLICATION = []


def spin_until(condition, timeout=60):
    """Handle events until `condition` is true. The timeout only ends a failure, so it is generous."""
    from yuvkit.integrations.qt.binding import QtCore

    deadline, pause = time.monotonic() + timeout, 0.001
    while True:
        application().processEvents()
        application().sendPostedEvents(None, QtCore.QEvent.Type.DeferredDelete.value)
        if result := condition():
            return result
        assert time.monotonic() < deadline, f"still not true after {timeout} s"
        time.sleep(pause := min(2 * pause, 0.02))


def on_screen(widget, x=0, y=0):
    """Where a point of a widget is on the X server, in its pixels."""
    from yuvkit.integrations.qt.binding import QtCore

    point, density = widget.mapToGlobal(QtCore.QPointF(x, y)), widget.devicePixelRatioF()
    return round(point.x() * density), round(point.y() * density)


def screenshot(screen, widget):
    density = widget.devicePixelRatioF()
    return screen.grab(
        (*on_screen(widget), round(widget.width() * density), round(widget.height() * density))
    )
