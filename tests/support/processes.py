"""Running a program in a fresh interpreter, for what cannot be undone inside the test's own."""

import os
import subprocess
import sys
import textwrap

from support import needs


def python(program, *arguments):
    """The command that runs `program`, which may be indented."""
    return [sys.executable, "-X", "faulthandler", "-c", textwrap.dedent(program), *map(str, arguments)]


def environment(env=None, **variables):
    """`env` or our own, in which a program can import `support`."""
    env = {**(env or os.environ), **variables}
    env["PYTHONPATH"] = os.pathsep.join(filter(None, [str(needs.ROOT / "tests"), env.get("PYTHONPATH")]))
    return env


def run_python(program, *arguments, env=None, cwd=None, **variables):
    """What the program printed, once it has ended cleanly: a callback's exception is only printed."""
    command, env = python(program, *arguments), environment(env, **variables)
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, timeout=200)
    report = f"exit status {done.returncode}\n{done.stdout}\n{done.stderr}"
    assert done.returncode == 0 and "Traceback" not in done.stderr, report
    return done.stdout
