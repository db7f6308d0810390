"""Presses each key in each situation, and goes on into each dialog that it has not seen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from tuilab.agents.build import Build
from tuilab.explore.attempt import Attempt, Move, Route
from tuilab.results.result import Result
from tuilab.runner.case import Measurement
from tuilab.runner.run_folder import CELLS, RunFolder
from tuilab.runner.scenario import load_scenario
from tuilab.states.reading import Reading

DIALOG_KEYS = ("Escape", "C-c", "C-d", "Enter")


@dataclass
class Exploration:
    build: Build
    results: dict[Attempt, Result] = field(default_factory=dict)
    dialogs: dict[Route, Reading] = field(default_factory=dict)
    """Where each dialog was first met."""
    untried: int = 0
    """Attempts that the depth or the budget left out."""


@dataclass
class Explorer:
    build: Build
    agent: str
    """As `--agent` takes it."""
    folder: RunFolder
    measure: Callable[[Sequence[Measurement]], list[Result]]
    depth: int
    budget: int
    terminal: str

    def explore(self, situations: Sequence[str], keys: Sequence[str]) -> Exploration:
        self.folder.clear(cells=True)
        found = Exploration(self.build)
        attempts = [Attempt(Route(situation), Move(key)) for situation in situations for key in keys]
        for level in range(self.depth + 1):
            room = max(self.budget - len(found.results), 0)
            attempts, found.untried = attempts[:room], found.untried + len(attempts[room:])
            results = dict(
                zip(attempts, self.measure([self._measurement(attempt) for attempt in attempts]), strict=True)
            )
            found.results |= results
            new = [
                one
                for attempt, result in results.items()
                for one in self._attempts_beyond(attempt, result, found)
            ]
            attempts = [attempt for attempt in dict.fromkeys(new) if attempt not in found.results]
            if level == self.depth:
                found.untried += len(attempts)
        return found

    def _measurement(self, attempt: Attempt) -> Measurement:
        path = self.folder.root / CELLS / f"{attempt.slug}.py"
        self.folder.write({path: attempt.scenario(self.agent).encode()})
        name = f"{CELLS}/{path.name}"
        scenario = load_scenario(path.resolve(), name)
        assert scenario is not None
        return Measurement(scenario, scenario.fact.cases[0], self.build, terminal=self.terminal)

    def _attempts_beyond(self, attempt: Attempt, result: Result, found: Exploration) -> list[Attempt]:
        if not (result.claims_hold and (capture := result.steps[-1].capture)):
            return []
        step = result.steps[-1]
        dialog = self.build.adapter.rules.read(capture.screen)
        if step.state != "dialog":
            return []
        # The approval situation is a dialog from the start, and no key is needed to get there.
        is_start = attempt.route == Route("approval") and step.kind == "command"
        route = (
            attempt.route
            if is_start
            else Route(attempt.route.situation, (*attempt.route.path, (attempt.move, step.kind)))
        )
        # The same dialog over another situation is explored too: its answers may do something else there.
        if any(
            where.situation == route.situation and _same(seen, dialog)
            for where, seen in found.dialogs.items()
        ):
            return []
        found.dialogs[route] = dialog
        options = [Move(option.key) if option.key else Move(option.label, True) for option in dialog.options]
        return [Attempt(route, move) for move in (*options, *map(Move, DIALOG_KEYS))]


def _same(one: Reading, other: Reading) -> bool:
    return (one.kind, [o.label for o in one.options]) == (other.kind, [o.label for o in other.options])
