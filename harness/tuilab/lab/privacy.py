"""Keeps the machine and its user out of what gets saved and published."""

import getpass
import re
import socket
from collections.abc import Sequence
from pathlib import Path

from tuilab.lab.trace import Capture
from tuilab.terminal.screen import Screen

_EMAIL = r"[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})*\.[A-Za-z]{2,}"
_TOKEN = r"\b(?:sk|pk|gh[pousr]|xox[abp])[-_][\w-]{12,}|\b(?=[\w-]*\d)(?=[\w-]*[A-Za-z])[A-Za-z0-9_-]{32,}"
# Masked cells are volatile too: what they hid has another length on another machine.
_MASKED = "x{3,}"


class Privacy:
    def __init__(self, private_paths: Sequence[Path], volatile: Sequence[str]) -> None:
        paths = sorted({str(path) for path in (*private_paths, Path.home())} - {"/"}, key=len, reverse=True)
        names = [rf"(?<![\w-]){re.escape(name)}(?![\w-])" for name in (socket.gethostname(), _user()) if name]
        self._patterns = [re.compile(one) for one in (*map(re.escape, paths), _EMAIL, _TOKEN, *names)]
        self._paths = re.compile("|".join(map(re.escape, paths)))
        self._volatile = [*volatile, _MASKED]

    def capture(self, screen: Screen) -> Capture:
        masked = screen.masked(self._patterns)
        shown = f"{masked.text}\n{masked.title}"
        volatile = [pattern for pattern in self._volatile if re.search(pattern, shown, re.MULTILINE)]
        return Capture(masked.ansi, masked.size or (0, 0), masked.title, volatile)

    def without_paths(self, text: str) -> str:
        """For the scenario's own words and values, where a wider mask could hide a real difference."""
        return self._paths.sub("<path>", text)

    def text(self, text: str) -> str:
        for pattern in self._patterns:
            text = pattern.sub(lambda match: "x" * len(match[0]), text)
        return text


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return ""
