"""Starts the wheel's `segfold` command. It is outside the package, which is slow to import."""

import os
import signal
import sys


def main() -> None:
    # Python ignores it, and the command would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    program = os.path.join(os.path.dirname(__file__), "segfold", "bin", "segfold")
    os.execv(program, ["segfold", *sys.argv[1:]])
