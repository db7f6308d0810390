"""One launch of an agent by the user's program."""

from dataclasses import dataclass
from pathlib import Path

from tuilab.agents.adapter import Adapter
from tuilab.errors import UsageError
from tuilab.session.truth import Truth
from tuilab.states.reading import Reading
from tuilab.terminal.screen import Screen
lazy from tuilab.watching.server import WatchedServer


@dataclass(frozen=True)
class StagedPane:
    """A pane of the program's tmux."""

    socket: Path
    """As it is reached from outside the sandbox."""
    pane: str

    def screen(self) -> Screen | None:
        return WatchedServer(str(self.socket)).screens([self.pane]).get(self.pane)


@dataclass(frozen=True)
class StagedAgent:
    adapter: Adapter
    arguments: list[str]
    """As the program gave them."""
    folder: Path
    seat: StagedPane | None
    truth: Truth

    @property
    def name(self) -> str:
        return self.adapter.name

    @property
    def screen(self) -> Screen:
        if not (screen := self.seat and self.seat.screen()):
            raise UsageError(f"this {self.name} has no tmux pane, so the stage cannot see its screen")
        return screen

    @property
    def reading(self) -> Reading:
        """What tuilab's classifier makes of its pane, to set beside the truth."""
        return Reading("exited") if self.truth.state == "exited" else self.adapter.rules.read(self.screen)

    def __repr__(self) -> str:
        return f"<{self.name} in {self.folder}: {self.truth.last}>"
