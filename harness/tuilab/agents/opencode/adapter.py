"""opencode."""

import json
import platform
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tuilab.agents.adapter import DUMMY_KEY, Adapter, Launch, Setup, merged
from tuilab.agents.records import RecordSource
from tuilab.agents.sqlite_records import SqliteRows, Table
from tuilab.errors import TuilabError, Unsupported
from tuilab.install.program import Program
from tuilab.model.replies import Ask, Edit, Run
from tuilab.model.wire import Request, ToolCall
from tuilab.results.steps import Leeway

_TABLES = (
    Table("message", "data.role", ("data.finish", "data.error.name"), (), "time_created", "time_updated"),
    Table(
        "part", "data.type", ("data.state.status",), ("pending", "running"), "time_created", "time_updated"
    ),
)
_TOOL_ENDS = ("tool.completed", "tool.error")
_SWITCHED_OFF = (
    "OPENCODE_DISABLE_MODELS_FETCH",
    "OPENCODE_DISABLE_DEFAULT_PLUGINS",
    "OPENCODE_DISABLE_LSP_DOWNLOAD",
    "OPENCODE_DISABLE_FFF",
    "OPENCODE_EXPERIMENTAL_DISABLE_FILEWATCHER",
)


class Opencode(Adapter):
    name = "opencode"
    title = "opencode"
    package = "opencode-ai"
    executable = "opencode"

    cpu_share = 1.0
    memory_mb = 500
    start_timeout = 120.0
    timeout = 20.0
    approval_kinds = ("command", "edit", "permission")
    approve_label = "Allow once"
    reject_label = "Reject"
    option_keys = ("Left", "Right")

    def installed_program(self, node_modules: Path) -> Program:
        # npm unpacks every build for the platform, and leaves the choice to an install script.
        if builds := sorted(node_modules.glob("opencode-*-*/bin/opencode"), key=_misfit):
            return Program((str(builds[0]),), (builds[0].parent,))
        raise TuilabError("npm installed no opencode binary for this platform")

    def prepare(self, setup: Setup) -> Launch:
        folder = setup.enclosure.home / ".config/opencode"
        (folder / "node_modules").mkdir(parents=True, exist_ok=True)
        files = {
            "opencode.json": merged(_settings(setup), setup.settings),
            # Indexing the built-in catalogue of every vendor's models would be most of a case's CPU time.
            "no-models.json": {},
            # With this and `node_modules`, opencode does not try to fetch its plugin kit from npm.
            "package-lock.json": {"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}},
        }
        for name, content in files.items():
            (folder / name).write_text(json.dumps(content), "utf-8")
        catalogue = {"OPENCODE_MODELS_PATH": str(folder / "no-models.json")}
        return Launch(setup.flags, dict.fromkeys(_SWITCHED_OFF, "1") | catalogue)

    def records(self, home: Path) -> RecordSource:
        return SqliteRows(home / ".local/share/opencode/opencode.db", _TABLES)

    def leeway(self, added: Sequence[str], exited: bool) -> Leeway:
        # An aborted tool has 250 ms to return. One that misses that, as under load, is marked as an error.
        aborted_a_tool = "assistant.MessageAbortedError" in added and any(end in added for end in _TOOL_ENDS)
        return Leeway(racing=frozenset(_TOOL_ENDS if aborted_a_tool else ()))

    def is_turn(self, request: Request) -> bool:
        return bool(request.tools)

    def tool_call(self, action: Run | Edit | Ask, request: Request) -> ToolCall:
        call = _call_for(action)
        if call.name not in request.tools:
            raise Unsupported(f"this release offers no `{call.name}` tool")
        return call


def _misfit(binary: Path) -> tuple[bool, bool]:
    """Least for this machine's C library, and then for the baseline build, which needs no AVX2."""
    package = binary.parent.parent.name
    has_musl = platform.system() == "Linux" and platform.libc_ver()[0] != "glibc"
    return ("musl" in package) != has_musl, "baseline" not in package


def _settings(setup: Setup) -> dict[str, Any]:
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{setup.model_url}/v1", "apiKey": DUMMY_KEY},
        "models": {"scripted": {}},
    }
    return {
        "model": "lab/scripted",
        "provider": {"lab": provider},
        "enabled_providers": ["lab"],
        "autoupdate": False,
        "permission": {"bash": "ask", "edit": "ask"},
    }


def _call_for(action: Run | Edit | Ask) -> ToolCall:
    if isinstance(action, Edit):
        return ToolCall("write", {"filePath": action.path, "content": action.text})
    if isinstance(action, Ask):
        options = [{"label": label, "description": f"Answer {label}"} for label in action.options]
        return ToolCall(
            "question",
            {"questions": [{"question": action.question, "header": "Question", "options": options}]},
        )
    if action.background or action.sandboxed:
        raise Unsupported("opencode runs no command in the background or in a sandbox")
    return ToolCall("bash", {"command": action.command, "description": "Run the command"})


ADAPTER = Opencode()
