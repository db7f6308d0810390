"""One program in one tmux pane: starts it, sends it input, and takes whole screens of it."""

import marshal
import os
import shlex
import socket
import time

from tuilab.errors import TuilabError, UsageError
from tuilab.terminal.control import PATIENCE
from tuilab.terminal.enclosure import Enclosure
from tuilab.terminal.interpreter import inside_command
from tuilab.terminal.output import Output
from tuilab.terminal.screen import Screen
from tuilab.terminal.tmux import quote

# With a backlog, tmux writes at least this much in one turn of its loop: the smallest socket buffer, macOS's.
BACKLOG_WRITE = 8192
FENCES = 4
STATE = "#{pane_width} #{pane_height} #{cursor_x} #{cursor_y} #{pane_title}"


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
        self._file = enclosure.root / f"input-{token}"
        arguments = [os.fsencode(word) for word in (executable, *command)]
        self._file.write_bytes(marshal.dumps((token, arguments, os.fsencode(cwd), environment)))
        self.screen = Screen("\n" * size[1], "", size, (0, 0))
        """The latest whole screen that was taken."""
        self._raw: list[bytes] = []
        self.seen = -1
        """How much output had been received when `screen` was last brought up to date, or could not be."""
        self.exit_status: int | None = None
        """Set together with the program's last screen."""
        self.output = Output(self._open(token, str(enclosure.root / f"tap-{token}"), size), token)
        try:
            self._await_start(command[0])
        except BaseException:
            self.close()
            raise

    def _open(self, token: str, address: str, size: tuple[int, int]) -> socket.socket:
        supervisor = " ".join(map(quote, inside_command("supervisor", str(self._file))))
        # tmux expands formats and times in this command.
        tap = shlex.join(["exec", *inside_command("tap", address)]).replace("#", "##").replace("%", "%%")
        with socket.socket(socket.AF_UNIX) as meeting_point:
            meeting_point.bind(address)
            meeting_point.listen()
            meeting_point.settimeout(PATIENCE)
            self._control.run(
                f"new-session -d -s t{token} -x {size[0]} -y {size[1]} {supervisor} ; "
                # A pane's first title is the name of the host.
                f"pipe-pane {self._target} {quote(tap)} ; select-pane {self._target} -T ''"
            )
            try:
                with meeting_point.accept()[0] as helper:
                    (descriptor,) = socket.recv_fds(helper, 16, 1)[1]
            except (OSError, ValueError):
                raise TuilabError("tmux did not hand over the pane's output") from None
        os.unlink(address)  # noqa: PTH108
        os.set_inheritable(descriptor, False)
        return socket.socket(fileno=descriptor)

    def _await_start(self, name: str) -> None:
        deadline = time.monotonic() + PATIENCE
        while True:
            received = self.output.catch_up()
            if "failed" in self.output.reports:
                raise UsageError(f"cannot run {name}: {os.strerror(self.output.reports['failed'])}")
            if "started" in self.output.reports:
                return
            if self.output.ended or time.monotonic() > deadline:
                raise TuilabError(f"tmux did not start {name}")
            self.output.wait_beyond(received, deadline - time.monotonic())

    def refresh(self) -> bool:
        """Bring `screen` up to date. False if that cannot be done, because a frame is being drawn."""
        if self.exit_status is not None:
            return True
        output = self.output
        self.seen = before = output.catch_up()
        status = output.reports.get("exited")
        if output.ended:
            self._control.run()
            raise TuilabError("the program's tmux pane is gone")
        if output.in_frame and status is None:
            return False
        raw = self._control.run(
            f"capture-pane -e -p {self._target} ; display-message -p {self._target} '{STATE}'"
        )
        if status is None and not self._no_frame_since(before):
            return False
        if raw != self._raw:
            self._raw, self.screen = raw, _screen_from(*raw)
        self.exit_status = status
        return True

    def _no_frame_since(self, before: int) -> bool:
        """Whether the capture just taken is sure to lie outside any synchronized frame."""
        output = self.output
        for _ in range(FENCES):
            # The copy of the output can trail the capture. By the end of another round trip tmux has had a
            # turn to write it, and a short write shows that it had no more.
            received = output.catch_up()
            self._control.run()
            caught_up = output.catch_up() - received < BACKLOG_WRITE
            if output.last_mark > before:
                return False
            if caught_up:
                return True
        return not output.uses_frames

    def history(self) -> str:
        (capture,) = self._control.run(f"capture-pane -e -p -S - {self._target}")
        return Screen(capture.decode(errors="replace")).text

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
            paste = f"paste-buffer -d -r {'-p' if bracketed else ''} -b {self._file.name} {self._target}"
            self._control.run(f"load-buffer -b {self._file.name} {quote(str(self._file))} ; {paste}")
        finally:
            self._file.unlink()

    def resize(self, columns: int, rows: int) -> None:
        self._control.run(f"resize-window {self._target} -x {columns} -y {rows}")

    def close(self) -> None:
        try:
            if not self.output.ended:
                self._control.run(f"kill-session {self._target}")
        except TuilabError:
            pass  # The pane is gone already.
        finally:
            self.output.close()


def _screen_from(capture: bytes, state: bytes) -> Screen:
    columns, rows, x, y, title = state.decode(errors="replace").removesuffix("\n").split(" ", 4)
    size = int(columns), int(rows)
    # After a character in the last column, tmux has the cursor one further.
    return Screen(capture.decode(errors="replace"), title, size, (min(int(x), size[0] - 1), int(y)))
