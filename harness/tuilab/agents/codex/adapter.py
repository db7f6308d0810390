"""Codex CLI."""

import json
import re
from pathlib import Path
from typing import Any

import psutil
import tomli_w

from tuilab.agents.adapter import Adapter, Launch, Program, Setup, merged
from tuilab.agents.codex import tools
from tuilab.agents.records import JsonLines, RecordSource
from tuilab.errors import TuilabError
from tuilab.model.replies import Ask, Edit, Run
from tuilab.model.wire import Request, ToolCall
from tuilab.states.reading import Reading
from tuilab.terminal.screen import Screen

MODEL = "gpt-6-sol"


class Codex(Adapter):
    name = "codex"
    title = "Codex CLI"
    package = "@openai/codex"
    executable = "codex"

    cpu_share = 0.3
    enter_gap = 0.2
    dialog_grace = 0.02
    approve_label = "Yes, proceed"
    reject_label = "No, "
    queue_key = "Tab"
    has_hooks = True

    def installed_program(self, node_modules: Path) -> Program:
        for binary in node_modules.glob("@openai/**/vendor/*/*/codex"):
            return self.own_program(binary)
        raise TuilabError("npm installed no Codex binary for this platform")

    def own_program(self, path: Path) -> Program:
        manifest = path.parent.parent / "codex-package.json"
        if not manifest.is_file():
            return super().own_program(path)
        return Program((str(path),), (manifest.parent,), json.loads(manifest.read_bytes())["target"])

    def prepare(self, setup: Setup) -> Launch:
        enclosure, package = setup.enclosure, setup.program.folders[0]
        home = enclosure.home / ".codex"
        if setup.first:
            home.mkdir(exist_ok=True)
            if setup.program.target:
                # Codex would otherwise copy its 400 MB into HOME for the daemon.
                daemon_package = home / "packages/app-server-daemon/current"
                daemon_package.parent.mkdir(parents=True)
                daemon_package.symlink_to(package)
            enclosure.after_close(lambda: _remove_daemon_socket(home))
        if setup.first or setup.settings or setup.hooks:
            # In the file, because `-c` silently switches Codex to its embedded mode.
            (home / "config.toml").write_text(
                tomli_w.dumps(merged(_settings(setup), setup.settings)), "utf-8"
            )
        # With the release's own bwrap on PATH, the footer has no warning that varies by host.
        return Launch(setup.flags, {"PATH": f"{package / 'codex-resources'}:{enclosure.environment['PATH']}"})

    def is_ready(self, screen: Screen, reading: Reading, setup: Setup) -> bool:
        # The box is drawn well before the session starts. The title comes with the session.
        return reading.state == "idle" and bool(screen.title)

    def start_answer(self, reading: Reading, setup: Setup) -> str | None:
        return "Trust all" if reading.kind == "hooks" else None

    def mode(self, setup: Setup) -> str:
        return "daemon" if any(map(_is_daemon, setup.enclosure.processes())) else "embedded"

    def records(self, home: Path) -> RecordSource:
        sessions = home / ".codex/sessions"
        return JsonLines(sessions, "*/*/*/rollout-*.jsonl", lambda line: line.type("payload.type", "type"))

    def is_turn(self, request: Request) -> bool:
        return not re.search(
            r'"thread_source":\s*"(?!user")', request.headers.get("x-codex-turn-metadata", "")
        )

    def tool_call(self, action: Run | Edit | Ask, request: Request) -> ToolCall:
        return tools.call_for(action, request)


def _settings(setup: Setup) -> dict[str, Any]:
    settings: dict[str, Any] = {
        "model": MODEL,
        "model_provider": "lab",
        "model_providers": {"lab": {"name": "lab", "base_url": f"{setup.model_url}/v1"}},
        "approval_policy": "on-request",
        "sandbox_mode": "read-only",
        "check_for_update_on_startup": False,
    }
    if setup.dialog != "trust":
        settings["projects"] = {str(setup.enclosure.work): {"trust_level": "trusted"}}
    if setup.hooks:
        settings["hooks"] = {
            event: [{"hooks": [{"type": "command", "command": command}]}]
            for event, command in setup.hooks.items()
        }
    return settings


def _is_daemon(process: psutil.Process) -> bool:
    try:
        return "app-server" in process.cmdline()
    except psutil.Error:
        return False


def _remove_daemon_socket(home: Path) -> None:
    """All of a user's daemons share one folder under /tmp, so only what this HOME points at may go."""
    link = home / "app-server-control/app-server-control.sock"
    if link.is_symlink() and (socket := link.readlink()).parent.name.startswith("codex-daemon-"):
        for path in {socket, socket.with_suffix(".lock"), socket.with_name(f"{socket.name}.lock")}:
            path.unlink(missing_ok=True)


ADAPTER = Codex()
