"""Follows one pane: which agent runs in it, and which of its readings are news."""

from collections.abc import Sequence

import psutil

from tuilab.agents.registry import rules_for
from tuilab.states.pane_reader import PaneReader
from tuilab.states.reading import Reading
from tuilab.terminal.screen import Screen
from tuilab.watching.pane_reading import GONE, PaneReading, runs_nothing
from tuilab.watching.programs import Agent, Processes, is_awake
from tuilab.watching.server import WatchedPane

# A capture can catch a frame half drawn. So a state is news once a second capture agrees, and `unknown`,
# which most such frames read as, once it has lasted this long.
_UNKNOWN_LASTS = 0.3
# A search lists all processes, so a pane that prints and runs no agent is not searched at every look.
_BETWEEN_SEARCHES = 0.5


class Follower:
    """`assumed` is the agent to read the pane as where no process tells, as behind `ssh`.

    Unless the pane was `chosen`, that takes a screen which its rules know.
    """

    def __init__(
        self, pane: WatchedPane, agents: Sequence[Agent], assumed: Agent | None, chosen: bool
    ) -> None:
        self.pane = pane
        self.last: PaneReading | None = None
        self._agents, self._assumed, self._chosen = agents, assumed, chosen
        self._agent: Agent | None = None
        self._process: psutil.Process | None = None
        self._reader: PaneReader | None = None
        self._has_ended = self._was_found = False
        self._next_search: float | None = 0.0
        self._doubted: tuple[object, float] | None = None

    @property
    def is_in_doubt(self) -> bool:
        return self._doubted is not None

    @property
    def may_change_unprinted(self) -> bool:
        return self.is_in_doubt or bool(self._reader and self._reader.awaits_stillness)

    @property
    def owes_a_search(self) -> bool:
        return self._next_search is not None and not self._process

    def wants_screen(self, processes: Processes, now: float, printed: bool) -> bool:
        if self._process and (self.pane.dead or not is_awake(self._process)):
            self._process, self._has_ended, self._next_search = None, True, now
            printed = True
        if not self._process and (printed or self.owes_a_search):
            if self._next_search is None:
                self._next_search = now + _BETWEEN_SEARCHES
            if now >= self._next_search:
                self._next_search = None
                self._search(processes)
                printed = True
        return self._agent is not None and (printed or self.may_change_unprinted)

    def news(self, screen: Screen, now: float) -> PaneReading | None:
        assert self._agent
        reading = self._read(self._agent, screen, now)
        is_known = self.last or self._process or self._chosen or reading.state not in ("unknown", "exited")
        if not is_known or (
            self.last and _gist(self.last.agent, self.last) == _gist(self._agent.name, reading)
        ):
            self._doubted = None
            return None
        claim = (reading.state, reading.kind, reading.certain)
        if self._doubted is None or self._doubted[0] != claim:
            self._doubted = (claim, now)
            return None
        if reading.state == "unknown" and now - self._doubted[1] < _UNKNOWN_LASTS:
            return None
        self._doubted, self.last = None, PaneReading.of(self.pane, self._agent.name, reading)
        return self.last

    def farewell(self) -> PaneReading | None:
        """For a pane that has gone."""
        return (
            PaneReading.of(self.pane, self.last.agent, GONE)
            if self.last and self.last.state != "exited"
            else None
        )

    def _search(self, processes: Processes) -> None:
        root = None if self.pane.dead else self.pane.process()
        found = processes.agent_under(root, self._agents) if root else None
        if found and self._assumed in (None, found[0]):
            self._agent, self._process = found
            self._has_ended, self._reader = False, None
        elif self._assumed and (self._chosen or not found):
            # Once its own process has ended, what an agent left on the screen does not bring it back.
            self._has_ended = runs_nothing(self.pane, processes) or (self._has_ended and self._was_found)
            self._agent = self._assumed
        self._was_found = self._was_found or self._process is not None

    def _read(self, agent: Agent, screen: Screen, now: float) -> Reading:
        if self._has_ended or self.pane.dead:
            self._reader = None
            return GONE
        self._reader = self._reader or PaneReader(rules_for(str(agent.profile)))
        reading = self._reader.read(screen, now)
        # Until it has drawn, an agent stands below the prompt that started it.
        return Reading("unknown") if reading.state == "exited" and self._process else reading


def _gist(agent: str, reading: Reading) -> object:
    """Typing and moving a selection are no changes."""
    labels = [option.label for option in reading.options]
    details = (reading.background, reading.problem, bool(reading.draft))
    return agent, reading.state, reading.kind, reading.certain, labels, details
