"""What a registry of releases must supply, and how results name the origin of a build."""

import re
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from tuilab.errors import TuilabError
from tuilab.install.program import Program
from tuilab.lifeline import Lifeline

INSTALL_LIMIT = 900
LOOKUP_LIMIT = 60
DEFAULT_SOURCE = "npm"
"""That of a `package` or a stored result which names none."""
LOCAL = "bin-"
"""Starts the source of a user's own build, before a part of its digest."""


@dataclass(frozen=True)
class Source(ABC):
    """One package in one registry."""

    package: str

    name: ClassVar[str]
    root: ClassVar[str]
    """The folder, inside that of a release, which holds all of its files."""
    package_form: ClassVar[re.Pattern[str]]
    release_form: ClassVar[re.Pattern[str]]

    @abstractmethod
    def check_tools(self) -> None:
        """Raise if this machine cannot install any release."""

    @abstractmethod
    def published(self) -> tuple[list[str], str]:
        """Every release, and the one that the registry calls the latest."""

    @abstractmethod
    def install(self, release: str, folder: Path) -> None:
        """Fill the empty `folder`, and run none of the package's code."""

    @abstractmethod
    def is_whole(self, root: Path) -> bool: ...

    @abstractmethod
    def program(self, root: Path, executable: str) -> Program: ...

    @abstractmethod
    def check_runtime(self, root: Path | None) -> str:
        """Say what the release in `root`, or else the latest, runs on. Raise if this machine lacks that."""


def is_published(source: str) -> bool:
    return not source.startswith(LOCAL)


def describe_source(source: str) -> str:
    if is_published(source):
        return f"from {source.replace('pypi', 'PyPI')}"
    return f"a local build, SHA-256 {source.removeprefix(LOCAL)}…"


def run_tool(
    command: Sequence[str | Path], limit: int, cwd: Path | None = None, env: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    """The tool ends with this process, even after a kill."""
    try:
        with closing(Lifeline()) as lifeline:
            return subprocess.run(
                command,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                errors="replace",
                timeout=limit,
                cwd=cwd,
                env=env,
                process_group=lifeline.group,
            )
    except subprocess.TimeoutExpired:
        raise TuilabError(f"{Path(command[0]).name} did not end within {limit} s") from None
    except OSError as problem:
        raise TuilabError(f"cannot run {command[0]}: {problem.strerror}") from None
