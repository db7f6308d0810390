"""Overwrites text in a capture without moving anything or changing a colour."""

import re
from collections.abc import Iterable, Iterator

from tuilab.errors import UsageError
from tuilab.terminal.screen import ESCAPE, ESCAPE_OR_TEXT
from tuilab.terminal.widths import clusters, width_of

LINK = re.compile(r"\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)?")
# A program that wraps text itself stops short of the edge, and indents or frames the next row.
MARGIN = " │┃║▌▎"
WIDEST_MARGIN = 4
GAP = -1
"""In place of a position: the space that a wrap swallowed."""


def checked_patterns(patterns: Iterable[str | re.Pattern[str]]) -> list[re.Pattern[str]]:
    if isinstance(patterns, str | re.Pattern):
        raise UsageError(f"the masks must be a list of patterns, not the one pattern {patterns!r}")
    try:
        return [re.compile(pattern) for pattern in patterns]
    except re.error as error:
        raise UsageError(f"the mask {error.pattern!r} is not a regular expression: {error}") from None


def mask(drawn: str, patterns: list[re.Pattern[str]], fill: str, columns: int | None) -> str:
    if len(fill) != 1 or not fill.isprintable() or width_of(fill) != 1:
        raise UsageError(f"the fill must be one character, one column wide, not {fill!r}")
    # A link's address is not shown, so no mask could be trusted to cover it.
    drawn = LINK.sub("", drawn)
    plain = ESCAPE.sub("", drawn)
    hidden: set[int] = set()
    for positions in _readings(plain, columns):
        text = "".join([" " if position == GAP else plain[position] for position in positions])
        for pattern in patterns:
            for match in pattern.finditer(text):
                start, end = match.span(1 if pattern.groups else 0)
                hidden.update(positions[start:end])
    return _overwrite(drawn, hidden, fill) if hidden else drawn


def _readings(plain: str, columns: int | None) -> Iterator[list[int]]:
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
        continued = bool(content) and width_of(content) >= edge - WIDEST_MARGIN
        if continued:
            joined += [*range(start + first, start + len(content)), GAP]
        else:
            joined += [*range(start + first, start + len(row.rstrip(" "))), *newline]
        start += len(row) + 1
    yield by_row
    if GAP in joined:
        yield joined
        yield [position for position in joined if position != GAP]


def _overwrite(drawn: str, hidden: set[int], fill: str) -> str:
    pieces, position = [], 0
    for part in ESCAPE_OR_TEXT.finditer(drawn):
        if part[1]:
            pieces.append(part[1])
            continue
        for cluster, width in clusters(part[0]):
            covered = "\n" not in cluster and not hidden.isdisjoint(range(position, position + len(cluster)))
            pieces.append(fill * width if covered else cluster)
            position += len(cluster)
    return "".join(pieces)
