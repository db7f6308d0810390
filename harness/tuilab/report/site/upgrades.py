"""What changes from one release of an agent to the next, and between any two."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import NamedTuple

from tuilab.install.releases import release_order
from tuilab.report.changes import HEADINGS, Change, changes, single_changes
from tuilab.report.site.histories import History, Results
from tuilab.report.stretches import Pair, Stretch, measured, pairs, stretches
from tuilab.results.result import Series


class Upgrade(NamedTuple):
    release: str
    since: list[str]
    """For each fact, the last release before that it was measured on."""
    changes: list[Change]


class Sighting(NamedTuple):
    """A change, and the releases between which one fact shows it."""

    change: Change
    older: list[str]
    newer: list[str]


@dataclass
class Upgrades:
    """Those of one series."""

    series: Series
    agent_title: str
    facts: list[list[Stretch[Results]]]
    """For each fact, the stretches in which not even a word changes."""

    @property
    def releases(self) -> list[str]:
        return sorted(
            {one for fact in self.facts for some in fact for one in some.releases}, key=release_order
        )

    @property
    def measured_on(self) -> list[list[str]]:
        """For each fact, its releases."""
        return [[release for stretch in fact for release in stretch.releases] for fact in self.facts]

    def one_by_one(self) -> list[Upgrade]:
        """Newest first."""
        by_release: dict[str, list[Pair]] = {}
        for older, newer in (both for fact in self.facts for both in pairwise(fact)):
            by_release.setdefault(newer.releases[0], []).extend(pairs(older.newest, newer.oldest))
        upgrades = (
            Upgrade(release, sorted({old.release for old, _ in both}, key=release_order), changes(both))
            for release, both in by_release.items()
        )
        return sorted((one for one in upgrades if one.changes), key=lambda one: release_order(one.release))[
            ::-1
        ]

    def between_any_two(self) -> dict[str, list[list[Sighting]]]:
        """By heading, and then by change. Each two are compared directly, so what was undone is not there."""
        found: dict[str, dict[str, list[Sighting]]] = {heading: {} for heading in HEADINGS.values()}
        for older, newer in (both for fact in self.facts for both in combinations(fact, 2)):
            for change in single_changes(pairs(older.newest, newer.oldest)):
                sightings = found[HEADINGS[change.topic]].setdefault(change.key, [])
                sightings.append(Sighting(change, older.releases, newer.releases))
        return {heading: list(by_key.values()) for heading, by_key in found.items() if by_key}


def upgrades(histories: Iterable[History]) -> Iterator[Upgrades]:
    """Of each series that has more than one release."""
    by_series: dict[Series, Upgrades] = {}
    for history in histories:
        by_release = {
            release: some
            for stretch in history.stretches
            for release, results in stretch.by_release.items()
            if (some := measured(results))
        }
        own = by_series.setdefault(history.series, Upgrades(history.series, history.agent_title, []))
        own.facts.append(stretches(by_release, _read_alike))
    return (by_series[series] for series in sorted(by_series) if len(by_series[series].releases) > 1)


def _read_alike(older: Results, newer: Results) -> bool:
    both = pairs(older, newer)
    return len(older) == len(newer) == len(both) and not single_changes(both)
