"""A command that runs until the scenario ends it."""

import os
from pathlib import Path


class Job:
    def __init__(self, name: str, work: Path, gates: Path) -> None:
        self.name = name
        """Its process name."""
        self.command = f"./{name}"
        gate = gates / f"{name}.gate"
        os.mkfifo(gate)
        # Held open for both ways, so that neither side blocks on opening it.
        self._gate = os.open(gate, os.O_RDWR)
        script = work / name
        script.write_text(f'#!/bin/sh\nread status < "{gate}"\nexit "$status"\n')
        script.chmod(0o755)

    def finish(self, status: int = 0) -> None:
        os.write(self._gate, f"{status}\n".encode())

    def close(self) -> None:
        os.close(self._gate)
