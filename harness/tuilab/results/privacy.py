"""Keeps the machine and its user out of what gets saved and published."""

import getpass
import re
import socket
from collections.abc import Sequence
from pathlib import Path

from tuilab.results.steps import Capture
from tuilab.terminal.screen import Screen

_EMAIL = r"[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})*\.[A-Za-z]{2,}"
_TOKENS = (
    r"\b(?:sk|pk|gh[pousr]|glpat|xox[abp])[-_][\w-]{12,}|\bA[KS]IA[A-Z0-9]{16}\b|\beyJ[\w-]{8,}\.[\w.-]+",
    r"\b(?=[\w-]*\d)(?=[\w-]*[A-Za-z])[A-Za-z0-9_-]{32,}",
    # Base64. A path with as many slashes seldom has capitals and digits too.
    r"(?<![\w/.+-])(?!/)(?=[\w/+]*\d)(?=[\w/+]*[A-Z])(?=[\w/+]*[a-z])[A-Za-z0-9/+]{40,}",
)
_LOGIN_IN_URL = r"(?<=://)[^/\s@]+(?=@)"
# Compiled at import, so that the workers, which are forked, do not each do it.
_ANY_MACHINE = [re.compile(one) for one in (_LOGIN_IN_URL, _EMAIL, *_TOKENS)]
# Masked cells are volatile too: what they hid has another length on another machine.
_MASKED = "x{3,}"


class Privacy:
    def __init__(self, private_paths: Sequence[Path], volatile: Sequence[str]) -> None:
        paths = sorted({str(path) for path in (*private_paths, Path.home())} - {"/"}, key=len, reverse=True)
        self.patterns = [
            *(re.compile(re.escape(path)) for path in paths),
            *_ANY_MACHINE,
            *map(re.compile, _names()),
        ]
        self._paths = re.compile("|".join(map(re.escape, paths)))
        self._volatile = [*volatile, _MASKED]

    def capture(self, screen: Screen) -> Capture:
        masked = screen.masked(self.patterns)
        shown = f"{masked.text}\n{masked.title}"
        volatile = [pattern for pattern in self._volatile if re.search(pattern, shown, re.MULTILINE)]
        return Capture(masked.ansi, masked.size or (0, 0), masked.title, volatile)

    def without_paths(self, text: str) -> str:
        """For the scenario's own words and values, where a wider mask could hide a real difference."""
        return self._paths.sub("<path>", text)

    def text(self, text: str) -> str:
        for pattern in self.patterns:
            text = pattern.sub(lambda match: "x" * len(match[0]), text)
        return text


def _names() -> list[str]:
    host = socket.gethostname()
    first_label = re.match(r"[A-Za-z][^.]{2,}", host)
    names = [host, first_label[0] if first_label else "", _user()]
    patterns = [rf"(?<![\w-]){re.escape(name)}(?![\w-])" for name in dict.fromkeys(names) if name]
    # Agents name a project's folder after its path, with a dash for each mark.
    if words := re.findall(r"[^\W_]+", str(Path.home())):
        patterns.insert(0, rf"(?<![\w-])-{'[-._]+'.join(words)}(?![^\W_])")
    return patterns


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return ""
