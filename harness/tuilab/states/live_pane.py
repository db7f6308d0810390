"""Reads a pane of the user's own tmux. It sends no key, attaches no client and changes no option."""

import subprocess

from tuilab.errors import TuilabError, UsageError
from tuilab.terminal.screen import Screen
from tuilab.terminal.tmux import tmux_path

_TIME_LIMIT = 10
# Until a program sets a title, tmux gives the host's name.
_STATUS = "#{pane_dead}#{?#{==:#{pane_title},#{host}},,#{pane_title}}"


def read_pane(target: str, socket: str = "") -> Screen | None:
    """None if the pane's program has ended. `socket` is a path as for `tmux -S`, or a name as for `-L`."""
    # tmux takes an empty target for the current pane, and a final `;` for the end of a command.
    if not target.strip() or target.endswith(";"):
        raise UsageError(f"{target!r} is not a tmux pane; write it as for `tmux -t`, such as work:1.0 or %3")
    server = ["-S" if "/" in socket else "-L", socket] if socket else []
    # The capture comes first: it fails on a wrong target, where display-message would pick another pane.
    commands = ["capture-pane", "-e", "-p", "-t", target, ";", "display-message", "-p", "-t", target, _STATUS]
    try:
        done = subprocess.run(
            [tmux_path(), "-u", *server, *commands],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_TIME_LIMIT,
        )
    except subprocess.TimeoutExpired:
        raise TuilabError(f"tmux did not answer within {_TIME_LIMIT} s") from None
    if done.returncode:
        raise UsageError(f"cannot read the pane {target}: {done.stderr.decode(errors='replace').strip()}")
    capture, _, status = done.stdout.decode(errors="replace").removesuffix("\n").rpartition("\n")
    return None if status.startswith("1") else Screen(capture, status[1:])
