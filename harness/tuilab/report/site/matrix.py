"""The tables of facts by release, one for each agent."""

import operator
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from tuilab.install.releases import release_order
from tuilab.report.site.histories import History, Results
from tuilab.report.stretches import Stretch, stretches

Columns = Stretch[Stretch[Results] | None]
"""Neighbouring columns that one stretch of a fact covers, or that were not measured."""


@dataclass
class Matrix:
    agent: str
    title: str
    releases: list[str]
    """Oldest first."""
    rows: list[tuple[History, list[Columns]]]


def matrices(histories: Iterable[History]) -> Iterator[Matrix]:
    """An agent with facts of its own comes where the first of them does."""
    by_agent: dict[str, list[History]] = {}
    for history in sorted(histories, key=lambda one: not one.entry.text.agent):
        by_agent.setdefault(history.series.agent, []).append(history)
    for agent, own in by_agent.items():
        measured = {release for history in own for one in history.stretches for release in one.releases}
        releases = sorted(measured, key=lambda one: (release_order(one), one))
        yield Matrix(agent, own[0].agent_title, releases, [(one, _columns(one, releases)) for one in own])


def _columns(history: History, releases: Sequence[str]) -> list[Columns]:
    stretch_of = {release: stretch for stretch in history.stretches for release in stretch.releases}
    return stretches({release: stretch_of.get(release) for release in releases}, operator.is_)
