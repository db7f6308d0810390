"""Follows the agents in all panes of a tmux server."""

import math
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from tuilab.agents.registry import all_profiles, profile_of
from tuilab.places import find_lab
from tuilab.terminal.screen import Screen
from tuilab.watching.follower import Follower
from tuilab.watching.pane_reading import PaneReading
from tuilab.watching.programs import Agent, Processes
from tuilab.watching.server import NoServer, WatchedServer

# Seconds. With the two looks that news takes, they add up to less than a tenth.
_TICK = 0.02
_BETWEEN_LOOKS = 0.04
_BEFORE_SECOND_LOOK = 0.01
# For what happens with no output, such as an agent that is killed under a script.
_BETWEEN_QUIET_LOOKS = 2.0
_BETWEEN_SEARCH_LOOKS = 0.25


def watch(
    *,
    socket: str | os.PathLike[str] = "",
    target: str | Sequence[str] = (),
    agent: str | os.PathLike[str] = "",
    timeout: float | None = None,
) -> Iterator[PaneReading]:
    """A reading of each pane that runs an agent, at the start and at each change.

    It ends with the server, with the panes of `target`, or after `timeout` seconds.
    """
    targets = [target] if isinstance(target, str) else target
    watcher = Watcher(os.fspath(socket), targets, os.fspath(agent))
    return (reading for news in watcher.news(timeout) for reading in news)


class Watcher:
    def __init__(self, socket: str, targets: Sequence[str], agent: str) -> None:
        lab = find_lab(Path.cwd())
        self._assumed = Agent.of(profile_of(agent, lab)) if agent else None
        # The one that was asked for comes first, since another profile may start the same program.
        self._agents = [*filter(None, [self._assumed]), *map(Agent.of, all_profiles(lab).values())]
        self._server = WatchedServer(socket)
        self._chosen = {self._server.pane(target).id for target in targets}
        self._server.panes()
        self._followers: dict[str, Follower] = {}
        self._read_until = 0
        self._is_over = False

    @property
    def readings(self) -> list[PaneReading]:
        """The latest of each pane that is still there."""
        return [follower.last for follower in self._followers.values() if follower.last]

    def has_reached(self, states: Sequence[str], uncertain: bool) -> bool | None:
        """Whether all agents are in one of the states. None while that may yet come.

        An agent that has exited does not count, unless its pane was asked for or no other is left.
        """
        running = [one for one in self.readings if one.state != "exited"]
        unheard = sum(not self._followers[pane].last for pane in self._chosen if pane in self._followers)
        if len(running) + unheard < max(len(self._chosen), 1) and "exited" not in states:
            return False
        sure = all(one.certain or uncertain or one.state != "idle" for one in running)
        return (sure and not unheard and all(one.state in states for one in running)) or None

    def news(self, timeout: float | None = None) -> Iterator[list[PaneReading]]:
        """The first list is of all agents, and may be empty. The others are of those that changed."""
        deadline = math.inf if timeout is None else time.monotonic() + timeout
        first: list[PaneReading] | None = []
        while True:
            bytes_read = self._server.bytes_read()
            news = self._look() + self._look_again()
            if first is not None:
                first += news
                awaited = any(one.is_in_doubt and not one.last for one in self._followers.values())
                if not awaited or time.monotonic() >= deadline:
                    yield first
                    first = None
            elif news:
                yield news
            if self._is_over or time.monotonic() >= deadline:
                return
            self._await_output(bytes_read, deadline)

    def _await_output(self, bytes_read: int | None, deadline: float) -> None:
        followers = self._followers.values()
        time.sleep(_BETWEEN_LOOKS)
        if any(one.may_change_unprinted for one in followers):
            return
        owed = any(one.owes_a_search for one in followers)
        deadline = min(deadline, time.monotonic() + (_BETWEEN_SEARCH_LOOKS if owed else _BETWEEN_QUIET_LOOKS))
        while (
            bytes_read is not None and self._server.bytes_read() == bytes_read and time.monotonic() < deadline
        ):
            time.sleep(_TICK)

    def _look(self) -> list[PaneReading]:
        # tmux keeps whole seconds, by a clock that may lag ours a little.
        second = int(time.time() - _TICK)
        news = self._update_panes()
        processes, now = Processes(), time.monotonic()
        # A clock that was set back must not hide output.
        since = min(self._read_until, second)
        due = [
            pane
            for pane, follower in self._followers.items()
            if follower.wants_screen(processes, now, follower.pane.last_output >= since)
        ]
        screens = self._server.screens(due)
        if len(screens) == len(due):
            self._read_until = second
        return news + self._news_in(screens)

    def _look_again(self) -> list[PaneReading]:
        if doubted := [pane for pane, follower in self._followers.items() if follower.is_in_doubt]:
            time.sleep(_BEFORE_SECOND_LOOK)
        return self._news_in(self._server.screens(doubted))

    def _news_in(self, screens: Mapping[str, Screen]) -> list[PaneReading]:
        now = time.monotonic()
        return [*filter(None, (self._followers[pane].news(screen, now) for pane, screen in screens.items()))]

    def _update_panes(self) -> list[PaneReading]:
        """Gives the last word on those that have gone."""
        try:
            listed = self._server.panes()
        except NoServer:
            listed, self._is_over = [], True
        panes = {pane.id: pane for pane in listed if not self._chosen or pane.id in self._chosen}
        self._is_over |= bool(self._chosen) and not panes
        gone = [self._followers.pop(pane).farewell() for pane in list(self._followers) if pane not in panes]
        for pane in panes.values():
            if pane.id not in self._followers:
                self._followers[pane.id] = Follower(pane, self._agents, self._assumed, bool(self._chosen))
            self._followers[pane.id].pane = pane
        return list(filter(None, gone))
