"""Reads the panes of the user's own tmux server."""

import secrets
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import libtmux
import psutil
from libtmux.exc import LibTmuxException

from tuilab.errors import TuilabError, UsageError
from tuilab.terminal.screen import Screen
from tuilab.terminal.tmux import tmux_path

_TIME_LIMIT = 10
# tmux refuses a command line of more than 16 KB.
_CAPTURES_AT_ONCE = 50
_PANE = "#{pane_id} #{pid} #{pane_pid} #{pane_dead} #{window_activity} #S:#I.#P"
# Until a program sets a title, tmux gives the host's name.
_TITLE = "#{?#{==:#{pane_title},#{host}},,#{pane_title}}"


class WatchedPane(NamedTuple):
    id: str
    server_pid: int
    pid: int
    dead: bool
    last_output: int
    """In any pane of its window, in whole seconds since 1970."""
    target: str

    def process(self) -> psutil.Process | None:
        """None also where the server runs in a container, whose numbers mean other processes here."""
        with suppress(psutil.Error):
            if (process := psutil.Process(self.pid)).ppid() == self.server_pid:
                return process
        return None


class NoServer(UsageError):
    """None listens on that socket."""


class WatchedServer:
    """`socket` is a path as for `tmux -S`, or a name as for `-L`.

    It never attaches: even a control client fires the user's hooks, and sends a focus event to a program.
    """

    def __init__(self, socket: str = "") -> None:
        path, name = (socket, None) if "/" in socket else (None, socket or None)
        self._tmux = libtmux.Server(socket_name=name, socket_path=path, tmux_bin=tmux_path())
        self._mark = secrets.token_hex(8)
        self._process: psutil.Process | None = None

    def panes(self) -> list[WatchedPane]:
        rows, error = self._ask("list-panes", "-a", "-F", _PANE)
        # A server that outlives its last session answers thus.
        if error and "no current target" not in error:
            raise NoServer(f"cannot read tmux: {error}")
        # A window that is linked into several sessions is listed for each.
        panes = list({pane.id: pane for pane in map(_parsed, reversed(rows))}.values())[::-1]
        if panes and not self._process:
            with suppress(psutil.Error):
                process = psutil.Process(panes[0].server_pid)
                self._process = process if "tmux" in process.name() and panes[0].process() else None
        return panes

    def pane(self, target: str) -> WatchedPane:
        # tmux takes an empty target for the current pane, and a final `;` for the end of a command.
        if not target.strip() or target.endswith(";"):
            raise UsageError(
                f"{target!r} is not a tmux pane; write it as for `tmux -t`, such as work:1.0 or %3"
            )
        # The capture comes first: it fails on a wrong target, where display-message would pick another pane.
        rows, error = self._ask(
            "capture-pane", "-p", "-t", target, ";", "display-message", "-p", "-t", target, _PANE
        )
        if error:
            raise UsageError(f"cannot read the pane {target}: {error}")
        return _parsed(rows[-1])

    def screens(self, ids: Sequence[str]) -> dict[str, Screen]:
        """A pane that has gone is left out, and so may be those after it."""
        screens = {}
        for first in range(0, len(ids), _CAPTURES_AT_ONCE):
            commands = []
            for one in ids[first : first + _CAPTURES_AT_ONCE]:
                commands += ["capture-pane", "-e", "-p", "-t", one, ";"]
                commands += ["display-message", "-p", "-t", one, f"{self._mark} #{{pane_id}} {_TITLE}", ";"]
            capture: list[str] = []
            for row in self._ask(*commands[:-1])[0]:
                if row.startswith(self._mark):
                    _, pane, title = row.split(" ", 2)
                    screens[pane], capture = Screen("\n".join(capture), title.strip()), []
                else:
                    capture.append(row)
        return screens

    def bytes_read(self) -> int | None:
        """Stands still while no pane prints or ends, and costs far less than a question. None if not known.

        Linux does not count our questions, which arrive as messages.
        """
        if self._process and psutil.LINUX:
            with suppress(psutil.Error, ValueError):
                return int(self._process.io_counters().read_chars)
        return None

    def _ask(self, *words: str) -> tuple[list[str], str]:
        try:
            # Without -u, tmux answers in ASCII wherever the locale is not UTF-8.
            answer = self._tmux.cmd("-u", *words, timeout=_TIME_LIMIT)
        except LibTmuxException as problem:
            raise TuilabError(f"tmux did not answer: {problem}") from None
        return answer.stdout, (" ".join(answer.stderr) or "it failed") if answer.returncode else ""


def _parsed(row: str) -> WatchedPane:
    pane, server_pid, pid, dead, last_output, target = row.split(" ", 5)
    return WatchedPane(pane, int(server_pid), int(pid or 0), dead == "1", int(last_output), target)
