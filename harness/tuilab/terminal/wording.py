"""The words for what a check looked for, and for signals."""

import difflib
import re
import signal

from tuilab.errors import UsageError
from tuilab.terminal.screen import Screen

Text = str | re.Pattern[str]


class Words:
    """Finds a string as its pattern would. Compiling that takes a fifth of a key's time."""

    _SPAN = re.compile(".*", re.DOTALL)

    def __init__(self, words: str) -> None:
        self._words = words

    def search(self, text: str, /) -> re.Match[str] | None:
        start = text.find(self._words)
        return self._SPAN.match(text, start, start + len(self._words)) if start >= 0 else None

    def fullmatch(self, text: str, /) -> re.Match[str] | None:
        return self.search(text) if text == self._words else None


def finder_for(text: Text) -> re.Pattern[str] | Words:
    return Words(text) if isinstance(text, str) and text[-1:].strip() else pattern_for(text)


def pattern_for(text: Text) -> re.Pattern[str]:
    if isinstance(text, re.Pattern) and isinstance(text.pattern, str):
        return text
    if isinstance(text, str) and text:
        # Rows have lost their trailing spaces, so a prompt such as ">>> " may also meet the end of a row.
        words = text.rstrip(" ")
        spaces = text[len(words) :]
        return (
            re.compile(f"{re.escape(words)}(?:{spaces}|$)", re.M) if spaces else re.compile(re.escape(text))
        )
    raise UsageError(f"expected a string that is not empty, or a compiled pattern, not {text!r}")


def described(text: Text) -> str:
    if isinstance(text, str):
        return f'text "{on_one_line(text)}"'
    return f"text matching /{on_one_line(text.pattern)}/"


def on_one_line(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def nearest_row(text: Text, screen: Screen) -> str:
    wanted = (text if isinstance(text, str) else text.pattern)[:200].lower()

    def likeness(row: str) -> tuple[int, float]:
        matcher = difflib.SequenceMatcher(None, row.lower(), wanted, autojunk=False)
        return sum(block.size**2 for block in matcher.get_matching_blocks()), matcher.ratio()

    rows = dict.fromkeys(row.strip() for row in screen.rows if row)
    return f'nearest row   "{max(rows, key=likeness)}"' if rows else "the screen is empty"


def signal_named(name: str | int) -> signal.Signals:
    for known, number in signal.Signals.__members__.items():
        if name == number or known in (str(name).upper(), f"SIG{name}".upper()):
            return number
    raise UsageError(f"there is no signal {name!r}; they are named such as SIGTERM or TERM")


def ending(status: int) -> str:
    if status >= 0:
        return f"exited with status {status}"
    names = {number.value: number.name for number in signal.Signals}
    return f"was killed by {names.get(-status, f'signal {-status}')}"
