"""The `codex app-server` daemon, which newer releases start on their own."""

import hashlib
import os
from pathlib import Path

from tuilab.install.program import Program
from tuilab.sandbox.names import command_line
from tuilab.terminal.enclosure import Enclosure


def prepare(codex_home: Path, program: Program) -> None:
    """Let the daemon run the release under test where it is."""
    (codex_home / "app-server-daemon").mkdir(mode=0o700, exist_ok=True)
    if program.target:
        # Codex would otherwise copy its 400 MB into HOME.
        current = codex_home / "packages/app-server-daemon/current"
        current.parent.mkdir(parents=True, exist_ok=True)
        current.symlink_to(program.folders[0])


def is_running(enclosure: Enclosure) -> bool:
    return any("app-server" in command_line(process) for process in enclosure.processes())


def files_outside(codex_home: Path) -> list[Path]:
    """The socket and its lock. All of a user's daemons keep them in one folder, whatever TMPDIR says.

    Their name is a hash of a path in this HOME, so they can be no other daemon's.
    """
    link = codex_home.resolve() / "app-server-control/app-server-control.sock"
    socket = Path(f"/tmp/codex-daemon-{os.getuid()}", hashlib.sha256(os.fsencode(link)).hexdigest())
    return [socket, socket.with_suffix(".lock")]
