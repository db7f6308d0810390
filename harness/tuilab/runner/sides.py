"""The two sides of a diff, and how their results pair up."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tuilab.errors import UsageError
from tuilab.install.releases import one_release, release_order
from tuilab.results.compare import Difference, differences
from tuilab.results.result import Result
from tuilab.runner.catalog import Catalog
from tuilab.runner.plan import Planner
from tuilab.runner.run_folder import open_run


@dataclass
class Side:
    name: str
    results: list[Result]
    release: str = ""
    """As `--agent` takes it, for a side that is no run."""


@dataclass
class Pairing:
    pairs: list[tuple[Result, Result]]
    unpaired: list[Result]

    def differing(self) -> list[tuple[Result, list[Difference]]]:
        # A case that could not be run has not been shown to differ.
        measured = [(old, new) for old, new in self.pairs if "error" not in (old.outcome, new.outcome)]
        return [(new, found) for old, new in measured if (found := differences(old, new))]

    def errors(self) -> list[Result]:
        return [result for pair in self.pairs for result in pair if result.outcome == "error"]


def open_side(catalog: Catalog, argument: str) -> Side:
    """A run's folder, or the accepted results of `NAME@RELEASE`."""
    if Path(argument).is_dir() or "@" not in argument:
        return Side(
            argument, [result for entry in open_run(Path(argument)).entries() for result in entry.results]
        )
    name, _, release = argument.rpartition("@")
    adapter = Planner(catalog).adapter(name)
    release = one_release(adapter, release)
    accepted = {
        result.key: result
        for store in reversed(catalog.stores())
        for entry in store.entries(f"{adapter.name}-{release}-")
        for result in entry.results
        if (result.agent, result.release) == (adapter.name, release)
    }
    return Side(f"{adapter.name} {release}", list(accepted.values()), f"{name}@{release}")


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
