"""Codex CLI: its daemon, its login, and tools that differ with the release."""

import json
import re
from pathlib import Path
from typing import Any

from tuilab.agents.adapter import Adapter, Launch, Setup
from tuilab.agents.codex import daemon, login, tools
from tuilab.agents.settings import merged, write_settings
from tuilab.errors import UsageError
from tuilab.install.platforms import best_build
from tuilab.install.program import Program
from tuilab.model.replies import PortableAction
from tuilab.model.wire import Request, ToolCall

# As the last check for an update would have left it, dated so that no new check is due.
_NEWER_RELEASE = {"latest_version": "99.0.0", "last_checked_at": "2099-01-01T00:00:00Z"}


class Codex(Adapter):
    has_login = True

    def installed_program(self, root: Path) -> Program:
        return self.own_program(root / self.package / "bin/codex.js")

    def own_program(self, path: Path) -> Program:
        binary = _behind_wrapper(path) if path.suffix == ".js" else path
        package = binary.parent.parent
        if (manifest := package / "codex-package.json").is_file():
            return Program((str(binary),), (package,), json.loads(manifest.read_bytes())["target"])
        return Program((str(binary),), (binary.parent,))

    def prepare(self, setup: Setup) -> Launch:
        if setup.first:
            _fill_home(setup, setup.enclosure.home / ".codex")
        launch = super().prepare(setup)
        # With the release's own bwrap on PATH, the footer has no warning that varies by host.
        env = {
            "PATH": f"{setup.program.folders[0] / 'codex-resources'}:{setup.enclosure.environment['PATH']}"
        }
        if setup.dialog == "update":
            # Codex offers an update only when it knows what installed it. Its wrapper tells it so.
            env["CODEX_MANAGED_BY_NPM"] = "1"
        return Launch(
            launch.arguments, {**launch.env, **env, **(login.environment(setup) if setup.live else {})}
        )

    def settings_files(self, setup: Setup) -> dict[str, dict[str, Any]]:
        real = {"model_provider": None, "model_providers": None, **login.settings()} if setup.live else {}
        return merged(super().settings_files(setup), {self.profile.settings.file: real})

    def mode(self, setup: Setup) -> str:
        return "daemon" if daemon.is_running(setup.enclosure) else "embedded"

    def is_turn(self, request: Request) -> bool:
        return not re.search(
            r'"thread_source":\s*"(?!user"|subagent")', request.headers.get("x-codex-turn-metadata", "")
        )

    def tool_call(self, action: PortableAction, request: Request) -> ToolCall:
        return tools.call_for(action, request)


def _behind_wrapper(wrapper: Path) -> Path:
    """The `codex` on PATH is a script that only starts the native program, so it stands for that program."""
    # In the order in which the wrapper looks: a global install, a local one, its own package.
    for holder in ("node_modules/@openai/codex-*", "../codex-*", "."):
        if binary := best_build(wrapper.parent.parent, f"{holder}/vendor/*/*/codex"):
            return binary.resolve()
    raise UsageError(
        f"{wrapper} is a wrapper, and the native program for this machine is not installed beside it; "
        "install @openai/codex with its optional dependencies, or give --bin the native program"
    )


def _fill_home(setup: Setup, home: Path) -> None:
    home.mkdir(exist_ok=True)
    daemon.prepare(home, setup.program)
    for path in daemon.files_outside(home):
        setup.enclosure.also_remove(path)
    if setup.live:
        login.lend(setup, home)
    if setup.dialog == "update":
        write_settings(home / "version.json", _NEWER_RELEASE)
    if setup.dialog == "trust":
        # Newer releases ask only about a project, and this much of a repository makes the folder one.
        (repository := setup.enclosure.work / ".git").mkdir(exist_ok=True)
        (repository / "HEAD").write_text("ref: refs/heads/main\n", "utf-8")
