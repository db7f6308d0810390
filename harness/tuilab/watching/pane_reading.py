"""What one pane's agent is doing."""

import time

from msgspec.structs import asdict, replace

from tuilab.agents.classify import classify
from tuilab.states.reading import Reading
from tuilab.watching.programs import Processes
from tuilab.watching.server import WatchedPane, WatchedServer

GONE = Reading("exited", rule="the pane or its agent has ended")


class PaneReading(Reading, frozen=True, kw_only=True):
    pane: str
    """Its id in tmux, such as `%3`."""
    target: str
    """Its place, such as `work:1.0`."""
    agent: str
    time: float
    """When it was read, in seconds since 1970."""

    @classmethod
    def of(cls, pane: WatchedPane, agent: str, reading: Reading) -> PaneReading:
        # The title was read, and there is none to give.
        reading = replace(reading, needs_title=False)
        return cls(
            **asdict(reading), pane=pane.id, target=pane.target, agent=agent, time=round(time.time(), 3)
        )


def runs_nothing(pane: WatchedPane, processes: Processes) -> bool:
    return pane.dead or bool((root := pane.process()) and processes.is_bare_shell(root))


def read_pane(target: str, socket: str, agent: str, title: str) -> Reading:
    """Once, as the given agent."""
    server = WatchedServer(socket)
    pane = server.pane(target)
    screen = server.screens([pane.id]).get(pane.id)
    return (
        classify(screen, agent=agent, title=title) if screen and not runs_nothing(pane, Processes()) else GONE
    )
