"""Gathers the two sides of a diff, measures what they lack, and pairs their results."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from tuilab.agents.registry import split_agent
from tuilab.errors import UsageError
from tuilab.install.releases import one_release, release_order
from tuilab.results.result import Key, Result
from tuilab.runner.case import Measurement
from tuilab.runner.catalog import Catalog
from tuilab.runner.plan import Planner
from tuilab.runner.pool import Pool
from tuilab.runner.run import run_into
from tuilab.runner.run_folder import open_run, plan_digest, run_folder
from tuilab.terminal.kinds import DEFAULT_TERMINAL


@dataclass
class Side:
    name: str
    results: list[Result]
    release: str = ""
    """As `--agent` takes it, for a side that is no run."""
    codes: dict[tuple[str, str], str] = field(default_factory=dict)
    """By fact and case, the fingerprint that the scenario has now."""
    missing: list[Measurement] = field(default_factory=list)

    def drop_outdated(self, other: Side) -> None:
        """An edit of the scenario is no change of the agent. Two results that are equally old will do."""
        theirs = {(result.fact, result.case_id, result.code) for result in other.results}
        self.results = [
            result
            for result in self.results
            if self.codes.get((result.fact, result.case), result.code) == result.code
            or (result.fact, result.case_id, result.code) in theirs
        ]

    def measure_missing(self, catalog: Catalog, pool: Pool, report: Callable[[Result, bool], None]) -> None:
        with run_folder(catalog.root, None, plan_digest(self.missing, 1)) as store:
            self.results += store.in_full(run_into(store, catalog, self.missing, pool, 1, report))


@dataclass
class Pairing:
    pairs: list[tuple[Result, Result]]
    unpaired: list[Result]

    def comparable(self) -> list[tuple[Result, Result]]:
        # A case that could not be run has not been shown to differ.
        return [(old, new) for old, new in self.pairs if "error" not in (old.outcome, new.outcome)]

    def errors(self) -> list[Result]:
        return [result for pair in self.pairs for result in pair if result.outcome == "error"]


def open_sides(
    catalog: Catalog, a: str, b: str, facts: Sequence[str], terminal: str = DEFAULT_TERMINAL
) -> tuple[Side, Side]:
    """A release lacks the named cases that it has no result for, or with no results, the other side's."""
    sides = _open_side(catalog, a, terminal), _open_side(catalog, b, terminal)
    for side, other in (sides, sides[::-1]):
        side.drop_outdated(other)
        side.results = list(map(catalog.settings.comparable, side.results))
    if facts:
        wanted = {(scenario.fact.number, case.id) for scenario, case in catalog.select(facts)}
        for side in sides:
            side.results = [result for result in side.results if (result.fact, result.case_id) in wanted]
    for side, other in (sides, sides[::-1]):
        if side.release and (facts or not side.results):
            accepted = {(result.fact, result.case_id) for result in side.results}
            selection = catalog.select(facts or sorted({result.fact for result in other.results}))
            lacking = [(one, case) for one, case in selection if (one.fact.number, case.id) not in accepted]
            side.missing = Planner(catalog, [side.release], terminals=[terminal]).plan(lacking)
    return sides


def _open_side(catalog: Catalog, argument: str, terminal: str) -> Side:
    """A run's folder, or the accepted results of `NAME@RELEASE` in that terminal."""
    name, at, release = split_agent(argument)
    if Path(argument).is_dir() or not at:
        return Side(
            argument, [result for entry in open_run(Path(argument)).entries() for result in entry.results]
        )
    adapter = Planner(catalog).adapter(name)
    release = one_release(adapter, release)
    side = Side(f"{adapter.name} {release}", [], f"{name}@{release}")
    accepted: dict[Key, Result] = {}
    for store in reversed(catalog.stores()):
        for entry in (entry for entry in store.entries(f"{adapter.name}-{release}-") if entry.results):
            text = catalog.current(entry.text) or entry.text
            side.codes |= {(text.number, case.name): case.code for case in text.cases if case.code}
            for result in entry.results:
                if (result.agent, result.release, result.terminal) == (adapter.name, release, terminal):
                    accepted[result.key] = replace(result, code=text.code_of(result))
    side.results = list(accepted.values())
    return side


def pair_up(one: Side, other: Side) -> Pairing:
    """Each result meets the closest one of the same case: its own key if the other side has that."""
    candidates: dict[tuple[str, str], list[Result]] = {}
    for result in one.results:
        candidates.setdefault((result.fact, result.case_id), []).append(result)
    agents_differ = not {result.agent for result in one.results} & {result.agent for result in other.results}
    pairs = []
    for result in other.results:
        alike = [
            old
            for old in candidates.get((result.fact, result.case_id), [])
            if agents_differ or old.agent == result.agent
        ]
        if alike:
            pairs.append((_closest(alike, result), result))
    if not pairs:
        raise UsageError(f"{one.name} and {other.name} have no case in common")
    paired = {id(result) for pair in pairs for result in pair}
    return Pairing(pairs, [result for result in (*one.results, *other.results) if id(result) not in paired])


def _closest(alike: Sequence[Result], result: Result) -> Result:
    return max(
        alike,
        key=lambda old: (old.key == result.key, old.series == result.series, release_order(old.release)),
    )
