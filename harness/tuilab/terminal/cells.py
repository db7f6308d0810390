"""The cells of a capture, and its runs of text in one style."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tuilab.terminal.escapes import ESCAPE_OR_TEXT
from tuilab.terminal.styles import PLAIN, Style, restyled
from tuilab.terminal.widths import clusters

__all__ = ["PLAIN", "Cell", "Span", "Style", "cells_of", "spans_of", "styles_between"]

LINK = re.compile(r"\x1b\]8;[^;]*;([^\x07\x1b]*)")


class Cell(NamedTuple):
    text: str
    style: Style
    link: str = ""


Span = tuple[str, Style]


def _runs(drawn: str) -> Iterator[list[tuple[str, Style, str]]]:
    """For each row, its pieces of text with their style and link, which carry over from row to row."""
    style, link = PLAIN, ""
    for row in drawn.split("\n"):
        runs = []
        for part in ESCAPE_OR_TEXT.finditer(row):
            if not part[1]:
                runs.append((part[0], style, link))
            elif address := LINK.match(part[1]):
                link = address[1]
            else:
                style = restyled(style, part[1])
        yield runs


def spans_of(drawn: str) -> list[list[Span]]:
    rows = []
    for runs in _runs(drawn):
        spans: list[Span] = []
        for text, style, _ in runs:
            if spans and spans[-1][1] == style:
                spans[-1] = (spans[-1][0] + text, style)
            else:
                spans.append((text, style))
        rows.append(spans)
    return rows


def cells_of(drawn: str, columns: int) -> Iterator[tuple[Cell, ...]]:
    for runs in _runs(drawn):
        cells = []
        for text, style, link in runs:
            for cluster, width in clusters(text):
                cells.append(Cell(cluster, style, link))
                if width == 2:
                    cells.append(Cell("", style, link))
        yield (*cells, *[Cell(" ", PLAIN)] * (columns - len(cells)))


def styles_between(
    spans: list[list[Span]], rows: list[str], ranges: list[tuple[int, int]]
) -> list[list[Style]]:
    """The styles of the characters in each range of the rows' joined text."""
    styles: list[Style | None] = []
    for row_spans, row in zip(spans, rows, strict=True):
        styles += [style for text, style in row_spans for _ in text][: len(row)]
        styles.append(None)
    return [[style for style in styles[start:end] if style] or [PLAIN] for start, end in ranges]
