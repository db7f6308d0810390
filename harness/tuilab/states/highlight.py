"""Finds the option that is marked by its background alone, whatever the theme.

It looks up a few cells in the raw capture. `Screen.cells` would style them all, at ten times the cost.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

from tuilab.terminal.screen import ESCAPE, ESCAPE_OR_TEXT

Position = tuple[int, int]
"""The index of a character in its row's text, and the row."""

_ATTRIBUTE = re.compile(r"[345]8[;:](?:5[;:]\d+|2(?:[;:]+\d+){3})|[\d:]+")
_NAMED_BACKGROUND = re.compile(r"4[0-7]|10[0-7]")
_FARTHEST = 3 * 255


def highlighted(ansi: str, options: Sequence[Position], ground: Position) -> int | None:
    """The index of the one option whose background is least like the others, or that at `ground`."""
    rows = ansi.split("\n")
    if "\x1b" not in ansi or any(row >= len(rows) for _, row in (*options, ground)):
        return None
    base = _background(rows, ground)
    backgrounds = [_background(rows, place) for place in options]
    # Most options are not selected, so a background that several share is the surer ground.
    base = next((one for one in backgrounds if backgrounds.count(one) > 1), base)
    distances = [_distance(background, base) for background in backgrounds]
    farthest = max(distances, default=0)
    return distances.index(farthest) if farthest and distances.count(farthest) == 1 else None


def _background(rows: Sequence[str], place: Position) -> str:
    remaining, row = place
    escapes = []
    for part in ESCAPE_OR_TEXT.finditer(rows[row]):
        if part[1]:
            escapes.append(part[1])
        elif (remaining := remaining - len(part[0])) < 0:
            break
    # A style carries over from one row of a capture to the next.
    while True:
        for escape in reversed(escapes):
            if (colour := _background_set_by(escape)) is not None:
                return colour
        if (row := row - 1) < 0:
            return ""
        escapes = ESCAPE.findall(rows[row])


@lru_cache(maxsize=1024)
def _background_set_by(escape: str) -> str | None:
    """Empty for the terminal's own background. Reverse video counts as a background."""
    if escape.startswith("\x1b[") and escape.endswith("m"):
        for attribute in reversed(_ATTRIBUTE.findall(escape) or ["0"]):
            if attribute in ("0", "00", "27", "49"):
                return ""
            if attribute == "7" or attribute.startswith("48") or _NAMED_BACKGROUND.fullmatch(attribute):
                return str(attribute)
    return None


@lru_cache(maxsize=1024)
def _distance(one: str, other: str) -> int:
    first, second = _rgb(one), _rgb(other)
    if first and second:
        return sum(abs(a - b) for a, b in zip(first, second, strict=True))
    return _FARTHEST * (one != other)


def _rgb(colour: str) -> Sequence[int]:
    """Empty for a colour that is the terminal's to choose."""
    numbers = [int(number[:3]) for number in re.findall(r"\d+", colour)]
    if len(numbers) >= 5:
        return numbers[-3:]
    if len(numbers) != 3 or (index := numbers[2]) < 16:
        return ()
    if index >= 232:
        return [8 + 10 * (index - 232)] * 3
    steps = ((index - 16) // 36, (index - 16) // 6 % 6, (index - 16) % 6)
    return [step and 55 + 40 * step for step in steps]
