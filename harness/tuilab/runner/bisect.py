"""Finds the neighbouring releases across which a fact changes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from tuilab.agents.build import Build
from tuilab.errors import TuilabError, UsageError
from tuilab.install.releases import releases_between
from tuilab.results.compare import Difference, behaviour_differences, verdict
from tuilab.results.result import Result
from tuilab.runner.case import Measurement
from tuilab.runner.catalog import Catalog
from tuilab.runner.plan import Planner
from tuilab.runner.pool import Pool
from tuilab.runner.run import measure_all
from tuilab.terminal.kinds import DEFAULT_TERMINAL

Measure = Callable[[Sequence[str], Sequence[str]], dict[str, list[Result]]]
"""From releases and case ids to each release's results. With no ids, every case."""


@dataclass
class Boundary:
    old: Result
    new: Result
    skipped: dict[str, str]
    """The releases between the two, which could not be judged, each with the reason."""
    differences: list[Difference]
    changes_again: bool
    """`new` is not yet as the last release is."""

    @property
    def before(self) -> str:
        return self.old.release

    @property
    def after(self) -> str:
        return self.new.release


def bisect(
    fact: str,
    agent: str | None,
    ends: tuple[str, str],
    pool: Pool,
    trials: int,
    say: Callable[[str], None],
    terminal: str = DEFAULT_TERMINAL,
) -> Boundary:
    planner = Planner(catalog := Catalog())
    selection = catalog.select([fact])
    scenario = selection[0][0]
    if selection[-1][0] is not scenario:
        raise UsageError(f"{fact} is several facts; bisect follows one")
    if not (agent := agent or scenario.fact.agent):
        raise UsageError(f"fact {scenario.fact.number} runs on any agent; choose one with --agent")
    adapter = planner.adapter(agent)
    if scenario.fact.agent and planner.adapter(scenario.fact.agent) is not adapter:
        raise UsageError(f"fact {scenario.fact.number} is about {scenario.fact.agent}, not {adapter.name}")
    releases = releases_between(adapter, *ends)
    if len(releases) < 2:
        raise UsageError("--from and --to are the same release")

    def measure(some: Sequence[str], case_ids: Sequence[str]) -> dict[str, list[Result]]:
        cases = [case for _, case in selection if case.id in case_ids or not case_ids]
        measurements = [
            Measurement(scenario, case, Build(adapter, one), terminal=terminal)
            for one in some
            for case in cases
        ]
        results = list(map(catalog.settings.comparable, measure_all(measurements, pool, trials)))
        return {one: [result for result in results if result.release == one] for one in some}

    say(f"{len(releases)} releases of {adapter.name} from {releases[0]} to {releases[-1]}")
    return Bisection(releases, measure, say).run()


@dataclass
class Bisection:
    """Follows the first case that differs between the ends, to where it stops being as at the first."""

    releases: Sequence[str]
    measure: Measure
    say: Callable[[str], None]
    _results: dict[str, Result] = field(default_factory=dict)
    _skipped: dict[str, str] = field(default_factory=dict)

    def run(self) -> Boundary:
        first, last = self.releases[0], self.releases[-1]
        self._choose_change(first, last)
        while True:
            before, after = self._narrow()
            self.say(f"confirming {before} and {after}")
            again = self.measure([before, after], [self._case])
            unsteady = [one for one in (before, after) if not self._agrees(self._results[one], again[one][0])]
            if not unsteady:
                break
            for release in unsteady:
                if release in (first, last):
                    raise TuilabError(
                        f"{self._case} gives another result each time on {release}; try more --trials"
                    )
                self._skip(release, "flaky")
        old, new = self._results[before], self._results[after]
        between = self.releases[self.releases.index(before) + 1 : self.releases.index(after)]
        skipped = {release: self._skipped[release] for release in between}
        changes_again = bool(self._followed(new, self._results[last]))
        return Boundary(old, new, skipped, self._followed(old, new), changes_again)

    def _choose_change(self, first: str, last: str) -> None:
        ends = self.measure([first, last], [])
        pairs = list(zip(ends[first], ends[last], strict=True))
        usable = [(old, new) for old, new in pairs if not (_obstacle(old) or _obstacle(new))]
        changed = [(old, new, found) for old, new in usable if (found := behaviour_differences(old, new))]
        if not changed:
            for result in (result for pair in pairs for result in pair):
                if obstacle := _obstacle(result):
                    raise TuilabError(f"{result} cannot be an end of the search: {obstacle}")
            raise UsageError(
                f"fact {pairs[0][0].fact} comes out the same on {first} and {last}: nothing to bisect"
            )
        old, new, found = min(changed, key=lambda one: min(map(_priority, one[2])))
        change = min(found, key=_priority)
        self._case, self._change = old.case_id, change
        self._results = {first: old, last: new}
        self.say(f"following {self._case}, {change}")
        if others := [one[0].case_id for one in changed if one[0] is not old]:
            self.say(f"also different, and not followed: {', '.join(others)}")

    def _followed(self, old: Result, new: Result) -> list[Difference]:
        """Only the chosen change counts, so that another one on the way cannot mislead the search."""
        return [one for one in behaviour_differences(old, new) if one[:2] == self._change[:2]]

    def _agrees(self, one: Result, other: Result) -> bool:
        return not self._unjudgeable(other) and not self._followed(one, other)

    def _unjudgeable(self, result: Result) -> str:
        ends = [self._results[end] for end in (self.releases[0], self.releases[-1])]
        if result.outcome == "unsupported" and all(end.outcome != "unsupported" for end in ends):
            return f"unsupported: {result.reason}"
        if obstacle := _obstacle(result):
            return obstacle
        if verdict(result) not in map(verdict, ends):
            return f"it {verdict(result)}, so the change cannot be seen"
        return ""

    def _narrow(self) -> tuple[str, str]:
        start = self._results[self.releases[0]]
        while True:
            judged = [index for index, release in enumerate(self.releases) if release in self._results]
            high = next(
                index for index in judged if self._followed(start, self._results[self.releases[index]])
            )
            low = judged[judged.index(high) - 1]
            open_ones = [release for release in self.releases[low + 1 : high] if release not in self._skipped]
            if not open_ones:
                return self.releases[low], self.releases[high]
            release = open_ones[len(open_ones) // 2]
            result = self.measure([release], [self._case])[release][0]
            if reason := self._unjudgeable(result):
                self._skip(release, reason)
            else:
                self._results[release] = result
                self.say(
                    f"{release}: {'changed' if self._followed(start, result) else f'as {start.release}'}"
                )

    def _skip(self, release: str, reason: str) -> None:
        self._results.pop(release, None)
        self._skipped[release] = reason
        self.say(f"{release}: skipped ({reason})")


def _priority(difference: Difference) -> int:
    """A claim that breaks matters most, then an observation. Records move for many small reasons."""
    return {"outcome": 0, "observation": 1, "records": 3}.get(difference.aspect, 2)


def _obstacle(result: Result) -> str:
    if result.outcome == "flaky":
        return f"flaky: {result.reason}"
    return result.failure.first_line if result.outcome == "error" and result.failure else ""
