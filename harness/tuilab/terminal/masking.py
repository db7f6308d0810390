"""Overwrites text in a capture without moving anything or changing a colour."""

import re
from collections.abc import Iterable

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
    plain = ESCAPE.sub("", drawn)
    hidden: set[int] = set()
    for positions in readings(plain, columns):
        text = text_at(positions, plain)
        for pattern in patterns:
            for match in pattern.finditer(text):
                start, end = match.span(1 if pattern.groups else 0)
                hidden.update(positions[start:end])
    return _overwrite(drawn, hidden, fill) if hidden else drawn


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
