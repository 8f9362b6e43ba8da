"""Running a program in a fresh interpreter, for what cannot be undone inside the test's own."""

import os
import subprocess
import sys
import textwrap

from support import needs


def run_python(program, *arguments, env=None, **variables):
    """The program's standard output. It can import `support`, and must succeed."""
    env = {**(env or os.environ), **variables}
    env["PYTHONPATH"] = os.pathsep.join(filter(None, [str(needs.ROOT / "tests"), env.get("PYTHONPATH")]))
    command = [sys.executable, "-c", textwrap.dedent(program), *map(str, arguments)]
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert done.returncode == 0, f"exit status {done.returncode}\n{done.stdout}\n{done.stderr}"
    return done.stdout
