"""A sandbox with private tmux servers."""

import threading
from collections.abc import Sequence
from pathlib import Path

from tuilab.sandbox.folders import sweep_abandoned
from tuilab.sandbox.launch import Level
from tuilab.sandbox.levels import chosen_level
from tuilab.sandbox.sandbox import Sandbox
from tuilab.terminal.control import ControlClient
from tuilab.terminal.server import TmuxServer
from tuilab.terminal.tmux import SETTINGS, tmux_version

__all__ = ["Enclosure", "Level", "chosen_level", "sweep_abandoned", "tmux_version"]


class Enclosure(Sandbox):
    """A server starts when it is first asked for, so an enclosure that needs none needs no tmux."""

    def __init__(self, isolated: bool = False, offline: bool = True, programs: Sequence[Path] = ()) -> None:
        super().__init__(isolated, offline, programs)
        self._servers: dict[str, TmuxServer] = {}
        self._starting = threading.Lock()

    def tmux(self, settings: str = SETTINGS) -> TmuxServer:
        """The server whose configuration file has this text. With "", tmux has its own defaults."""
        self._require_open()
        with self._starting:
            if settings not in self._servers:
                name = f"tmux{len(self._servers) or ''}"
                self._servers[settings] = TmuxServer(self, name, settings)
            return self._servers[settings]

    @property
    def control(self) -> ControlClient:
        """The connection to the server of the default terminal."""
        return self.tmux().control
