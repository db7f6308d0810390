"""Finds the option that is marked by its background alone, whatever the theme.

It looks up a few cells in the raw capture. `Screen.cells` would style them all, at ten times the cost.
"""

from collections.abc import Sequence
from functools import lru_cache

from tuilab.terminal.escapes import ESCAPE, ESCAPE_OR_TEXT
from tuilab.terminal.styles import changes_by

Position = tuple[int, int]
"""The index of a character in its row's text, and the row."""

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


def _background_set_by(escape: str) -> str | None:
    """Empty for the terminal's own background. Reverse video counts as a background."""
    changes = changes_by(escape)
    if changes.get("reverse"):
        return "reverse"
    if "bg" not in changes and "reverse" not in changes:
        return None
    return str(changes.get("bg", "")).removeprefix("default")


@lru_cache(maxsize=1024)
def _distance(one: str, other: str) -> int:
    first, second = _rgb(one), _rgb(other)
    if first and second:
        return sum(abs(a - b) for a, b in zip(first, second, strict=True))
    return _FARTHEST * (one != other)


def _rgb(colour: str) -> Sequence[int]:
    """Empty for a colour that is the terminal's to choose."""
    return bytes.fromhex(colour[1:]) if colour.startswith("#") else ()
