"""Finds Codex's native program, and the folder of files that it needs."""

import json
from pathlib import Path

from tuilab.errors import UsageError
from tuilab.install.program import Program

_BINARY = "vendor/*/*/codex"


def program_at(path: Path) -> Program:
    """npm's `codex` is a script that only starts the native program, so it stands for that program."""
    binary = _behind_wrapper(path) if path.suffix == ".js" else path
    package = binary.parent.parent
    manifest = package / "codex-package.json"
    if manifest.is_file():
        return Program((str(binary),), (package,), json.loads(manifest.read_bytes())["target"])
    return Program((str(binary),), (binary.parent,))


def _behind_wrapper(wrapper: Path) -> Path:
    package = wrapper.parent.parent
    # In the order in which the wrapper looks: a global install, a local one, its own package.
    for pattern in (f"node_modules/@openai/codex-*/{_BINARY}", f"../codex-*/{_BINARY}", _BINARY):
        found = sorted({binary.resolve() for binary in package.glob(pattern)})
        if len(found) == 1:
            return found[0]
        if found:
            raise UsageError(f"{wrapper} has several native programs; give --bin one, such as {found[0]}")
    raise UsageError(
        f"{wrapper} is npm's wrapper, and the native program that it starts is not installed beside it; "
        "install @openai/codex with its optional dependencies, or give --bin the native program"
    )
