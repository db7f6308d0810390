"""Readings for a person to look at."""

import time
from collections.abc import Iterable

from rich.table import Table
from rich.text import Text

from tuilab.terminal.wording import on_one_line
from tuilab.watching.pane_reading import PaneReading

_COLOURS = {"idle": "green", "busy": "yellow", "dialog": "bold red", "exited": "dim", "unknown": "magenta"}
_HEADINGS = ("Since", "Pane", "Place", "Agent", "State", "Details")


def as_table(readings: Iterable[PaneReading]) -> Table:
    table = Table(*_HEADINGS, box=None, pad_edge=False)
    for reading in readings:
        cells = [Text(cell, no_wrap=True, overflow="ellipsis") for cell in _cells(reading)]
        cells[_HEADINGS.index("State")].stylize(_COLOURS[reading.state])
        table.add_row(*cells)
    return table


def as_line(reading: PaneReading) -> str:
    return "  ".join(_cells(reading)).rstrip()


def _cells(reading: PaneReading) -> list[str]:
    state = reading.with_certainty
    details = reading.details or [option.label for option in reading.options]
    clock = time.strftime("%H:%M:%S", time.localtime(reading.time))
    return [
        *map(
            on_one_line, (clock, reading.pane, reading.target, reading.agent, state, "; ".join(details)[:60])
        )
    ]
