"""Codex CLI."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import tomli_w

from tuilab.agents.adapter import Adapter, Launch, Setup, merged
from tuilab.agents.codex import daemon, login, tools
from tuilab.agents.codex.package import program_at
from tuilab.agents.records import JsonLines, RecordSource
from tuilab.install.program import Program
from tuilab.model.replies import Ask, Edit, Run
from tuilab.model.wire import Request, ToolCall
from tuilab.results.steps import Leeway
from tuilab.states.reading import Reading
from tuilab.terminal.screen import Screen

# As the last check for an update would have left it, dated so that no new check is due.
_NEWER_RELEASE = {"latest_version": "99.0.0", "last_checked_at": "2099-01-01T00:00:00Z"}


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
    has_login = True

    def installed_program(self, node_modules: Path) -> Program:
        return program_at(node_modules / self.package / "bin/codex.js")

    def own_program(self, path: Path) -> Program:
        return program_at(path)

    def prepare(self, setup: Setup) -> Launch:
        enclosure = setup.enclosure
        home = enclosure.home / ".codex"
        if setup.first:
            _fill_home(setup, home)
        if setup.first or setup.settings or setup.hooks:
            # In the file, because `-c` silently switches Codex to its embedded mode.
            settings = merged(_settings(setup), setup.settings)
            (home / "config.toml").write_text(tomli_w.dumps(settings), "utf-8")
        # With the release's own bwrap on PATH, the footer has no warning that varies by host.
        env = {"PATH": f"{setup.program.folders[0] / 'codex-resources'}:{enclosure.environment['PATH']}"}
        if setup.dialog == "update":
            # Codex offers an update only when it knows what installed it. npm's wrapper tells it so.
            env["CODEX_MANAGED_BY_NPM"] = "1"
        return Launch(setup.flags, env | login.environment(setup) if setup.live else env)

    def is_ready(self, screen: Screen, reading: Reading, setup: Setup) -> bool:
        # The box is drawn well before the session starts. The title comes with the session.
        return reading.state == "idle" and bool(screen.title)

    def start_answer(self, reading: Reading, setup: Setup) -> str | None:
        return "Trust all" if reading.kind == "hooks" else None

    def mode(self, setup: Setup) -> str:
        return "daemon" if daemon.is_running(setup.enclosure) else "embedded"

    def records(self, home: Path) -> RecordSource:
        sessions = home / ".codex/sessions"
        return JsonLines(sessions, "*/*/*/rollout-*.jsonl", lambda line: line.type("payload.type", "type"))

    def leeway(self, added: Sequence[str], exited: bool) -> Leeway:
        # On 0.177.4 a denial also completes the command's item, while the abort is being written.
        return Leeway(any_order={"item_completed", "turn_aborted"} <= set(added))

    def is_turn(self, request: Request) -> bool:
        return not re.search(
            r'"thread_source":\s*"(?!user")', request.headers.get("x-codex-turn-metadata", "")
        )

    def tool_call(self, action: Run | Edit | Ask, request: Request) -> ToolCall:
        return tools.call_for(action, request)


def _fill_home(setup: Setup, home: Path) -> None:
    home.mkdir(exist_ok=True)
    daemon.prepare(home, setup.program)
    for path in daemon.files_outside(home):
        setup.enclosure.also_remove(path)
    if setup.live:
        login.lend(setup, home)
    if setup.dialog == "update":
        (home / "version.json").write_text(json.dumps(_NEWER_RELEASE), "utf-8")
    if setup.dialog == "trust":
        # Newer releases ask only about a project, and this much of a repository makes the folder one.
        (repository := setup.enclosure.work / ".git").mkdir(exist_ok=True)
        (repository / "HEAD").write_text("ref: refs/heads/main\n", "utf-8")


def _settings(setup: Setup) -> dict[str, Any]:
    # No model is named: each release knows its own default, and may not know another's.
    settings: dict[str, Any] = {
        "approval_policy": "on-request",
        "sandbox_mode": "read-only",
        "check_for_update_on_startup": setup.dialog == "update",
        "tui": {"show_tooltips": False},
    }
    if setup.live:
        settings |= login.settings()
    else:
        provider = {"name": "lab", "base_url": f"{setup.model_url}/v1"}
        settings |= {"model_provider": "lab", "model_providers": {"lab": provider}}
    if setup.dialog != "trust":
        settings["projects"] = {str(setup.enclosure.work): {"trust_level": "trusted"}}
    if setup.hooks:
        settings["hooks"] = {
            event: [{"hooks": [{"type": "command", "command": command}]}]
            for event, command in setup.hooks.items()
        }
    return settings


ADAPTER = Codex()
