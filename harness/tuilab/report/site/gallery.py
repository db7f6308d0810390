"""The labelled screens of a book, each in the stretches over which it stays the same."""

from collections.abc import Sequence
from dataclasses import dataclass

from tuilab.install.releases import release_order
from tuilab.report.dialogs import options_of
from tuilab.report.rewordings import rewordings
from tuilab.report.screens import SavedScreen, saved_screens, variant
from tuilab.report.site import addresses
from tuilab.report.stretches import Stretch, stretches
from tuilab.results.compare import same_screen
from tuilab.results.store import Entry
from tuilab.states.reading import Option

_BORDERS = " │┃"
_MARGIN = 4
"""Columns that a dialog may leave free at the right of a row."""


@dataclass
class NamedScreen:
    """One agent's screen of one name."""

    agent: str
    name: str
    stretches: list[Stretch[SavedScreen]]

    @property
    def page(self) -> str:
        return addresses.screen(self.agent, self.name)

    @property
    def newest(self) -> SavedScreen:
        return self.stretches[-1].newest


def named_screens(book: Sequence[Entry]) -> list[NamedScreen]:
    by_name: dict[tuple[str, str], dict[str, SavedScreen]] = {}
    for saved in sorted(saved_screens(book).values(), key=lambda one: release_order(one.label.release)):
        release = " ".join([saved.label.release, *variant(saved.saved_by.series)])
        by_name.setdefault((saved.label.agent, saved.screen.name), {})[release] = saved
    return [NamedScreen(*key, stretches(by_name[key], _alike)) for key in sorted(by_name)]


def _alike(one: SavedScreen, other: SavedScreen) -> bool:
    first, second = one.screen, other.screen
    if (first.state, first.kind, first.options) != (second.state, second.kind, second.options):
        return False
    if first.capture.ansi == second.capture.ansi:
        return True
    same_options = options_of(one.label.agent, first) == options_of(other.label.agent, second)
    return same_options and (
        same_screen(first.capture, second.capture) or not rewordings(first.capture, second.capture)
    )


def shown_options(saved: SavedScreen) -> list[Option]:
    """One that goes on beyond its label ends in an ellipsis."""
    capture = saved.screen.capture
    rows = [row.rstrip(_BORDERS) for row in capture.screen.rows]
    return [
        Option(one.label + "…" * _is_wrapped(one.label, rows, capture.size[0]), one.key, one.selected)
        for one in options_of(saved.label.agent, saved.screen)
    ]


def _is_wrapped(label: str, rows: Sequence[str], width: int) -> bool:
    for row, below in zip(rows, [*rows[1:], ""], strict=True):
        if row.endswith(f" {label}"):
            start = len(row) - len(label)
            rest = below[start:].split()
            if rest and not below[:start].strip(_BORDERS) and len(row) + 1 + len(rest[0]) > width - _MARGIN:
                return True
    return False
