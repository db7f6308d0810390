"""The cells and styles of a capture.

pyte interprets the attributes. Text does not go through it, because it drops what follows U+FE0F or a
zero-width joiner, and composes accents.
"""

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

import pyte

from tuilab.terminal.screen import ESCAPE_OR_TEXT
from tuilab.terminal.widths import clusters

SGR = re.compile(r"\x1b\[([0-9;:]*)m")
COLOUR_NAMES = {"brown": "yellow", "brightbrown": "brightyellow", "bfightmagenta": "brightmagenta"}
# Attributes that pyte does not keep, or not in this form, by the parameter that sets or clears them.
OWN_ATTRIBUTES: dict[str, dict[str, bool]] = {
    "2": {"faint": True},
    "22": {"faint": False, "bold": False},
    "8": {"hidden": True},
    "28": {"hidden": False},
    "53": {"overline": True},
    "5:3": {"overline": True},  # tmux's spelling of 53
    "55": {"overline": False},
    "4:0": {"underline": False},
    **{parameter: {"underline": True} for parameter in ("21", "4:1", "4:2", "4:3", "4:4", "4:5")},
}


class Style(NamedTuple):
    """A colour is "default", a name such as "red" or "brightblue", or "#rrggbb"."""

    fg: str = "default"
    bg: str = "default"
    bold: bool = False
    faint: bool = False
    italic: bool = False
    underline: bool = False
    reverse: bool = False
    strike: bool = False
    blink: bool = False
    hidden: bool = False
    overline: bool = False


class Cell(NamedTuple):
    text: str
    style: Style


PLAIN = Style()
Span = tuple[str, Style]


def spans_of(drawn: str) -> list[list[Span]]:
    rows, style = [], PLAIN
    # A style carries over from one row of a capture to the next.
    for row in drawn.split("\n"):
        spans: list[Span] = []
        for part in ESCAPE_OR_TEXT.finditer(row):
            if part[1]:
                style = _restyled(style, part[1])
            elif spans and spans[-1][1] == style:
                spans[-1] = (spans[-1][0] + part[0], style)
            else:
                spans.append((part[0], style))
        rows.append(spans)
    return rows


@functools.lru_cache(maxsize=4096)
def _restyled(style: Style, escape: str) -> Style:
    if sgr := SGR.fullmatch(escape):
        for attribute in _attributes(sgr[1]):
            style = style._replace(**_changes(attribute))  # type: ignore[arg-type]
    return style


def _attributes(parameters: str) -> Iterator[str]:
    """One attribute at a time, a colour together with its arguments."""
    remaining = iter(parameters.split(";"))
    for parameter in remaining:
        if parameter in ("38", "48", "58"):
            mode = next(remaining, "")
            yield ":".join([parameter, mode, *(next(remaining, "") for _ in range(3 if mode == "2" else 1))])
        else:
            yield parameter.lstrip("0") or "0"


@functools.lru_cache(maxsize=4096)
def _changes(attribute: str) -> dict[str, str | bool]:
    if attribute == "0":
        return PLAIN._asdict()
    if attribute in OWN_ATTRIBUTES:
        return dict(OWN_ATTRIBUTES[attribute])
    numbers = [int(number[:9] or 0) for number in attribute.split(":")]
    if len(numbers) > 1 and numbers[0] not in (38, 48):
        return {}
    if len(numbers) == 6:
        del numbers[2]  # the colour space, in 38:2::r:g:b
    # Starting from a pen with nothing set shows which attributes pyte touches.
    pen = pyte.Screen(1, 1)
    pen.cursor.attrs = pyte.screens.Char._make([None] * len(pyte.screens.Char._fields))
    pen.select_graphic_rendition(*numbers)
    renamed = {"italics": "italic", "underscore": "underline", "strikethrough": "strike"}
    return {
        renamed.get(name, name): _colour(value) if isinstance(value, str) else value
        for name, value in pen.cursor.attrs._asdict().items()
        if value is not None and name != "data"
    }


def _colour(name: str) -> str:
    return f"#{name}" if re.fullmatch("[0-9a-f]{6,}", name) else COLOUR_NAMES.get(name, name)


def cells_of(spans: list[Span], columns: int) -> tuple[Cell, ...]:
    cells = []
    for text, style in spans:
        for cluster, width in clusters(text):
            cells.append(Cell(cluster, style))
            if width == 2:
                cells.append(Cell("", style))
    return (*cells, *[Cell(" ", PLAIN)] * (columns - len(cells)))


def styles_between(
    spans: list[list[Span]], rows: list[str], ranges: list[tuple[int, int]]
) -> list[list[Style]]:
    """The styles of the characters in each range of the rows' joined text."""
    styles: list[Style | None] = []
    for row_spans, row in zip(spans, rows, strict=True):
        styles += [style for text, style in row_spans for _ in text][: len(row)]
        styles.append(None)
    return [[style for style in styles[start:end] if style] or [PLAIN] for start, end in ranges]
