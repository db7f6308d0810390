"""Puts a person in front of a `Terminal`: their keys go in as its verbs, and its screens come out.

The program stays in the terminal that a case would give it, so it behaves as it does in one. Only text and
styles reach the person's own terminal, which no program can therefore leave in a strange mode.
"""

import os
import select
import socket
import sys
import termios
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import pexpect

from tuilab.errors import ProgramExited, UsageError
from tuilab.seeing.keystrokes import Stroke, StrokeReader
from tuilab.terminal.screen import Screen
from tuilab.terminal.styles import PLAIN, escape_for
from tuilab.terminal.tape import TapedTerminal

LEAVE = Stroke("press", "C-]")
_TICK = 0.015
# An exit, or the end of a frame that was open at the last look, need not come with new output.
_LONGEST_WITHOUT_A_LOOK = 0.2
_TAKE_OVER = "\x1b[?1049h\x1b[?7l\x1b[?2004h"
_MOUSE = "\x1b[?1000{0}\x1b[?1006{0}"
_GIVE_BACK = f"{_MOUSE.format('l')}\x1b[?2026l\x1b[?2004l\x1b[?7h\x1b[m\x1b[?25h\x1b[?1049l"


def require_a_terminal(command: str) -> None:
    if not (os.isatty(0) and os.isatty(1)):
        raise UsageError(f"{command} is for a person at a terminal, and this input or output is none")


def room() -> tuple[int, int]:
    """The person's terminal, without the row that tuilab keeps for itself."""
    columns, rows = os.get_terminal_size(1)
    return columns or 80, max((rows or 24) - 1, 1)


class Seat:
    """A subclass may look at each stroke and each screen."""

    def __init__(self, terminal: TapedTerminal, hint: str, *, follows_size: bool = False) -> None:
        self.terminal = terminal
        self._hint, self._follows_size = f"Ctrl+] leaves. {hint}", follows_size
        self._drawn: list[str] = []
        self._room = room()
        self._line: socket.socket | None = None

    def take(self, stroke: Stroke) -> None:
        self.send(stroke)

    def notice(self, screen: Screen) -> None:
        """Hears of the screen several times a second, whether or not it has changed."""

    def send(self, stroke: Stroke) -> None:
        column, row = stroke.place
        if stroke.verb == "click":
            self.terminal.click(column=column, row=row)
        elif stroke.verb == "scroll":
            self.terminal.scroll(int(stroke.text), column=column, row=row)
        else:
            getattr(self.terminal, stroke.verb)(stroke.text)

    def sit(self, *, after_exit: bool = False) -> None:
        """Until the person leaves; and unless `after_exit` is set, until the program exits."""
        reader, seen, looked = StrokeReader(), -1, 0.0
        with _person() as line:
            self._line = line
            while after_exit or self.terminal.running:
                if seen != self.terminal.tape.received or time.monotonic() > looked + _LONGEST_WITHOUT_A_LOOK:
                    seen, looked = self.terminal.tape.received, time.monotonic()
                    self.refresh()
                if not select.select([line], [], [], _TICK)[0]:
                    continue
                if not (data := line.recv(1 << 16)):
                    return
                for stroke in reader.read(data):
                    if stroke == LEAVE:
                        return
                    # A click may lie outside the program's screen, and a key may come after its end.
                    with suppress(ProgramExited, UsageError):
                        self.take(stroke)

    def refresh(self) -> None:
        if (now := room()) != self._room:
            self._room, self._drawn = now, []
            if self._follows_size:
                with suppress(ProgramExited, UsageError):
                    self.terminal.resize(*now)
        screen = self.terminal.screen
        self.notice(screen)
        self._draw(screen)

    def _draw(self, screen: Screen) -> None:
        columns, height = self._room
        # In too small a window the bottom matters most, since that is where an agent takes input.
        filled = len(screen.text.rstrip("\n").split("\n"))
        top = max(max(filled, (screen.cursor or (0, 0))[1] + 1) - height, 0)
        spans = screen.spans()[top : top + height]
        rows = ["".join(escape_for(style) + text for text, style in row) for row in spans]
        rows += [""] * (height - len(rows))
        rows.append(
            escape_for(PLAIN._replace(reverse=True)) + f" tuilab: {self._hint}".ljust(columns)[:columns]
        )
        column, row = screen.cursor or (0, 0)
        mouse, cursor = ("h" if on else "l" for on in (screen.modes.mouse, screen.modes.cursor_visible))
        wanted = [f"\x1b[{number};1H\x1b[m\x1b[2K{text}" for number, text in enumerate(rows, 1)]
        ending = f"{_MOUSE.format(mouse)}\x1b[m\x1b[{row - top + 1};{column + 1}H\x1b[?25{cursor}"
        if self._line and [*wanted, ending] != self._drawn:
            fresh = "".join(one for one in wanted if one not in self._drawn)
            self._drawn = [*wanted, ending]
            with suppress(OSError):  # The person has gone, which the next read tells.
                self._line.sendall(f"\x1b[?2026h{fresh}{ending}\x1b[?2026l".encode())


class _FarEnd(pexpect.spawn):  # type: ignore[type-arg]
    """What `interact` takes for its child. It ends when the socket does."""

    def __init__(self, line: socket.socket) -> None:
        super().__init__(None, use_poll=True)  # type: ignore[arg-type]
        self.child_fd = line.fileno()

    def isalive(self) -> bool:
        return True


@contextmanager
def _person() -> Iterator[socket.socket]:
    """Their keys can be read from it, and what is written to it is shown. Their terminal is raw meanwhile."""
    ours, theirs = socket.socketpair()

    def hung_up(data: bytes) -> bytes:
        if not data:
            raise EOFError
        return data

    def relay() -> None:
        with theirs, suppress(OSError, EOFError, termios.error):
            _FarEnd(theirs).interact(escape_character=None, input_filter=hung_up)

    thread = threading.Thread(target=relay, name="tuilab-person", daemon=True)
    sys.stdout.flush()
    thread.start()
    try:
        ours.sendall(_TAKE_OVER.encode())
        yield ours
    finally:
        with suppress(OSError):
            ours.shutdown(socket.SHUT_RDWR)
        thread.join()
        ours.close()
        with suppress(OSError):
            os.write(1, _GIVE_BACK.encode())
