"""Reads the bytes of a person's keyboard and mouse as the verbs of `Terminal`."""

import codecs
import re
from collections.abc import Iterator
from typing import NamedTuple

from tuilab.terminal.keys import CHARACTERS, SEQUENCES, as_negotiated, parse
from tuilab.terminal.modes import Modes

_PASTE_BEGINS, _PASTE_ENDS = "\x1b[200~", "\x1b[201~"
_STROKE = re.compile(
    r"(?P<text>[^\x00-\x1f\x7f]+)|\x1b\[<(?P<mouse>\d+;\d+;\d+)M|(?P<unfinished>\x1b\[[0-?]*\Z)"
    r"|\x1b\[[0-?]*[ -/]*[@-~]|\x1bO[A-Z]|\x1b[^\x1b]|.",
    re.DOTALL,
)
_CSI_U = re.compile(r"\x1b\[(?:27;(\d+);(\d+)~|(\d+);(\d+)u)")
_WHEEL = {64: -1, 65: 1}


class Stroke(NamedTuple):
    verb: str
    """`press`, `type`, `paste`, `click` or `scroll`."""
    text: str = ""
    """The key's name, the text, or the notches."""
    place: tuple[int, int] = (0, 0)


def _names_by_bytes() -> dict[str, str]:
    modified = [prefix + name for prefix in ("", "S-", "C-", "M-", "C-S-") for name in SEQUENCES]
    controls = [f"C-{character}" for character in "abcdefghijklmnopqrstuvwxyz\\]^_"]
    # Of the names for the same bytes, the first wins: Tab, and not C-i.
    names = [*CHARACTERS, "BTab", *modified, *controls, "C-Space"]
    known = {
        as_negotiated(parse(name), modes): name
        for modes in (Modes(), Modes(application_cursor=True))
        for name in reversed(names)
    }
    # As tmux, screen and the Linux console send them.
    return known | {"\x1b[1~": "Home", "\x1b[4~": "End"}


_NAMES = _names_by_bytes()


class StrokeReader:
    def __init__(self) -> None:
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._pending = ""

    def read(self, data: bytes) -> Iterator[Stroke]:
        """A sequence that is no key, such as a terminal's answer to a query, gives nothing."""
        self._pending += self._decoder.decode(data)
        while found := _STROKE.match(self._pending):
            if found["unfinished"]:
                return
            if found[0] == _PASTE_BEGINS:
                pasted, ended, rest = self._pending[found.end() :].partition(_PASTE_ENDS)
                if not ended:
                    return
                self._pending = rest
                yield Stroke("paste", re.sub(r"\r\n?", "\n", pasted))
                continue
            self._pending = self._pending[found.end() :]
            if found["text"]:
                yield Stroke("type", found[0])
            elif found["mouse"]:
                button, column, row = map(int, found["mouse"].split(";"))
                if button == 0 or button in _WHEEL:
                    notches = str(_WHEEL.get(button, ""))
                    yield Stroke("scroll" if button else "click", notches, (column - 1, row - 1))
            elif name := _name(found[0]):
                yield Stroke("press", name)


def _name(sequence: str) -> str:
    if sequence in _NAMES:
        return _NAMES[sequence]
    if len(sequence) == 2:
        return f"M-{_NAMES.get(sequence[1], sequence[1])}"
    if found := _CSI_U.fullmatch(sequence):
        modifiers, code = int(found[1] or found[4]) - 1, int(found[2] or found[3])
        prefix = "".join(f"{letter}-" for letter, bit in (("C", 4), ("M", 2), ("S", 1)) if modifiers & bit)
        return prefix + _NAMES.get(chr(code), chr(code)) if code < 127 else ""
    return ""
