"""One program in one tmux pane: starts it, sends it input, and takes whole screens of it."""

import marshal
import os
import shlex
import socket
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import TypeVar

from tuilab.errors import TuilabError, UsageError
from tuilab.sandbox.interpreter import inside_command
from tuilab.terminal.capture import UNTITLED, Camera
from tuilab.terminal.control import PATIENCE
from tuilab.terminal.enclosure import Enclosure
from tuilab.terminal.output import BACKLOG_WRITE, Output
from tuilab.terminal.screen import Screen
from tuilab.terminal.tmux import quote

T = TypeVar("T")

MOST_ROUNDS = 1000


class Pane:
    def __init__(
        self,
        enclosure: Enclosure,
        executable: str,
        command: list[str],
        cwd: str,
        environment: dict[str, str],
        size: tuple[int, int],
    ) -> None:
        self._control = enclosure.control
        token = os.urandom(4).hex()
        self._target = f"-t t{token}:"
        self._camera = Camera(self._control, self._target)
        self._file = enclosure.root / f"input-{token}"
        self.screen = Screen("\n" * size[1], "", size, (0, 0))
        """The latest whole screen that was taken."""
        self._styled = False
        self._whole_at = -1
        self.seen = -1
        """How much output had been received when `screen` was last brought up to date, or could not be."""
        self.exit_status: int | None = None
        """Set together with the program's last screen."""
        order = (
            token.encode(),
            [os.fsencode(word) for word in (executable, *command)],
            os.fsencode(cwd),
            {os.fsencode(name): os.fsencode(value) for name, value in environment.items()},
        )
        address = enclosure.root / f"meet-{token}"
        with ExitStack() as undo, socket.socket(socket.AF_UNIX) as meeting_point:
            undo.callback(self._destroy)
            try:
                meeting_point.bind(str(address))
                meeting_point.listen()
                self._create(token, str(address), size)
                tap, failure = _meet(meeting_point, marshal.dumps(order))
            except OSError as error:
                raise TuilabError(f"tmux did not start {command[0]}: {error}") from None
            finally:
                address.unlink(missing_ok=True)
            if failure:
                tap.close()
                raise UsageError(f"cannot run {command[0]}: {failure}")
            self.output = Output(tap, token)
            undo.pop_all()

    def _create(self, token: str, address: str, size: tuple[int, int]) -> None:
        supervisor = " ".join(map(quote, inside_command("supervisor", address)))
        # tmux expands formats and times in this command.
        tap = shlex.join(["exec", *inside_command("tap", address)]).replace("#", "##").replace("%", "%%")
        self._control.run(
            f"new-session -d -s t{token} -x {size[0]} -y {size[1]} {supervisor} ; "
            # tmux 3.2 gives a new session the size of the client instead.
            f"resize-window {self._target} -x {size[0]} -y {size[1]} ; "
            f"pipe-pane {self._target} {quote(tap)} ; select-pane {self._target} -T '{UNTITLED}'"
        )

    def refresh(self) -> bool:
        """Bring `screen` up to date. False if that cannot be done, because a frame is being drawn."""
        return self._capture(styled=True, worth_keeping=None)

    def look(self, test: Callable[[Screen], T | None], text_only: bool) -> T | None:
        """Apply `test` to the screen, if that is whole.

        `text_only` promises that the test reads no style and has no side effect, which halves the cost.
        """
        is_current = self._whole_at == self.output.catch_up() and not self.output.ended
        if is_current and (text_only or self._styled):
            self.seen = self._whole_at
        elif not self._capture(not text_only, test if text_only else None):
            return None
        return test(self.screen)

    def _capture(self, styled: bool, worth_keeping: Callable[[Screen], object] | None) -> bool:
        if self.exit_status is not None:
            return True
        output = self.output
        self.seen = before = output.catch_up()
        status = output.exit_status
        if output.ended:
            self._control.run()
            raise TuilabError("the program's tmux pane is gone")
        if output.in_frame and status is None:
            return False
        # Without its escapes, a capture has letters in the place of lines.
        styled = styled or output.draws_lines or status is not None
        screen = self._camera.screen(styled)
        if status is None and screen != self.screen:
            # A program that draws frames may stall in one, and then the last whole screen is needed.
            if worth_keeping and not output.uses_frames and not worth_keeping(screen):
                return False
            if not self._no_frame_since(before):
                return False
            if output.draws_lines and not styled:
                return self.refresh()
        if screen != self.screen:
            self.screen = screen
        self._whole_at, self._styled, self.exit_status = before, styled, status
        return True

    def _no_frame_since(self, before: int) -> bool:
        """Whether the capture just taken is sure to lie outside any synchronized frame.

        The copy of the output can trail the capture. It has caught up once tmux writes only a little, or
        writes nothing in a whole round trip.
        """
        output, amount = self.output, 0
        for _ in range(MOST_ROUNDS):
            received = output.catch_up()
            if round_trip := amount == 0:
                self._control.run()
            else:
                output.wait_beyond(received, 0.001)
            amount = output.catch_up() - received
            if output.last_mark > before:
                return False
            if amount < BACKLOG_WRITE and (amount or round_trip):
                return True
        return False

    def history(self) -> str:
        self.output.catch_up()
        return self._camera.history(self.output.draws_lines)

    def send_keys(self, keys: list[str | bytes]) -> None:
        """Key names for tmux to encode, or bytes, all in one write."""
        commands = (
            f"send-keys {self._target} " + (f"-H {key.hex(' ')}" if isinstance(key, bytes) else key)
            for key in keys
        )
        self._control.run(" ; ".join(commands))

    def send_bytes(self, data: bytes, bracketed: bool) -> None:
        # `send-keys` takes quadratic time, and fails at a few thousand bytes.
        self._file.write_bytes(data)
        try:
            flags = "-dr" + "p" * bracketed + "S" * self._camera.escapes_text
            paste = f"paste-buffer {flags} -b {self._file.name} {self._target}"
            self._control.run(f"load-buffer -b {self._file.name} {quote(str(self._file))} ; {paste}")
        finally:
            self._file.unlink()

    def resize(self, columns: int, rows: int) -> None:
        self._whole_at = -1
        self._control.run(f"resize-window {self._target} -x {columns} -y {rows}")

    def close(self) -> None:
        self._destroy()
        self.output.close()

    def _destroy(self) -> None:
        with suppress(TuilabError):  # It is gone already.
            self._control.run(f"kill-session {self._target}")


def _meet(meeting_point: socket.socket, order: bytes) -> tuple[socket.socket, str]:
    """Give the supervisor its order, and return the tap, and why the program did not start, if it did not."""
    meeting_point.settimeout(PATIENCE)
    with ExitStack() as callers:
        for _caller in ("supervisor", "tap"):
            caller = callers.enter_context(meeting_point.accept()[0])
            caller.settimeout(PATIENCE)
            name, descriptors, _, _ = socket.recv_fds(caller, 16, 1)
            if name == b"supervisor":
                supervisor = caller
                supervisor.sendall(order)
                supervisor.shutdown(socket.SHUT_WR)
            elif descriptors:
                tap = callers.enter_context(socket.socket(fileno=descriptors[0]))
            else:
                raise ConnectionError("a helper of the pane died")
        failure = supervisor.recv(4096).decode(errors="replace")
        return tap.dup(), failure
