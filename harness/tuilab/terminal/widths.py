"""How many columns text takes."""

from wcwidth import wcwidth

from tuilab.terminal.screen import ESCAPE

JOINER = "\u200d"
TAB_WIDTH = 8


def clusters(text: str) -> list[tuple[str, int]]:
    """The text as tmux lays it out: the characters of each cell, and how many columns they take."""
    if text.isascii():
        return [(character, 1) for character in text]
    found: list[tuple[str, int]] = []
    for character in text:
        width = wcwidth(character)
        if found and (width == 0 or (found[-1][0].endswith(JOINER) and not character.isascii())):
            found[-1] = (found[-1][0] + character, found[-1][1])
        else:
            found.append((character, max(width, 1)))
    return found


def width_of(text: str) -> int:
    return len(text) if text.isascii() else sum(width for _, width in clusters(text))


def expand_tabs(drawn: str) -> str:
    """tmux 3.6 captures a tab where older versions give spaces."""
    rows = []
    for row in drawn.split("\n"):
        expanded, *pieces = row.split("\t")
        for piece in pieces:
            expanded += " " * (TAB_WIDTH - width_of(ESCAPE.sub("", expanded)) % TAB_WIDTH) + piece
        rows.append(expanded)
    return "\n".join(rows)
