"""What an agent's processes tell of it: whether it lives, rests, takes keys, or runs a certain command."""

import os
import re
import sys
import termios
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

import psutil

from tuilab.sandbox.census import process_is_working
from tuilab.sandbox.inside import procfs

# Shells and agents quote a command in many ways before they run it.
_QUOTING = re.compile(r"""[\s'"\\]""")


class Vitals:
    """`family` lists the processes that work for this launch, a daemon that it shares with others included.

    `own_folders` hold the agent's programs, which tells its helpers from the commands that it runs.
    """

    def __init__(
        self, root: psutil.Process, family: Callable[[], list[psutil.Process]], own_folders: Sequence[Path]
    ) -> None:
        self.root, self.family = root, family
        self._own_folders = [folder.resolve() for folder in own_folders]

    def life(self) -> Literal["alive", "suspended", "exited"]:
        with suppress(psutil.Error):
            status = self.root.status()
            if self.root.is_running() and status not in (psutil.STATUS_ZOMBIE, psutil.STATUS_DEAD):
                return "suspended" if status == psutil.STATUS_STOPPED else "alive"
        return "exited"

    def takes_keys(self) -> bool:
        """A TUI turns its terminal's line editing off when it starts to read keys."""
        try:
            linux = Path(f"/proc/{self.root.pid}/fd/0")
            device = linux if linux.parent.exists() else self.root.terminal() or os.devnull
            # Opening a pipe would count as another reader of it.
            if not Path(device).is_char_device():
                return False
            descriptor = os.open(device, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
        except PermissionError:
            return True  # A program can forbid this look, and its rest is then the only sign.
        except OSError, psutil.Error:
            return False
        try:
            return not termios.tcgetattr(descriptor)[3] & termios.ICANON
        except termios.error:
            return False
        finally:
            os.close(descriptor)

    def effort(self, family: Sequence[psutil.Process]) -> tuple[bool, float]:
        """Whether a thread wants the processor now, and the processor time used so far."""
        seconds = 0.0
        for process in family:
            with suppress(psutil.Error):
                seconds += sum(process.cpu_times()[:2])
        return any(process_is_working(process.pid) for process in family), seconds

    def is_helper(self, process: psutil.Process) -> bool:
        try:
            program = Path(process.exe())
        except psutil.Error:
            return True
        return any(map(program.is_relative_to, self._own_folders))

    def runs(self, process: psutil.Process, command: str) -> bool:
        """Whether it is a shell that was given `command`, or a program that `command` names."""
        try:
            words = process.cmdline()
        except psutil.Error:
            return False
        wanted = _QUOTING.sub("", command)
        if not (wanted and words):
            return False
        if any(wanted in _QUOTING.sub("", word) for word in words[1:] if "/" not in word or " " in word):
            return True
        # A script is run as its interpreter's first argument.
        spellings = (_QUOTING.sub("", "".join([Path(w[0]).name, *w[1:]])) for w in (words, words[1:]) if w)
        return any(spelling in wanted for spelling in spellings if len(spelling) > 1)


def holds_connection(processes: Sequence[psutil.Process], port: int) -> bool:
    """Whether one of them has the TCP connection with this port at its own end."""
    for process in processes:
        with suppress(psutil.Error, OSError):
            if sys.platform != "linux":
                if any(one.laddr and one.laddr.port == port for one in process.net_connections("tcp")):
                    return True
            elif _sockets_of(process.pid) & _sockets_at(port, process.pid):
                return True
    return False


def _sockets_of(pid: int) -> set[str]:
    targets = set()
    for descriptor in procfs.entries(f"{pid}/fd"):
        with suppress(OSError):
            targets.add(str(Path(f"/proc/{pid}/fd/{descriptor}").readlink()))
    return targets


def _sockets_at(port: int, pid: int) -> set[str]:
    """psutil would read the table of this process's network, which is not the sandbox's."""
    rows = (
        row.split() for table in ("tcp", "tcp6") for row in procfs.read(f"{pid}/net/{table}").splitlines()
    )
    return {f"socket:[{row[9].decode()}]" for row in rows if row[1].endswith(b":%04X" % port)}
