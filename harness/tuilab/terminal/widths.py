"""How many columns text takes."""

from bisect import bisect_right
from collections.abc import Sequence

from wcwidth import wcwidth

from tuilab.terminal.escapes import ESCAPE

JOINER = "\u200d"
TAB_WIDTH = 8


def is_narrow(text: str) -> bool:
    """Whether each character has one column to itself, as letters, box drawing and braille have."""
    return text.isascii() or {*map(wcwidth, set(text))} == {1}


def clusters(text: str) -> list[tuple[str, int]]:
    """The text as tmux lays it out: the characters of each cell, and how many columns they take."""
    if is_narrow(text):
        return [(character, 1) for character in text]
    found: list[tuple[str, int]] = []
    for character in text:
        if found and joins(found[-1][0], character):
            found[-1] = (found[-1][0] + character, found[-1][1])
        else:
            found.append((character, max(wcwidth(character), 1)))
    return found


def joins(cluster: str, character: str) -> bool:
    """Whether the character goes into the cell of the text before it."""
    return not character.isascii() and (wcwidth(character) == 0 or cluster.endswith(JOINER))


def width_of(text: str) -> int:
    return len(text) if is_narrow(text) else sum(width for _, width in clusters(text))


def expand_tabs(drawn: str, columns: int | None, stops: Sequence[int] | None = None) -> str:
    """tmux 3.6 captures a tab where older versions give spaces. No tab goes past the last column."""

    def next_stop(column: int) -> int:
        stop = column + TAB_WIDTH - column % TAB_WIDTH
        if columns is None:
            return stop
        if stops is not None:
            index = bisect_right(stops, column)
            stop = stops[index] if index < len(stops) else columns
        return max(min(stop, columns - 1), column + 1)

    rows = []
    for row in drawn.split("\n"):
        *pieces, last = row.split("\t")
        column, expanded = 0, []
        for piece in pieces:
            end = column + width_of(ESCAPE.sub("", piece))
            column = next_stop(end)
            expanded += [piece, " " * (column - end)]
        rows.append("".join([*expanded, last]))
    return "\n".join(rows)
