"""Reads text that runs on from one row to the next.

The terminal knows where it wrapped a row itself. Where a program did the wrapping, that is a guess.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from tuilab.terminal.widths import width_of

# A program that wraps text itself stops short of the edge, and indents or frames the next row.
MARGIN = " │┃║▌▎"
WIDEST_MARGIN = 4
GAP = -1
"""In place of a position: the space that a wrap swallowed."""


def unwrapped(rows: Sequence[str], wraps: Collection[int], columns: int) -> str:
    """The rows, each of those in `wraps` with its trailing spaces and joined to the next."""
    pieces = []
    for number, row in enumerate(rows[:-1]):
        if number in wraps:
            spaces = columns - width_of(row)
            # A wide character that does not fit leaves the last column empty.
            pieces.append(row if spaces == 1 and width_of(rows[number + 1][:1]) == 2 else row + " " * spaces)
        else:
            pieces.append(row + "\n")
    return "".join([*pieces, rows[-1]])


def ranges_across(pattern: re.Pattern[str], joined: str, text: str) -> list[tuple[int, int]]:
    """Where in `text` those matches in `joined`, its unwrapped form, are that run over more than a row."""
    # The two differ only in spaces and newlines.
    marks = ([mark.start() for mark in re.finditer(r"[^ \n]", form)] for form in (joined, text))
    position = dict(zip(*marks, strict=True))
    ranges = []
    for match in pattern.finditer(joined):
        found = [position[index] for index in range(*match.span()) if index in position]
        if found and "\n" in text[found[0] : found[-1]]:
            ranges.append((found[0], found[-1] + 1))
    return ranges


def word_wrapped(rows: Sequence[str], columns: int) -> str:
    """The rows, each joined by a space to the next if that begins with a word for which it had no room."""
    pieces = [rows[0]]
    for above, row in pairwise(rows):
        content, rest = above.rstrip(MARGIN), row.lstrip(MARGIN)
        if content and rest and width_of(f"{content} {rest.partition(' ')[0]}") > columns - WIDEST_MARGIN:
            pieces[-1:] = [pieces[-1].rstrip(MARGIN), " ", rest]
        else:
            pieces += ["\n", row]
    return "".join(pieces)


def text_at(positions: list[int], plain: str) -> str:
    return "".join([" " if position == GAP else plain[position] for position in positions])


def may_run_on(row: str, columns: int) -> bool:
    content = row.rstrip(MARGIN)
    return bool(content) and width_of(content) >= columns - WIDEST_MARGIN


def readings(plain: str, columns: int | None) -> Iterator[list[int]]:
    """Orders in which to read the characters: row by row, and with wrapped rows joined."""
    rows = plain.split("\n")
    edge = columns or max(width_of(row.rstrip(" ")) for row in rows)
    by_row: list[int] = []
    joined: list[int] = []
    start, continued = 0, False
    for row in rows:
        newline = [start + len(row)] if start + len(row) < len(plain) else []
        by_row += [*range(start, start + len(row.rstrip(" "))), *newline]
        first = len(row) - len(row.lstrip(MARGIN)) if continued else 0
        content = row.rstrip(MARGIN)
        continued = may_run_on(row, edge)
        if continued:
            joined += [*range(start + first, start + len(content)), GAP]
        else:
            joined += [*range(start + first, start + len(row.rstrip(" "))), *newline]
        start += len(row) + 1
    yield by_row
    if GAP in joined:
        yield joined
        yield [position for position in joined if position != GAP]
