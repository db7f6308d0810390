"""Tells a program's answer from the echo of what was typed."""

import inspect
import re
import warnings
from collections import Counter, deque
from pathlib import Path

from tuilab.terminal.screen import Screen
from tuilab.terminal.wording import Words

MOST_LINES = 50
LONGEST_LINE = 2000


class EchoWarning(UserWarning):
    """A wait was met by the echo of what was typed, and would have passed had the program done nothing."""


def warn_of_echo() -> None:
    """Names the first caller outside tuilab. The text is left out, since it may be private."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_back and frame.f_globals.get("__name__", "").startswith("tuilab."):
        frame, level = frame.f_back, level + 1
    place = f"{Path(frame.f_code.co_filename).name}:{frame.f_lineno}" if frame else "this check"
    warnings.warn(
        f"only the echo of what was typed shows the text that {place} waits for. "
        "Wait for something that the program's answer alone has, or pass echo=True",
        EchoWarning,
        stacklevel=level,
    )


class Echoes:
    """The latest lines that were typed, each with whether the terminal itself echoed it."""

    def __init__(self) -> None:
        self._entered: deque[tuple[str, bool]] = deque(maxlen=MOST_LINES)
        self._line, self._by_terminal = "", False

    def note(self, text: str, by_terminal: bool) -> None:
        *entered, rest = re.split(r"[\r\n]", self._line + text[-MOST_LINES * LONGEST_LINE :])
        self._entered.extend((line[-LONGEST_LINE:], by_terminal) for line in entered if line.strip())
        self._line, self._by_terminal = rest[-LONGEST_LINE:], by_terminal

    def explain(self, pattern: re.Pattern[str] | Words, screen: Screen) -> bool:
        """Whether each match on the screen lies in an echo.

        A program that echoes by itself may be tested for just that. So its echo counts only after Enter, and
        only if a part of the line is awaited, as `done` in `sleep 9; echo done`.
        """
        if not (self._entered or self._by_terminal):
            return False
        lines = Counter(
            line.strip()
            for line, by_terminal in self._entered
            if pattern.search(line) and (by_terminal or not pattern.fullmatch(line.strip()))
        )
        if self._by_terminal and self._line.strip() and pattern.search(self._line):
            lines[self._line.strip()] += 1
        if not lines:
            return False
        rest = screen.unwrapped
        for line in sorted(lines, key=len, reverse=True):
            rest = rest.replace(line, "\0", lines[line])
        return rest != screen.unwrapped and not pattern.search(rest)
