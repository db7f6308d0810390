"""Looks up the style of a few characters in a raw capture.

`Screen.cells` would style them all, at ten times the cost.
"""

from collections.abc import Sequence
from functools import lru_cache

from tuilab.terminal.escapes import ESCAPE, ESCAPE_OR_TEXT
from tuilab.terminal.styles import Changes, changes_by

Position = tuple[int, int]
"""The index of a character in its row's text, and the row."""

_GREY_SPREAD, _VIVID_SPREAD = 40, 170
_DARKEST_GREY, _LIGHTEST_GREY, _LIGHTEST_DARK = 0x50, 0xC8, 0x87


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
    for escape in reversed(escapes):
        if name in (changes := changes_by(escape)):
            return changes[name]
    # A style carries over from one row of a capture to the next.
    for above in range(row - 1, -1, -1):
        if name in (changes := _changes_in(rows[above])):
            return changes[name]
    return False


@lru_cache(maxsize=256)
def _changes_in(row: str) -> Changes:
    """Each look at an attribute that nothing sets passes the same rows."""
    changes: dict[str, str | bool] = {}
    for escape in ESCAPE.findall(row):
        changes |= changes_by(escape)
    return changes


def is_faint(rows: Sequence[str], place: Position) -> bool:
    """Faint or grey, as agents draw their own hints."""
    colour = str(attribute_at(rows, place, "fg"))
    if levels := rgb(colour):
        is_grey = max(levels) - min(levels) <= _GREY_SPREAD and _DARKEST_GREY <= max(levels) <= _LIGHTEST_GREY
    else:
        is_grey = colour in ("white", "brightblack")
    return is_grey or bool(attribute_at(rows, place, "faint"))


def is_dim(rows: Sequence[str], place: Position) -> bool:
    """Faint and upright. A comment in a block of code is only grey, and a model's reasoning is italic."""
    return bool(attribute_at(rows, place, "faint")) and not attribute_at(rows, place, "italic")


def is_bold(rows: Sequence[str], place: Position) -> bool:
    return bool(attribute_at(rows, place, "bold"))


def is_coloured(rows: Sequence[str], place: Position) -> bool:
    """In a hue, and so neither black, white nor grey."""
    colour = str(attribute_at(rows, place, "fg") or "default")
    if levels := rgb(colour):
        return max(levels) - min(levels) > _GREY_SPREAD
    return not colour.endswith(("default", "white", "black"))


def is_vivid(rows: Sequence[str], place: Position) -> bool:
    levels = rgb(str(attribute_at(rows, place, "fg")))
    return bool(levels) and max(levels) - min(levels) > _VIVID_SPREAD


def is_dark(rows: Sequence[str], place: Position) -> bool:
    levels = rgb(str(attribute_at(rows, place, "fg")))
    return bool(levels) and max(levels) <= _LIGHTEST_DARK


def is_raised(rows: Sequence[str], place: Position) -> bool:
    """On another background than the start of its row."""
    return background_at(rows, place) != background_at(rows, (0, place[1]))


def background_at(rows: Sequence[str], place: Position) -> str:
    """Empty for the terminal's own."""
    return str(attribute_at(rows, place, "bg") or "").removeprefix("default")


def is_plain(rows: Sequence[str], place: Position) -> bool:
    return attribute_at(rows, place, "fg") in (False, "default") and not attribute_at(rows, place, "faint")


def rgb(colour: str) -> Sequence[int]:
    """Empty for a colour that is the terminal's to choose."""
    return bytes.fromhex(colour[1:]) if colour.startswith("#") else ()
