"""The tables of facts by release, one for each agent."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from tuilab.install.releases import release_order
from tuilab.report.site.timelines import Stretch, Timeline


@dataclass
class Bar:
    """Neighbouring columns that one stretch covers, or that were not measured."""

    stretch: Stretch | None
    releases: list[str]

    @property
    def changed(self) -> bool:
        span = self.stretch.span if self.stretch else None
        return bool(span and span.changes and span.releases[0] in self.releases)


@dataclass
class Matrix:
    agent: str
    title: str
    releases: list[str]
    """Newest first, which is where a narrow window begins."""
    rows: list[tuple[Timeline, list[Bar]]]


def matrices(timelines: Iterable[Timeline]) -> Iterator[Matrix]:
    """An agent with facts of its own comes where the first of them does."""
    by_agent: dict[str, list[Timeline]] = {}
    for timeline in sorted(timelines, key=lambda one: not one[0].entry.text.agent):
        by_agent.setdefault(timeline[0].series.agent, []).append(timeline)
    for agent, own in by_agent.items():
        measured = {release for timeline in own for one in timeline for release in one.span.releases}
        releases = sorted(measured, key=lambda one: (release_order(one), one), reverse=True)
        yield Matrix(agent, own[0][-1].agent_title, releases, [(one, _bars(one, releases)) for one in own])


def _bars(timeline: Timeline, releases: Sequence[str]) -> list[Bar]:
    stretch_of = {release: stretch for stretch in timeline for release in stretch.span.releases}
    return [Bar(stretch, list(covered)) for stretch, covered in groupby(releases, stretch_of.get)]
