"""One program on a bare pseudo-terminal, with an emulator in the place of tmux."""

import fcntl
import os
import select
import struct
import termios
import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress

from tuilab.errors import TuilabError
from tuilab.sandbox.sandbox import Sandbox
from tuilab.terminal.emulator import Emulator
from tuilab.terminal.job import INPUT, Supervised
from tuilab.terminal.keys import Chord, as_negotiated
from tuilab.terminal.output import Listener, Output
from tuilab.terminal.window import Window

# Answers beyond this are dropped, for a program that asks without end and never reads.
MOST_UNREAD_ANSWERS = 32 << 20
LONGEST_WRITE = 1 << 16
CLOSING_CHECK_MS = 50


class BareWindow(Window):
    def __init__(self, sandbox: Sandbox, size: tuple[int, int]) -> None:
        super().__init__(size)
        self._frames_ended = 0
        self._master, tty = os.openpty()
        with ExitStack() as undo:
            undo.callback(os.close, self._master)
            try:
                _set_size(self._master, *size)
                settings = termios.tcgetattr(tty)
                settings[INPUT] |= termios.IUTF8
                termios.tcsetattr(tty, termios.TCSANOW, settings)
                self.job = Supervised(sandbox, lambda address: self._supervise(sandbox, address, tty))
            finally:
                os.close(tty)
            undo.pop_all()
        os.set_blocking(self._master, False)
        self._input = Input(self._master)
        self._emulator = Emulator(size, self._input.answer)

    def _supervise(self, sandbox: Sandbox, address: str, tty: int) -> None:
        self._supervisor = sandbox.spawn_supervisor(address, tty)

    def _follow(self, listeners: Sequence[Listener]) -> Output:
        self.job.read_settings_from(self._master)
        return Output(self._master, self.job.token, listeners, self._emulator.feed)

    def discard(self) -> None:
        os.close(self._master)
        self.job.release()

    def refresh(self) -> bool:
        if self.exit_status is not None:
            return True
        self.seen = self.output.catch_up()
        status = self.output.exit_status
        if status is None and (self.output.ended or self._supervisor.poll() is not None):
            raise TuilabError("the program's pseudo-terminal is gone")
        screen = self._emulator.screen(whole=status is None)
        if screen != self.screen:
            self.screen = screen
        self.exit_status = status
        # The screen from before an open frame is as new as can be, if another frame has only just ended.
        earlier, self._frames_ended = self._frames_ended, self._emulator.frames_ended
        return status is not None or not self._emulator.in_frame or self._frames_ended > earlier

    def history(self) -> str:
        return self._emulator.history()

    def send_keys(self, keys: Sequence[Chord]) -> None:
        text = "".join([as_negotiated(key, self.output.modes) for key in keys])
        self._input.write(text.encode(errors="surrogateescape"))

    def send_bytes(self, data: bytes, is_paste: bool = False) -> None:
        self._input.write(b"\x1b[200~%s\x1b[201~" % data if is_paste and self.output.modes.paste else data)

    def resize(self, columns: int, rows: int) -> None:
        self._emulator.resize(columns, rows)
        _set_size(self._master, columns, rows)

    def hang_up(self) -> None:
        self.release()

    def release(self) -> None:
        self._input.close()
        super().release()


class Input:
    """Writes to a program in order. What it does not read at once waits here, for a thread to hand over."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._waiting = bytearray()
        self._closed = False
        self._thread: threading.Thread | None = None
        self._lock = threading.Lock()

    def answer(self, data: bytes) -> None:
        if len(self._waiting) < MOST_UNREAD_ANSWERS:
            self.write(data)

    def write(self, data: bytes) -> None:
        with self._lock:
            self._waiting += data
            if not self._thread and not self._write_some():
                self._thread = threading.Thread(target=self._drain, name="tuilab-input", daemon=True)
                self._thread.start()

    def _write_some(self) -> bool:
        """Whether nothing is left."""
        try:
            while self._waiting and not self._closed:
                del self._waiting[: os.write(self._descriptor, self._waiting[:LONGEST_WRITE])]
        except BlockingIOError:
            return False
        except OSError:  # The terminal has been hung up.
            pass
        self._waiting.clear()
        return True

    def _drain(self) -> None:
        poller = select.poll()
        poller.register(self._descriptor, select.POLLOUT)
        while True:
            poller.poll(CLOSING_CHECK_MS)
            with self._lock:
                if self._write_some():
                    self._thread = None
                    return

    def close(self) -> None:
        with self._lock:
            self._closed, thread = True, self._thread
        if thread:
            thread.join()


def _set_size(master: int, columns: int, rows: int) -> None:
    with suppress(OSError):  # The terminal has been hung up.
        fcntl.ioctl(master, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))
