"""Overwrites text in a capture without moving anything or changing a colour."""

import re
from collections.abc import Iterator

from tuilab.errors import UsageError
from tuilab.terminal.cells import clusters, width_of
from tuilab.terminal.screen import ESCAPE, ESCAPE_OR_TEXT

LINK = re.compile(r"\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)?")
# A program that wraps text itself stops short of the edge, and indents or frames the next row.
MARGIN = " │┃║▌▎"
WIDEST_MARGIN = 4


def mask(drawn: str, patterns: list[re.Pattern[str]], fill: str, columns: int | None) -> str:
    if len(fill) != 1 or not fill.isprintable() or width_of(fill) != 1:
        raise UsageError(f"the fill must be one character, one column wide, not {fill!r}")
    # A link's address is not shown, so no mask could be trusted to cover it.
    drawn = LINK.sub("", drawn)
    plain = ESCAPE.sub("", drawn)
    hidden: set[int] = set()
    for positions in _readings(plain, columns):
        text = "".join([plain[position] for position in positions])
        for pattern in patterns:
            for match in pattern.finditer(text):
                start, end = match.span(1 if pattern.groups else 0)
                hidden.update(positions[start:end])
    return _overwrite(drawn, hidden, fill) if hidden else drawn


def _readings(plain: str, columns: int | None) -> Iterator[list[int]]:
    """Orders in which to read the characters: row by row, and with wrapped rows joined."""
    rows = plain.split("\n")
    widths = [width_of(row.rstrip(" ")) for row in rows]
    edge = columns or max(widths)
    by_row: list[int] = []
    joined: list[int] = []
    start, continued = 0, False
    for row, width in zip(rows, widths, strict=True):
        newline = [start + len(row)] if start + len(row) < len(plain) else []
        by_row += [*range(start, start + len(row.rstrip(" "))), *newline]
        first = len(row) - len(row.lstrip(MARGIN)) if continued else 0
        content = row.rstrip(MARGIN)
        continued = bool(content) and min(width, width_of(content)) >= edge - WIDEST_MARGIN
        if continued:
            joined += range(start + first, start + len(content))
        else:
            joined += [*range(start + first, start + len(row.rstrip(" "))), *newline]
        start += len(row) + 1
    yield by_row
    if joined != by_row:
        yield joined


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
