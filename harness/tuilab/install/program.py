"""What an install gives."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Program:
    """One build of an agent, ready to start."""

    command: tuple[str, ...]
    folders: tuple[Path, ...]
    """All that the command needs to see."""
    target: str = ""
    """The platform that it was built for, where the package says."""
    unpacked: Path | None = None
    """What it unpacked of itself when it was installed."""
