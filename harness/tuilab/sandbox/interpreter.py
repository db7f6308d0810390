"""Command lines for the programs in `inside/`."""

import os
import sys
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
EXECUTABLE = os.path.realpath(sys.executable)
# Imported rather than run as a script, so that Python uses the cached bytecode.
BOOTSTRAP = "import sys; sys.path.append(sys.argv[1]); from inside.{} import main; main(sys.argv[2])"


def inside_command(module: str, argument: str) -> list[str]:
    return [EXECUTABLE, "-I", "-S", "-X", "utf8", "-c", BOOTSTRAP.format(module), str(FOLDER), argument]


def interpreter_paths() -> list[Path]:
    """What those commands need to see."""
    return [Path(sys.base_prefix), Path(sys.prefix), Path(EXECUTABLE), FOLDER]
