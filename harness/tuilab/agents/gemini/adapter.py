"""Gemini CLI."""

import json
from pathlib import Path
from typing import Any

from tuilab.agents.adapter import DUMMY_KEY, Adapter, Launch, Setup, merged
from tuilab.agents.gemini import tools
from tuilab.agents.gemini.chat_log import record_name
from tuilab.agents.records import JsonLines, RecordSource
from tuilab.install import node
from tuilab.install.program import Program
from tuilab.install.releases import release_order
from tuilab.model.replies import Ask, Edit, Run
from tuilab.model.wire import Request, ToolCall

# With a model named, no request for a router goes before each turn.
MODEL = "gemini-2.5-flash"


class Gemini(Adapter):
    name = "gemini"
    title = "Gemini CLI"
    package = "@google/gemini-cli"
    executable = "gemini"

    exit_cuts_records = True
    memory_mb = 500
    start_timeout = 120.0
    timeout = 20.0
    enter_gap = 0.06
    paste_gap = 0.06
    approve_label = "Allow once"
    reject_label = "No, "
    has_hooks = True

    def installed_program(self, node_modules: Path) -> Program:
        return node.program_at(node.manifest_path(node_modules, self.package, self.executable))

    def own_program(self, path: Path) -> Program:
        return node.program_at(path)

    def prepare(self, setup: Setup) -> Launch:
        folder = setup.enclosure.home / ".gemini"
        folder.mkdir(exist_ok=True)
        if setup.first and setup.dialog != "trust":
            trusted = {str(setup.enclosure.work): "TRUST_FOLDER"}
            (folder / "trustedFolders.json").write_text(json.dumps(trusted), "utf-8")
        if setup.first or setup.settings or setup.hooks:
            (folder / "settings.json").write_text(
                json.dumps(merged(_settings(setup), setup.settings)), "utf-8"
            )
        environment = {
            "GEMINI_API_KEY": DUMMY_KEY,
            "GOOGLE_GEMINI_BASE_URL": setup.model_url,
            # Without it a warning about colours stands above the box.
            "COLORTERM": "truecolor",
        }
        return Launch(setup.flags, environment)

    def logs_at_start(self, release: str) -> bool:
        # 0.55.1 does not, and the releases between were not measured.
        return release_order(release) >= release_order("0.72.0")

    def records(self, home: Path) -> RecordSource:
        return JsonLines(home / ".gemini/tmp", "*/chats/session-*.jsonl", record_name)

    def is_turn(self, request: Request) -> bool:
        return bool(request.tools)

    def side_answer(self, request: Request) -> str:
        # Its side requests ask for JSON, and are sent again after anything else.
        return "{}"

    def tool_call(self, action: Run | Edit | Ask, request: Request) -> ToolCall:
        return tools.call_for(action, request)


def _settings(setup: Setup) -> dict[str, Any]:
    settings: dict[str, Any] = {
        "model": {"name": MODEL},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
    }
    if setup.dialog != "login":
        settings["security"] = {"auth": {"selectedType": "gemini-api-key"}}
    if setup.hooks:
        settings["hooks"] = {
            event: [{"hooks": [{"type": "command", "command": line}]}] for event, line in setup.hooks.items()
        }
    return settings


ADAPTER = Gemini()
