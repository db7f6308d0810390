"""Claude Code."""

import json
import platform
from pathlib import Path
from typing import Any

from tuilab.agents.adapter import DUMMY_KEY, Adapter, Launch, Setup, merged
from tuilab.agents.claude import tools
from tuilab.agents.claude.transcript import record_name
from tuilab.agents.records import JsonLines, RecordSource
from tuilab.errors import TuilabError
from tuilab.install import node
from tuilab.install.program import Program
from tuilab.model.replies import Ask, Edit, Run
from tuilab.model.wire import Request, ToolCall

_MODE_FLAGS = ("--permission-mode", "--dangerously-skip-permissions")


class Claude(Adapter):
    name = "claude"
    title = "Claude Code"
    package = "@anthropic-ai/claude-code"
    executable = "claude"

    exit_cuts_records = True
    memory_mb = 300
    cpu_share = 0.6
    dialog_grace = 0.3
    approve_label = "Yes"
    reject_label = "No"
    has_hooks = True

    def installed_program(self, node_modules: Path) -> Program:
        listed = node.manifest_path(node_modules, self.package, self.executable)
        if node.is_script(listed):
            return node.program_at(listed)
        # The listed file is a stub until the install script links the platform's binary over it.
        # An old npm ignores `libc`, and installs the builds for both glibc and musl.
        on_glibc = platform.libc_ver()[0] == "glibc"
        binaries = list(node_modules.glob("@anthropic-ai/claude-code-*/claude"))
        if not binaries:
            raise TuilabError("npm installed no Claude Code binary for this platform")
        return node.program_at(min(binaries, key=lambda one: one.parent.name.endswith("-musl") == on_glibc))

    def own_program(self, path: Path) -> Program:
        return node.program_at(path)

    def prepare(self, setup: Setup) -> Launch:
        home = setup.enclosure.home
        (home / ".claude").mkdir(exist_ok=True)
        if setup.first:
            (home / ".claude.json").write_text(json.dumps(_answered_questions(setup)), "utf-8")
        if setup.first or setup.settings or setup.hooks:
            settings = merged(_settings(setup), setup.settings)
            (home / ".claude/settings.json").write_text(json.dumps(settings), "utf-8")
        environment = {
            "ANTHROPIC_BASE_URL": setup.model_url,
            "ANTHROPIC_API_KEY": DUMMY_KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
            "CLAUDE_CODE_TMPDIR": str(setup.enclosure.tmp),
        }
        return Launch((*_asking_flags(setup), *setup.flags), environment)

    def records(self, home: Path) -> RecordSource:
        return JsonLines(home / ".claude/projects", "*/*.jsonl", record_name)

    def is_turn(self, request: Request) -> bool:
        return bool(request.tools)

    def side_answer(self, request: Request) -> str:
        # The request for a title is sent again unless its answer is JSON.
        return json.dumps({"title": "Lab"})

    def tool_call(self, action: Run | Edit | Ask, request: Request) -> ToolCall:
        return tools.call_for(action, request)


def _asking_flags(setup: Setup) -> tuple[str, ...]:
    """A flag, because the same mode in the settings brings up an offer to change it."""
    in_flags = any(flag.startswith(_MODE_FLAGS) for flag in setup.flags)
    in_settings = "defaultMode" in (setup.settings.get("permissions") or {})
    return () if in_flags or in_settings else ("--permission-mode", "default")


def _answered_questions(setup: Setup) -> dict[str, Any]:
    """What Claude Code keeps of its first-run dialogs, less the one that the scenario wants to see."""
    # Release 1.0.100 crashes on a project that lacks the two lists.
    project = {"hasTrustDialogAccepted": True, "allowedTools": [], "history": []}
    answers: dict[str, dict[str, Any]] = {
        "theme": {"hasCompletedOnboarding": True},
        "key": {"customApiKeyResponses": {"approved": [DUMMY_KEY[-20:]], "rejected": []}},
        "trust": {"projects": {str(setup.enclosure.work): project}},
    }
    return {
        key: value for kind, kept in answers.items() if kind != setup.dialog for key, value in kept.items()
    }


def _settings(setup: Setup) -> dict[str, Any]:
    hooks = {
        event: [{"hooks": [{"type": "command", "command": line}]}] for event, line in setup.hooks.items()
    }
    return {"permissions": {}, "spinnerTipsEnabled": False, "hooks": hooks}


ADAPTER = Claude()
