"""Corbits Code."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from tuilab.agents.adapter import DUMMY_KEY, Adapter, Launch, Setup, merged
from tuilab.agents.records import JsonLines, Record, RecordSource
from tuilab.errors import TuilabError, Unsupported
from tuilab.files import write_files
from tuilab.install.program import Program
from tuilab.model.replies import Ask, Edit, Run
from tuilab.model.wire import Request, ToolCall
from tuilab.places import cache_folder
from tuilab.terminal.enclosure import Enclosure
from tuilab.terminal.terminal import Terminal

_RELEASE_ON_SCREEN = re.compile(r"(?m)\bv(\d+\.\d+\.\d+[\w.+-]*) *$")


class Corbits(Adapter):
    name = "corbits"
    title = "Corbits Code"
    executable = "corbits"

    # On a signal it starts its shutdown, which writes the turn, and exits without waiting for it.
    exit_cuts_records = True
    start_timeout = 120.0
    enter_gap = 0.05
    # It allows 2 s. A second Ctrl+C while the first still rebuilds its agent can leave it unable to exit.
    twice_gap = 1.0
    approve_label = "Accept once"
    reject_label = "Reject"

    def release_of(self, program: Program) -> str:
        """It takes a launch to learn, so the answer is kept for as long as the binary stays the same."""
        binary = Path(program.command[0])
        with binary.open("rb") as file:
            if file.read(2) == b"#!":
                # A script stays the same while what it starts is rebuilt.
                return self._release_shown(program)
        status = binary.stat()
        identity = f"{binary} {status.st_size} {status.st_ctime_ns}"
        note = cache_folder() / "corbits-release"
        with suppress(OSError, ValueError):
            release, noted = note.read_text("utf-8").split(" ", 1)
            if noted == identity:
                return release
        release = self._release_shown(program)
        with suppress(OSError, TuilabError):
            write_files({note: f"{release} {identity}".encode()})
        return release

    def _release_shown(self, program: Program) -> str:
        """There is no `--version`, but the first screen has the release in a corner."""
        with Enclosure(isolated=True, offline=True, programs=program.folders) as enclosure:
            launch = self.prepare(Setup(program, "", enclosure))
            command = [*program.command, *launch.arguments]
            with Terminal(command, size=(100, 30), env=launch.env, enclosure=enclosure) as terminal:
                return terminal.expect_text(_RELEASE_ON_SCREEN, timeout=self.start_timeout)[1]

    def prepare(self, setup: Setup) -> Launch:
        folder = setup.enclosure.home / ".corbits"
        if setup.first:
            folder.mkdir(exist_ok=True)
            # Outside a repository, git's complaint is printed over the input box.
            _make_repository(setup.enclosure.work)
        if setup.first or setup.settings:
            settings = merged(_settings(setup), setup.settings)
            (folder / "settings.json").write_text(json.dumps(settings), "utf-8")
        mode_is_chosen = {"--auto", "--no-auto", "--dangerously-skip-permissions"} & set(setup.flags)
        return Launch(setup.flags if mode_is_chosen else ("--no-auto", *setup.flags), {"DO_NOT_TRACK": "1"})

    def records(self, home: Path) -> RecordSource:
        return JsonLines(home / ".corbits/projects", "*/*/context/turns.jsonl", _record_name)

    def is_turn(self, request: Request) -> bool:
        return bool(request.tools)

    def tool_call(self, action: Run | Edit | Ask, request: Request) -> ToolCall:
        if isinstance(action, Edit):
            raise Unsupported("Corbits Code gives its edit tools to workers only")
        arguments: dict[str, Any]
        if isinstance(action, Ask):
            tool, arguments = "ask_operator", {"question": action.question, "options": list(action.options)}
        elif action.background:
            tool, arguments = "run_shell", {"command": action.command, "background": True}
        else:
            # The default would stop a command after 15 s.
            tool, arguments = "run_shell", {"command": action.command, "timeout": 600_000}
        if tool not in request.tools:
            raise Unsupported(f"this build offers no `{tool}` tool")
        # An argument that the build does not know is dropped in silence, so the schema is asked.
        if "background" in arguments and "background" not in request.tools[tool].get("properties", {}):
            raise Unsupported("this build's `run_shell` tool has no `background` argument")
        return ToolCall(tool, arguments)


def _settings(setup: Setup) -> dict[str, Any]:
    return {
        "providers": {"lab": {"baseURL": f"{setup.model_url}/v1", "apiKey": DUMMY_KEY, "models": ["mock"]}}
    }


def _make_repository(folder: Path) -> None:
    """The least that git takes for a repository."""
    for name in ("objects", "refs"):
        (folder / ".git" / name).mkdir(parents=True, exist_ok=True)
    (folder / ".git/HEAD").write_text("ref: refs/heads/main\n", "utf-8")


def _record_name(turn: Record) -> str | None:
    """A line has no type of its own, so it is named by its role or by the tool blocks in it."""
    blocks = turn.types("content.type")
    if "tool_result" in blocks:
        return "tool_error" if turn.has("content.isError") else "tool_result"
    return "tool_call" if "tool_call" in blocks else turn.type("role")


ADAPTER = Corbits()
