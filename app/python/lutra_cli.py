"""Starts the lutra-cli that the package carries. It stands outside the package, which takes longer to import."""

import os
import signal
import sys
from pathlib import Path

PROGRAM = Path(__file__).parent / "lutra" / "bin" / "lutra-cli"


def lend_interpreter() -> None:
    """Has this environment's Python read ROOT and Parquet files, unless the user has chosen another."""
    os.environ.setdefault("LUTRA_PYTHON", sys.executable)


def main() -> None:
    lend_interpreter()
    # Python ignores it, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(PROGRAM, ["lutra-cli", *sys.argv[1:]])
