"""An agent as the lab sees it: what its profile says, put to work. An `adapter.py` overrides the rest."""

import os
import re
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from pathlib import Path
from subprocess import TimeoutExpired
from typing import Any

import msgspec

from tuilab.agents.logs import Logs
from tuilab.agents.profile import (
    DEEDS,
    PROTOCOL_PATHS,
    AnsweredDialog,
    Profile,
    Records,
    filled,
    names_its_folder,
    rule_source,
    rules_file,
)
from tuilab.agents.records import Record, newest_path, newest_type
from tuilab.agents.settings import add_settings, merged, write_settings
from tuilab.agents.tools import call_for
from tuilab.errors import Mistake, TuilabError, Unsupported, UsageError
from tuilab.install import node, platforms, pypi
from tuilab.install.cache import UNPACKED
from tuilab.install.program import Program
from tuilab.install.releases import release_order, source_of
from tuilab.install.source import INSTALL_LIMIT
from tuilab.model.replies import PortableAction, Reply
from tuilab.model.reply_tables import ReplyTables
from tuilab.model.wire import MCP_PATH, Request, ToolCall
from tuilab.results.steps import Leeway
from tuilab.sandbox.sandbox import Sandbox
from tuilab.states.reading import Reading
from tuilab.states.rules import Rules
from tuilab.terminal.enclosure import Enclosure
from tuilab.terminal.screen import Screen
from tuilab.terminal.terminal import Terminal

DUMMY_KEY = "tuilab-dummy-key-not-a-secret"
RELEASE = r"\d+\.\d+\.\d+(?:[\w.+-]*\w)?"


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
    folder: Path | None = None
    """Where the agent starts, if not in the case's working directory."""
    port: int | None = None
    """The model's, if it is not on the enclosure's own listener."""
    mcp: bool = False
    """Whether to name the scripted MCP server in its settings."""

    @property
    def model_url(self) -> str:
        return f"http://127.0.0.1:{self.port or self.enclosure.port}"

    @property
    def work(self) -> Path:
        return self.folder or self.enclosure.work


@dataclass(frozen=True)
class Launch:
    arguments: tuple[str, ...]
    env: Mapping[str, str] = field(default_factory=dict)


