"""The harness's side of `sandbox/inside/supervisor.py`, which starts a program as its terminal's job."""

import marshal
import os
import socket
import termios
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

from tuilab.errors import TuilabError, UsageError
from tuilab.sandbox.command import Command
from tuilab.sandbox.sandbox import Sandbox
from tuilab.terminal.control import PATIENCE

INPUT, OUTPUT, LOCAL = 0, 1, 3
# The settings of a tty that a shell misses when a program leaves them changed.
SETTINGS = {
    "echo": (LOCAL, termios.ECHO),
    "line_editing": (LOCAL, termios.ICANON),
    "signal_keys": (LOCAL, termios.ISIG),
    "enter_as_newline": (INPUT, termios.ICRNL),
    "output_processing": (OUTPUT, termios.OPOST),
}


class Job:
    """`begin(address)` must have the supervisor run in the terminal, and with `tapped` a tap as well.

    `inherited` names the variables that the program is to have as the supervisor has them.
    """

    def __init__(
        self,
        sandbox: Sandbox,
        command: Command,
        begin: Callable[[str], object],
        inherited: Sequence[str] = (),
        tapped: bool = False,
    ) -> None:
        self._sandbox = sandbox
        self.token = os.urandom(4).hex()
        order = (self.token.encode(), *command.encoded(), [name.encode() for name in inherited])
        address = sandbox.root / f"meet-{self.token}"
        with ExitStack() as undo:
            try:
                descriptors, answer = self._meet(address, begin, marshal.dumps(order), 1 + tapped, undo)
            except OSError as error:
                raise TuilabError(f"the terminal did not start {command.words[0]}: {error}") from None
            finally:
                address.unlink(missing_ok=True)
            pid, _, failure = answer.partition("\n")
            if failure or not pid:
                raise UsageError(f"cannot run {command.words[0]}: {failure or 'its supervisor died'}")
            undo.pop_all()
        self.inner_pid = int(pid)
        self.tap = descriptors.get(b"tap", -1)
        """Where tmux copies the output to. It is the caller's to close."""

    def _meet(
        self, address: Path, begin: Callable[[str], object], order: bytes, helpers: int, undo: ExitStack
    ) -> tuple[dict[bytes, int], str]:
        """Take a descriptor from each helper, give the supervisor its order, and read its answer."""
        channels, descriptors = {}, {}
        with ExitStack() as open_now:
            meeting_point = open_now.enter_context(socket.socket(socket.AF_UNIX))
            meeting_point.settimeout(PATIENCE)
            meeting_point.bind(str(address))
            meeting_point.listen()
            begin(str(address))
            for _ in range(helpers):
                caller = open_now.enter_context(meeting_point.accept()[0])
                caller.settimeout(PATIENCE)
                name, received, _, _ = socket.recv_fds(caller, 16, 1)
                if not received:
                    raise ConnectionError("a helper of the terminal died")
                undo.callback(os.close, received[0])
                os.set_inheritable(received[0], False)
                channels[name], descriptors[name] = caller, received[0]
            self._tty = descriptors[b"supervisor"]
            self._settings: dict[str, bool] = {}
            self.first_settings = self.settings()
            supervisor = channels[b"supervisor"]
            supervisor.sendall(order)
            supervisor.shutdown(socket.SHUT_WR)
            return descriptors, b"".join(iter(lambda: supervisor.recv(4096), b"")).decode(errors="replace")

    def settings(self) -> dict[str, bool]:
        """Those of the tty; after a hang-up, as they were last seen."""
        with suppress(termios.error, ValueError):
            flags = termios.tcgetattr(self._tty)
            self._settings = {name: bool(flags[index] & bit) for name, (index, bit) in SETTINGS.items()}
        return self._settings

    def read_settings_from(self, master: int) -> None:
        """While the program's end of a pseudo-terminal is held open here, the other end never ends."""
        os.dup2(master, self._tty, inheritable=False)

    def signal(self, number: int) -> None:
        with suppress(psutil.NoSuchProcess):
            if process := self._sandbox.find_process(self.inner_pid):
                process.send_signal(number)

    def release(self) -> None:
        tty, self._tty = self._tty, -1
        if tty >= 0:
            os.close(tty)
