"""What the lab must know about an agent."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tuilab.agents.records import RecordSource
from tuilab.agents.registry import rules_for
from tuilab.errors import TuilabError, Unsupported
from tuilab.install.program import Program
from tuilab.model.replies import Ask, Edit, Run
from tuilab.model.wire import Request, ToolCall
from tuilab.results.steps import Leeway
from tuilab.states.reading import Reading
from tuilab.states.rules import Rules
from tuilab.terminal.enclosure import Enclosure
from tuilab.terminal.screen import Screen
from tuilab.terminal.terminal import Terminal

DUMMY_KEY = "tuilab-dummy-key-not-a-secret"


@dataclass(frozen=True)
class Setup:
    """What a scenario asked of one launch."""

    program: Program
    release: str
    enclosure: Enclosure
    flags: tuple[str, ...] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)
    """To merge into the agent's own settings file."""
    hooks: Mapping[str, str] = field(default_factory=dict)
    """A shell command for each hook event."""
    dialog: str = ""
    """The kind of start-up dialog to bring about, such as `trust`."""
    live: bool = False
    first: bool = True
    """False for a later launch in the same HOME."""

    @property
    def model_url(self) -> str:
        return f"http://127.0.0.1:{self.enclosure.port}"


@dataclass(frozen=True)
class Launch:
    arguments: tuple[str, ...]
    env: Mapping[str, str] = field(default_factory=dict)


class Adapter(ABC):
    name: str
    title: str
    package: str = ""
    """Its name on npm. With none, the agent comes from `--bin`, or from `executable` on PATH."""
    executable: str = ""

    definition = b""
    """The profile that it was made from. A run is not resumed after that has changed."""

    memory_mb = 400
    cpu_share = 1.0
    """The part of a core that a case keeps busy, on average."""
    start_timeout = 60.0
    timeout = 10.0

    enter_gap = 0.0
    """Enter sooner than this after typed text is taken for a newline."""
    paste_gap = 0.0
    """The same after a bracketed paste."""
    twice_gap = 0.3
    """Between the two presses of a key that has to be pressed twice."""
    dialog_grace = 0.0
    """A dialog drops keys for this long after it is drawn."""
    record_delay = 0.0
    """It writes its records on a timer, up to this long after what they tell of."""

    approval_kinds: Sequence[str] = ("command", "edit")
    approve_label: str
    reject_label: str
    option_keys = ("Up", "Down")
    queue_key = "Enter"
    exit_cuts_records = False
    """It may exit before it has written all of a stopped turn's records."""
    has_hooks = False
    has_login = False

    @property
    def rules(self) -> Rules:
        return rules_for(self.name)

    def installed_program(self, node_modules: Path) -> Program:
        """Find the program in a release that npm unpacked with install scripts off."""
        raise Unsupported(f"{self.title} is not on npm")

    def own_program(self, path: Path) -> Program:
        """The same for `--bin`."""
        return Program((str(path),), (path.parent,))

    def release_of(self, program: Program) -> str:
        with (
            Enclosure(isolated=True, programs=program.folders) as enclosure,
            Terminal([*program.command, "--version"], enclosure=enclosure) as terminal,
        ):
            terminal.expect_exit(timeout=self.start_timeout)
            if version := re.search(r"\d+\.\d+\.\d+[\w.+-]*", terminal.history()):
                return version[0]
        raise TuilabError(f"`{program.command[-1]} --version` names no release; is it {self.title}?")

    @abstractmethod
    def prepare(self, setup: Setup) -> Launch:
        """Fill HOME so that the agent starts with no dialog, set to ask before commands."""

    def is_ready(self, screen: Screen, reading: Reading, setup: Setup) -> bool:
        """Whether a prompt typed now would reach the model."""
        return reading.state == "idle"

    def logs_at_start(self, release: str) -> bool:
        """Whether it writes a record some time after it has drawn its box. A launch then waits for that."""
        return False

    def start_answer(self, reading: Reading, setup: Setup) -> str | None:
        """The option to choose in a start-up dialog that no setting can prevent."""
        return None

    def mode(self, setup: Setup) -> str:
        """How the agent really runs, where it has more than one way."""
        return ""

    @abstractmethod
    def records(self, home: Path) -> RecordSource: ...

    def leeway(self, added: Sequence[str], exited: bool) -> Leeway:
        """How another run may differ in a step that added these records, and perhaps ended in an exit."""
        return Leeway(among_others=exited and self.exit_cuts_records)

    @abstractmethod
    def is_turn(self, request: Request) -> bool:
        """False for a side request, such as one for a title."""

    def side_answer(self, request: Request) -> str:
        return "Lab"

    @abstractmethod
    def tool_call(self, action: Run | Edit | Ask, request: Request) -> ToolCall:
        """Pick from the tools that the request offers, or raise `Unsupported`."""


def merged(base: Mapping[str, Any], extra: Mapping[str, Any]) -> dict[str, Any]:
    """Settings laid over settings, table by table. `None` removes a key."""
    result = dict(base)
    for key, value in extra.items():
        if value is None:
            result.pop(key, None)
        elif isinstance(value, Mapping) and isinstance(result.get(key), Mapping):
            result[key] = merged(result[key], value)
        else:
            result[key] = value
    return result