class Adapter:
    has_login = False

    def __init__(self, path: Path, profile: Profile) -> None:
        self.profile, self.path = profile, path
        self._folder = path.resolve().parent
        self.name, self.title = profile.name, profile.title or profile.name
        self._rule_source = rule_source(path, profile)
        self.volatile = self._rule_source.volatile
        if self._folder.parent != Path(__file__).resolve().parent:
            _ = self.rules, self._proposal()  # A mistake in a user's profile is told at once.
        parts = {path, rules_file(path, profile), path.parent / (profile.adapter or path.name)}
        self.definition = b"".join(part.read_bytes() for part in sorted(parts))
        """A run is not resumed after this has changed."""
        try:
            self.source = source_of(profile.package) if profile.package else None
        except UsageError as problem:
            raise UsageError(f"{path}: {problem} - at `package`") from None
        self.package = self.source.package if self.source else ""
        program = filled(profile.command[0], {"folder": str(self._folder)})
        self.executable = str(self._located(program)) if "/" in program else program
        self._folders = tuple(map(self._located, profile.folders))
        for index, folder in enumerate(self._folders):
            if not folder.exists():
                raise UsageError(f"{path}: {folder} does not exist - at `folders[{index}]`")
        timing, dialogs = profile.timing, profile.dialogs
        self.start_timeout, self.timeout = timing.start_timeout, timing.timeout
        self.enter_gap, self.paste_gap, self.twice_gap = timing.enter_gap, timing.paste_gap, timing.twice_gap
        self.dialog_grace, self.record_delay = timing.dialog_grace, timing.record_delay
        self.cpu_share, self.memory_mb = timing.cpu_share, timing.memory_mb
        self.approval_kinds = list(dict.fromkeys([*dialogs.approval_kinds, *dialogs.by_kind]))
        self.option_keys = dialogs.option_keys
        self.queue_key, self.has_hooks, self.truth = profile.queue_key, bool(profile.hooks), profile.truth

    @cached_property
    def rules(self) -> Rules:
        """Compiled on first use, since `tuilab with` reads no screen and should start at once."""
        return Rules(self._rule_source, rules_file(self.path, self.profile))

    @property
    def approve_label(self) -> str:
        return self._label("approve")

    @property
    def reject_label(self) -> str:
        return self._label("reject")

    def answer_to(self, kind: str, *, approve: bool) -> tuple[list[str], str]:
        """The labels that its option may have, or else the key that answers an approval of this kind."""
        if own := self.profile.dialogs.by_kind.get(kind):
            labels, key = (own.approve, own.approve_key) if approve else (own.reject, own.reject_key)
            return [labels] if isinstance(labels, str) else labels, key
        if approve:
            return [self.approve_label], ""
        return [self.reject_label], self.profile.dialogs.reject_key

    def installed_program(self, root: Path) -> Program:
        """Find the program among the files of a release."""
        assert self.source
        if self.profile.binary and (binary := platforms.best_build(root, self.profile.binary)):
            return self._with_folders(Program((str(binary),), (binary.parent,)))
        program = self.source.program(root, Path(self.executable).name)
        # Older releases may be scripts. Any other file there is a stub that an install script would replace.
        if self.profile.binary and len(program.command) == 1:
            raise TuilabError(f"this release has no {self.title} binary for this platform")
        return self._with_folders(program, root)

    def unpack(self, program: Program, folder: Path) -> None:
        """Let the program unpack itself once, contained as in a case, and keep what it made in `folder`."""
        with Enclosure(isolated=True, programs=program.folders) as enclosure:
            (made := enclosure.home / UNPACKED).mkdir()
            env = self.prepare(Setup(program, "", enclosure)).env
            process = enclosure.spawn([*program.command, *self.profile.unpack], env=env)
            with suppress(TimeoutExpired):
                if process.wait(INSTALL_LIMIT / 2) == 0 and any(made.iterdir()):
                    shutil.move(made, folder)
                    return
        raise TuilabError(f"it did not fill {{{{unpacked}}}} and exit - at `unpack` in {self.path.name}")

    def own_program(self, path: Path) -> Program:
        """The same for `--bin`."""
        # A virtual environment's Python is a link, and finds its packages only under that name.
        if (found := shutil.which(self.executable)) and Path(found).resolve() == path:
            path = Path(found).absolute() if any(pypi.runtime_of(Path(found))) else path
        return self._with_folders(node.program_at(path), *pypi.runtime_of(path))

    def release_of(self, program: Program) -> str:
        if self.profile.release:
            return self.profile.release
        with (
            Enclosure(isolated=True, programs=program.folders) as enclosure,
            Terminal([*program.command, "--version"], enclosure=enclosure) as terminal,
        ):
            terminal.expect_exit(timeout=self.start_timeout)
            if version := re.search(RELEASE, terminal.history()):
                return version[0]
        raise TuilabError(
            f"`{program.command[-1]} --version` names no release; is it {self.title}? "
            f"If it cannot tell, set `release` in {self.path.name}"
        )

    def hide_machine_settings(self, sandbox: Sandbox) -> list[str]:
        """Keep an administrator's settings from the agent. Gives the files that it can still read."""
        left = [Path(name) for name in self.profile.machine_settings if not sandbox.hide(name)]
        return [str(file) for path in left for file in (path, *sorted(path.rglob("*"))) if file.is_file()]

    def prepare(self, setup: Setup) -> Launch:
        """Fill HOME so that the agent starts with no dialog but `setup.dialog`, and asks before commands."""
        profile, home, placeholders = self.profile, setup.enclosure.home, self.placeholders(setup)
        if setup.settings and not profile.settings.file:
            raise Unsupported(f"{self.path.name} has no `settings.file`; give the whole file with `files`")
        _write_texts(home, filled(profile.files if setup.first else {}, placeholders))
        for hook in _hook_placeholders(setup) if profile.hooks else ():
            _write_texts(home, filled(profile.hooks and profile.hooks.scripts, hook), executable=True)
        # A later launch finds what the agent has kept, unless it brings settings of its own.
        renewed = {profile.settings.file, (profile.hooks or profile.settings).file}
        for name, values in self.settings_files(setup).items():
            if setup.first or (name in renewed and (setup.settings or setup.hooks)):
                write_settings(
                    home / name, merged(values, setup.settings if name == profile.settings.file else {})
                )
        if setup.mcp:
            self._add_mcp_server(setup)
        if setup.folder and setup.dialog != "trust":
            self.trust(setup)
        arguments = filled([*profile.command[1:], *self.default_flags(setup)], placeholders)
        env = {name: value for answer in self._answers(setup) for name, value in answer.env.items()}
        return Launch((*arguments, *self._with_session(setup)), filled(profile.env | env, placeholders))

    def placeholders(self, setup: Setup) -> dict[str, str]:
        return {
            "url": setup.model_url + PROTOCOL_PATHS[self.profile.protocol],
            "port": setup.model_url.rpartition(":")[2],
            "key": DUMMY_KEY,
            "home": str(setup.enclosure.home),
            "tmp": str(setup.enclosure.tmp),
            "work": str(setup.work),
            "folder": str(self._folder),
            "unpacked": str(setup.program.unpacked or setup.enclosure.home / UNPACKED),
        }

    def settings_files(self, setup: Setup) -> dict[str, dict[str, Any]]:
        """The content of each, by its path in HOME, before the scenario's own `settings`."""
        profile = self.profile
        answered = [answer for answer in self._answers(setup) if answer.values]
        parts = [(part, self.placeholders(setup)) for part in (profile.settings, *answered) if part.file]
        if profile.hooks and not profile.hooks.scripts:
            parts += [(profile.hooks, hook) for hook in _hook_placeholders(setup)]
        files: dict[str, dict[str, Any]] = {}
        for part, placeholders in parts:
            values = filled(part.values, placeholders)
            files[part.file] = merged(files.get(part.file, {}), values, join_lists=True)
        return files

    def trust(self, setup: Setup) -> None:
        """Add `setup.work` to the folders that the agent trusts, and change nothing else."""
        if (part := self.profile.answered.get("trust")) and part.values:
            add_settings(setup.enclosure.home / part.file, filled(part.values, self.placeholders(setup)))

    def default_flags(self, setup: Setup) -> list[str]:
        """Those of the profile's flags for which the caller has made no choice of their own."""
        given = {flag.partition("=")[0] for flag in setup.flags}

        def is_set(key: str) -> bool:
            # None is a choice too: that of the agent's own default.
            found: Any = setup.settings
            for name in key.split("."):
                if not (isinstance(found, Mapping) and name in found):
                    return False
                found = found[name]
            return True

        wanted = (one for one in self.profile.default_flags if not given & {*one.flags[:1], *one.unless})
        return [flag for one in wanted if not is_set(one.unless_setting) for flag in one.flags]

    def is_ready(self, screen: Screen, reading: Reading, setup: Setup) -> bool:
        """Whether a prompt typed now would reach the model."""
        shown = re.search(self.profile.ready, screen.text, re.MULTILINE)
        return reading.state == "idle" and bool(shown and re.search(self.profile.ready_title, screen.title))

    def logs_at_start(self, release: str) -> bool:
        """Whether it writes a record some time after it has drawn its box. A launch then waits for that."""
        since = self.profile.logs_at_start
        return since if isinstance(since, bool) else release_order(release) >= release_order(since)

    def start_answer(self, reading: Reading, setup: Setup) -> str | None:
        """The option to choose in a start-up dialog that no setting can prevent."""
        return self.profile.dialogs.at_start.get(reading.kind)

    def mode(self, setup: Setup) -> str:
        """How the agent really runs, where it has more than one way."""
        return ""

    def records(self, home: Path, work: Path | None = None) -> Logs:
        return Logs(home, work or home / "work", self.profile.records, self.record_name)

    def record_name(self, record: Record, log: Records) -> str | None:
        """The name of one line of a log, or None to leave it out."""
        name = record.type(*log.type)
        return name and record.detailed(name, log.details)

    def leeway(self, added: Sequence[str], exited: bool) -> Leeway:
        """How another run may differ in a step that added these records, and perhaps ended in an exit."""
        races = (one for one in self.profile.races if {*one.when} <= {*added} and (exited or not one.at_exit))
        each = (Leeway(one.any_order, frozenset(one.racing), one.among_others) for one in races)
        return reduce(Leeway.__or__, each, Leeway())

    def is_turn(self, request: Request) -> bool:
        """False for a side request, such as one for a title."""
        profile = self.profile
        if profile.side_prompt and _ends_with_prompt(request, profile.side_prompt):
            return False
        if profile.side_request:
            return not re.search(profile.side_request, msgspec.json.encode(request.body).decode())
        return bool(request.tools) or not profile.tools.run

    def side_answer(self, request: Request) -> str:
        return self.profile.side_answer

    def tool_call(self, action: PortableAction, request: Request) -> ToolCall:
        """Pick from the tools that the request offers, or raise `Unsupported`."""
        return call_for(action, request, self.profile, self.path.name)

    def summary(self, request: Request) -> str:
        """What to answer by default, if the request is for a summary that compacts the conversation."""
        compaction = self.profile.compaction
        return compaction.answer if compaction and _ends_with_prompt(request, compaction.prompt) else ""

    def report_call(self, text: str, request: Request) -> ToolCall | None:
        tool = self.profile.tools.report
        offered = tool and tool.name in request.tools
        return ToolCall(tool.name, filled(tool.arguments, {"text": text})) if tool and offered else None

    def way_to(self, deed: str, release: str) -> Any:
        if deed not in DEEDS:
            raise UsageError(f"{deed!r} is not one of the ways that a profile gives: {', '.join(DEEDS)}")
        if (way := getattr(self.profile.ways, deed)) is None:
            raise Unsupported(f"the profile of {self.title} has no `ways.{deed}`")
        if (first := self.profile.ways.since.get(deed)) and release_order(release) < release_order(first):
            raise Unsupported(f"{self.title} has `ways.{deed}` only since {first}")
        return self._proposal() if deed == "propose" else way

    def _proposal(self) -> list[Reply]:
        try:
            return list(ReplyTables().replies(self.profile.ways.propose or [], "ways.propose"))
        except Mistake as mistake:
            raise UsageError(f"{self.path}: {mistake}") from None

    def status(self, home: Path) -> str:
        """What the agent's own status file says. Empty if there is none."""
        status = self.profile.status
        return newest_type(home, status.files.removeprefix("~/"), status.field) if status else ""

    def _with_session(self, setup: Setup) -> list[str]:
        """The caller's flags, with the last session's name in those that came from `ways.resume`."""
        ways = self.profile.ways
        if not (ways.session and ways.resume and {*ways.resume} <= {*setup.flags}):
            return list(setup.flags)
        if not (last := newest_path(setup.enclosure.home, ways.session.removeprefix("~/"))):
            raise UsageError(f"{self.path.name}: there is no session to resume - at `ways.session`")
        return [filled(flag, {"session": last.stem}) if flag in ways.resume else flag for flag in setup.flags]

    def _add_mcp_server(self, setup: Setup) -> None:
        if not (part := self.profile.mcp):
            raise Unsupported(f"the profile of {self.title} has no [mcp]")
        values = filled(part.values, {"url": setup.model_url + MCP_PATH})
        own = setup.settings if part.file == self.profile.settings.file else {}
        add_settings(setup.enclosure.home / part.file, merged(values, own))

    def _answers(self, setup: Setup) -> list[AnsweredDialog]:
        return [answer for kind, answer in self.profile.answered.items() if kind != setup.dialog]

    def _label(self, key: str) -> str:
        if not (label := getattr(self.profile.dialogs, key)):
            raise Unsupported(f"{self.path.name} has no `dialogs.{key}`")
        return str(label)

    def _located(self, name: str) -> Path:
        return Path(os.path.normpath(self._folder / Path(name).expanduser()))

    def _with_folders(self, program: Program, *more: Path) -> Program:
        own = [self._folder] if names_its_folder(self.profile) else []
        return replace(program, folders=tuple(dict.fromkeys([*program.folders, *more, *own, *self._folders])))


def _hook_placeholders(setup: Setup) -> list[dict[str, str]]:
    return [{"event": event, "command": line} for event, line in setup.hooks.items()]


def _write_texts(home: Path, texts: Mapping[str, str], *, executable: bool = False) -> None:
    for name, text in texts.items():
        path = home / name.removeprefix("~/")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
        if executable:
            path.chmod(0o755)


def _ends_with_prompt(request: Request, pattern: str) -> bool:
    return any(re.search(pattern, one.text) for one in request.messages[-1:] if one.role == "user")
