"""Looks up the style of a few characters in a raw capture.

`Screen.cells` would style them all, at ten times the cost.
"""

from collections.abc import Sequence

from tuilab.terminal.escapes import ESCAPE, ESCAPE_OR_TEXT
from tuilab.terminal.styles import changes_by

Position = tuple[int, int]
"""The index of a character in its row's text, and the row."""

_GREY_SPREAD = 40
_DARKEST_GREY, _LIGHTEST_GREY = 0x50, 0xC8


def attribute_at(rows: Sequence[str], place: Position, name: str) -> str | bool:
    """One attribute of `Style`. False where nothing has set it."""
    remaining, row = place
    if row >= len(rows):
        return False
    escapes = []
    for part in ESCAPE_OR_TEXT.finditer(rows[row]):
        if part[1]:
            escapes.append(part[1])
        elif (remaining := remaining - len(part[0])) < 0:
            break
    # A style carries over from one row of a capture to the next.
    while True:
        for escape in reversed(escapes):
            if name in (changes := changes_by(escape)):
                return changes[name]
        if (row := row - 1) < 0:
            return False
        escapes = ESCAPE.findall(rows[row])


def is_faint(rows: Sequence[str], place: Position) -> bool:
    """Faint or grey, as agents draw their own hints."""
    if attribute_at(rows, place, "faint"):
        return True
    colour = str(attribute_at(rows, place, "fg"))
    if levels := rgb(colour):
        return max(levels) - min(levels) <= _GREY_SPREAD and _DARKEST_GREY <= max(levels) <= _LIGHTEST_GREY
    return colour in ("white", "brightblack")


def is_coloured(rows: Sequence[str], place: Position) -> bool:
    """In a hue, and so neither black, white nor grey."""
    colour = str(attribute_at(rows, place, "fg") or "default")
    if levels := rgb(colour):
        return max(levels) - min(levels) > _GREY_SPREAD
    return not colour.endswith(("default", "white", "black"))


def is_plain(rows: Sequence[str], place: Position) -> bool:
    return attribute_at(rows, place, "fg") in (False, "default") and not attribute_at(rows, place, "faint")


def rgb(colour: str) -> Sequence[int]:
    """Empty for a colour that is the terminal's to choose."""
    return bytes.fromhex(colour[1:]) if colour.startswith("#") else ()
