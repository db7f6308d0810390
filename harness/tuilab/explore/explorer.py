"""Presses each key in each situation, and goes on into each dialog that it has not seen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from tuilab.agents.build import Build
from tuilab.explore.cell import Cell, Move, Place
from tuilab.results.result import Result
from tuilab.runner.case import Measurement
from tuilab.runner.run_folder import CELLS, RunFolder
from tuilab.runner.scenario import load_scenario
from tuilab.states.reading import Reading

DIALOG_KEYS = ("Escape", "C-c", "C-d", "Enter")


@dataclass
class Exploration:
    build: Build
    results: dict[Cell, Result] = field(default_factory=dict)
    dialogs: dict[Place, Reading] = field(default_factory=dict)
    """Where each dialog was first met."""
    untried: int = 0
    """Cells that the depth or the budget left out."""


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
        cells = [Cell(Place(situation), Move(key)) for situation in situations for key in keys]
        for level in range(self.depth + 1):
            room = max(self.budget - len(found.results), 0)
            cells, found.untried = cells[:room], found.untried + len(cells[room:])
            results = dict(zip(cells, self.measure([self._measurement(cell) for cell in cells]), strict=True))
            found.results |= results
            new = [one for cell, result in results.items() for one in self._cells_beyond(cell, result, found)]
            cells = [cell for cell in dict.fromkeys(new) if cell not in found.results]
            if level == self.depth:
                found.untried += len(cells)
        return found

    def _measurement(self, cell: Cell) -> Measurement:
        path = self.folder.root / CELLS / f"{cell.slug}.py"
        self.folder.write({path: cell.scenario(self.agent).encode()})
        name = f"{CELLS}/{path.name}"
        scenario = load_scenario(path.resolve(), name)
        assert scenario is not None
        return Measurement(scenario, scenario.fact.cases[0], self.build, terminal=self.terminal)

    def _cells_beyond(self, cell: Cell, result: Result, found: Exploration) -> list[Cell]:
        if not (result.claims_hold and (capture := result.steps[-1].capture)):
            return []
        step = result.steps[-1]
        dialog = self.build.adapter.rules.read(capture.screen)
        if step.state != "dialog":
            return []
        # The approval situation is a dialog from the start, and no key is needed to get there.
        is_start = cell.place == Place("approval") and step.kind == "command"
        place = (
            cell.place
            if is_start
            else Place(cell.place.situation, (*cell.place.path, (cell.move, step.kind)))
        )
        # The same dialog over another situation is explored too: its answers may do something else there.
        if any(
            where.situation == place.situation and _same(seen, dialog)
            for where, seen in found.dialogs.items()
        ):
            return []
        found.dialogs[place] = dialog
        options = [Move(option.key) if option.key else Move(option.label, True) for option in dialog.options]
        return [Cell(place, move) for move in (*options, *map(Move, DIALOG_KEYS))]


def _same(one: Reading, other: Reading) -> bool:
    return (one.kind, [o.label for o in one.options]) == (other.kind, [o.label for o in other.options])
