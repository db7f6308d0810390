"""The harness's side of `sandbox/inside/supervisor.py`, which starts a program as its terminal's job."""

import os
import select
import socket
import termios
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress

import psutil

from tuilab.errors import TuilabError, UsageError
from tuilab.sandbox.command import Command
from tuilab.sandbox.inside import wire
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


class Supervised:
    """`begin(address)` must have the supervisor run in the terminal, and with `tapped` a tap as well.

    The supervisor then waits for `run`.
    """

    def __init__(self, sandbox: Sandbox, begin: Callable[[str], object], tapped: bool = False) -> None:
        self._sandbox = sandbox
        self.token = os.urandom(4).hex()
        self._held = ExitStack()
        self._tty = self.tap = -1
        """`tap` is where tmux copies the output to."""
        address = sandbox.root / f"meet-{self.token}"
        try:
            with socket.socket(socket.AF_UNIX) as meeting_point:
                meeting_point.settimeout(PATIENCE)
                meeting_point.bind(str(address))
                meeting_point.listen()
                begin(str(address))
                for _ in range(1 + tapped):
                    self._greet(self._held.enter_context(meeting_point.accept()[0]))
        except BaseException as error:
            self.release()
            if isinstance(error, OSError):
                raise TuilabError(f"the terminal did not start: {error}") from None
            raise
        finally:
            address.unlink(missing_ok=True)
        self._settings: dict[str, bool] = {}
        self.first_settings = self.settings()

    def _greet(self, caller: socket.socket) -> None:
        """Take a helper's standard input. It keeps its own copy, as macOS needs, while `caller` is open."""
        caller.settimeout(PATIENCE)
        received: list[int] = []
        while not received:
            message, received = wire.receive(caller, 4096)
            if not message:
                raise ConnectionError("a helper of the terminal died")
        for descriptor in received:
            self._held.callback(os.close, descriptor)
        if message == b"supervisor":
            self._supervisor, self._tty = caller, received[0]
        else:
            self.tap = received[0]

    def is_waiting(self) -> bool:
        """Whether the supervisor is still there to be given a program."""
        poller = select.poll()
        poller.register(self._supervisor, select.POLLIN)
        return not poller.poll(0)

    def run(self, command: Command, inherited: Sequence[str]) -> None:
        """`inherited` names the variables that the program is to have as the supervisor has them."""
        order = (self.token.encode(), *command.encoded(), [name.encode() for name in inherited])
        try:
            with self._supervisor as supervisor:
                wire.send_value(supervisor, order, [])
                answer = b"".join(iter(lambda: supervisor.recv(4096), b"")).decode(errors="replace")
        except OSError as error:
            raise TuilabError(f"the terminal did not start {command.words[0]}: {error}") from None
        pid, _, failure = answer.partition("\n")
        if failure or not pid:
            raise UsageError(f"cannot run {command.words[0]}: {failure or 'its supervisor died'}")
        self.inner_pid = int(pid)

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
        self._tty = self.tap = -1
        self._held.close()
