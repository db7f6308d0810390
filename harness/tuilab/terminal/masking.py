"""Overwrites text in a capture without moving anything or changing a colour."""

import re
from collections.abc import Iterable, Mapping

from tuilab.errors import UsageError
from tuilab.terminal.escapes import ESCAPE, ESCAPE_OR_TEXT
from tuilab.terminal.widths import clusters, width_of
from tuilab.terminal.wraps import readings, text_at

OSC = re.compile(r"\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)?")
"""An "operating system command", such as the one that opens a link."""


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
    drawn = OSC.sub("", drawn)
    return overwrite(drawn, dict.fromkeys(covered(ESCAPE.sub("", drawn), patterns, columns), fill))


def covered(plain: str, patterns: list[re.Pattern[str]], columns: int | None) -> set[int]:
    """The positions of the characters that the patterns hide."""
    hidden: set[int] = set()
    for positions in readings(plain, columns) if patterns else ():
        text = text_at(positions, plain)
        for pattern in patterns:
            for match in pattern.finditer(text):
                start, end = match.span(1 if pattern.groups else 0)
                hidden.update(positions[start:end])
    return hidden


def overwrite(drawn: str, fills: Mapping[int, str]) -> str:
    """`fills` has a character for each position, counted without the escapes, that is to be hidden."""
    if not fills:
        return drawn
    pieces, position = [], 0
    for part in ESCAPE_OR_TEXT.finditer(drawn):
        if part[1]:
            pieces.append(part[1])
            continue
        for cluster, width in clusters(part[0]):
            fill = next(filter(None, map(fills.get, range(position, position + len(cluster)))), None)
            pieces.append(fill * width if fill and "\n" not in cluster else cluster)
            position += len(cluster)
    return "".join(pieces)
