"""An agent described in TOML. docs/profiles.md describes each key."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal

import msgspec

from tuilab.agents.sqlite_records import Field, Table
from tuilab.errors import Mistake, UsageError
from tuilab.files import read_toml
from tuilab.states.rule_file import Rule, RuleFile, compiled
from tuilab.states.rules import Rules

PROTOCOL_PATHS = {"chat": "/v1", "responses": "/v1", "anthropic": "", "gemini": ""}
"""What each vendor's client expects at the end of its base URL."""
PROFILE_FILE, RULES_FILE = "agent.toml", "screen.toml"
IN_WORK = "{{work}}/"

_PLACEHOLDER = re.compile(r"\{\{ *(\w+)( *\| *json)? *\}\}")
_LAUNCH_PLACEHOLDERS = ("url", "port", "key", "home", "tmp", "work", "folder", "unpacked")
_TOOL_PLACEHOLDERS = {
    "run": ("command",),
    "background": ("command",),
    "edit": ("path", "text"),
    "ask": ("question", "options"),
    "mcp": ("tool",),
    "sub_agent": ("prompt",),
    "report": ("text",),
}

_Wait = Annotated[float, msgspec.Meta(gt=0, le=3600)]
_Gap = Annotated[float, msgspec.Meta(ge=0, le=60)]


class _Table(msgspec.Struct, forbid_unknown_fields=True):
    pass


class Tool(_Table):
    name: str
    arguments: dict[str, Any]
    optional: bool = False
    """Some releases or modes lack it, so a request without it is no mistake in the profile."""


class RunTool(Tool):
    """Each is laid over `arguments` for that kind of command."""

    foreground: dict[str, Any] = {}
    background: dict[str, Any] | None = None
    sandboxed: dict[str, Any] | None = None


class EditTool(Tool):
    within: str = ""
    """For a tool that wants absolute paths: a pattern whose group finds the working folder in a request."""


class AskTool(Tool):
    option: str | dict[str, Any] = "{{label}}"


class SubAgentTool(Tool):
    asks: bool = False
    """Starting one needs an approval of its own."""


class Tools(_Table):
    run: RunTool | None = None
    background: Tool | None = None
    """For an agent that starts a command in the background with another tool than `run`."""
    edit: EditTool | None = None
    ask: AskTool | None = None
    mcp: Tool | None = None
    sub_agent: SubAgentTool | None = None
    report: Tool | None = None
    """The one with which a sub-agent must hand in its answer."""


class Settings(_Table):
    file: str = ""
    values: dict[str, Any] = {}


class AnsweredDialog(Settings):
    env: dict[str, str] = {}


class HookSettings(Settings):
    values: dict[str, Any] = msgspec.field(
        default_factory=lambda: {
            "hooks": {"{{event}}": [{"hooks": [{"type": "command", "command": "{{command}}"}]}]}
        }
    )
    scripts: dict[str, str] = {}
    """In place of `values`, for an agent that finds each hook as a file: its text, by its path in HOME."""
    events: dict[str, list[str]] = {}
    """Those that it has, each with the fields of its input that hold a name from a fixed list."""


class Compaction(_Table):
    prompt: Annotated[str, msgspec.Meta(min_length=1)]
    answer: Annotated[str, msgspec.Meta(min_length=1)] = "A summary of the conversation."


class Status(_Table):
    files: str
    field: str


class Ways(_Table):
    """How its user does what portable facts do on any agent."""

    interrupt: list[str] | None = None
    """Keys."""
    compact: str | None = None
    clear: str | None = None
    plan: str | list[str] | None = None
    """A slash command, or keys."""
    propose: list[dict[str, Any]] | None = None
    """The replies with which the model submits a plan for approval, as a script file writes them."""
    resume: list[str] | None = None
    """Flags."""
    session: str | None = None
    """For `{{session}}` among those flags: a glob under HOME, whose newest match is named after it."""
    vim: dict[str, Any] | None = None
    """Settings."""
    since: dict[str, str] = {}
    """The first release that has a way. An older one would ignore the setting, and give a false result."""


DEEDS = tuple(name for name in Ways.__struct_fields__ if name not in ("session", "since"))


class DefaultFlags(_Table):
    flags: list[str]
    unless: list[str] = []
    unless_setting: str = ""


class Records(_Table):
    files: str
    format: Literal["lines", "document", "sqlite"] = "lines"
    type: list[Field] = []
    details: list[Field] = []
    skip: list[str] = []
    table: list[Table] = []
    late: bool = False
    """The first record may come only when the first turn ends."""
    rotates: bool = False
    """The files of one folder are one log, whose old files go."""

    def __post_init__(self) -> None:
        needed, other = ("table", "type") if self.format == "sqlite" else ("type", "table")
        if not getattr(self, needed) or getattr(self, other):
            raise ValueError(f'the format "{self.format}" needs `{needed}`, and takes no `{other}`')


class Race(_Table):
    """It applies to a step that added all of `when`, and with `at_exit` only if the agent has exited."""

    when: list[str] = []
    at_exit: bool = False
    any_order: bool = False
    racing: list[str] = []
    among_others: bool = False

    def __post_init__(self) -> None:
        if not (self.when or self.at_exit) and (self.any_order or self.among_others):
            raise ValueError("this would relax every step, so it needs `when` or `at_exit`")


class TruthSigns(_Table):
    turn_starts: list[str] = []
    turn_ends: list[str] | None = None
    refusal: str = ""
    approval_delay: _Gap = 0.0
    start_delay: _Gap = 0.0
    daemon: str = ""


class StageSettings(_Table):
    env: dict[str, str] = {}
    settings: dict[str, Any] = {}
    installers: list[Annotated[str, msgspec.Meta(pattern=r"^\w[\w.-]*$")]] = []


class Labels(_Table):
    approve: str | list[str] = ""
    reject: str | list[str] = ""
    """A list has the words of different releases."""
    approve_key: str = ""
    reject_key: str = ""
    """For a dialog that has no such option, as a form may not."""

    def __post_init__(self) -> None:
        if bool(self.approve) == bool(self.approve_key) or bool(self.reject) == bool(self.reject_key):
            raise ValueError("give either `approve` or `approve_key`, and either `reject` or `reject_key`")


class Dialogs(_Table):
    approve: str = ""
    reject: str = ""
    reject_key: str = ""
    """For an agent whose option to refuse is a text field, which takes no empty answer."""
    by_kind: dict[str, Labels] = {}
    """For a kind of approval whose options have other words."""
    approval_kinds: list[str] = msgspec.field(default_factory=lambda: ["command", "edit", "permission"])
    option_keys: tuple[str, str] = ("Up", "Down")
    at_start: dict[str, str] = {}
    """The option to choose, by the kind of a start-up dialog."""


class Timing(_Table):
    start_timeout: _Wait = 60.0
    timeout: _Wait = 10.0
    enter_gap: _Gap = 0.0
    paste_gap: _Gap = 0.0
    twice_gap: _Gap = 0.3
    dialog_grace: _Gap = 0.0
    record_delay: _Gap = 0.0
    cpu_share: Annotated[float, msgspec.Meta(gt=0, le=256)] = 1.0
    memory_mb: Annotated[int, msgspec.Meta(gt=0)] = 400


class Profile(RuleFile, msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    """One with only screen rules is enough for the classifier."""

    rule: list[Rule] = []
    name: str = ""
    title: str = ""
    adapter: str = ""
    command: list[str] = []
    default_flags: list[DefaultFlags] = []
    protocol: str = ""
    package: str = ""
    binary: str = ""
    runs_as: list[str] = []
    """The programs with which the launched one replaces itself."""
    unpack: list[str] = []
    """Arguments that make the program fill `{{unpacked}}` and exit."""
    release: str = ""
    folders: list[str] = []
    machine_settings: list[Annotated[str, msgspec.Meta(pattern="^/.")]] = []
    # The values are checked by hand, because msgspec would not name the key of a wrong one.
    env: dict[str, Any] = {}
    files: dict[str, Any] = {}
    settings: Settings = msgspec.field(default_factory=Settings)
    answered: dict[str, AnsweredDialog] = {}
    """What the agent keeps when a start-up dialog has been answered, by the dialog's kind."""
    hooks: HookSettings | None = None
    mcp: Settings | None = None
    compaction: Compaction | None = None
    status: Status | None = None
    ways: Ways = msgspec.field(default_factory=Ways)
    ready: str = ""
    ready_title: str = ""
    logs_at_start: bool | str = False
    queue_key: str = "Enter"
    side_request: str = ""
    side_prompt: str = ""
    side_answer: str = "Lab"
    tools: Tools = msgspec.field(default_factory=Tools)
    records: list[Records] = []
    races: list[Race] = []
    truth: TruthSigns = msgspec.field(default_factory=TruthSigns)
    stage: StageSettings = msgspec.field(default_factory=StageSettings)
    dialogs: Dialogs = msgspec.field(default_factory=Dialogs)
    timing: Timing = msgspec.field(default_factory=Timing)


def read_profile(path: Path) -> Profile:
    profile = read_toml(path, Profile)
    profile.protocol = profile.protocol.lower()
    # A file that is merely named so is named after itself, as any other.
    has_folder = path.name == PROFILE_FILE and (
        not profile.rule or path.absolute().parents[1].name == "agents"
    )
    profile.name = (profile.name or (path.resolve().parent.name if has_folder else path.stem)).lower()
    try:
        _check_values(profile)
        _check_launch(profile)
    except Mistake as mistake:
        raise UsageError(f"{path}: {mistake}") from None
    return profile


def rules_file(path: Path, profile: Profile) -> Path:
    beside = path.with_name(RULES_FILE)
    return beside if not profile.rule and path.name == PROFILE_FILE and beside.is_file() else path


def has_rules(path: Path, profile: Profile) -> bool:
    return bool(profile.rule) or rules_file(path, profile) != path


def require_rules(path: Path, profile: Profile) -> None:
    if not has_rules(path, profile):
        advice = f"write screen rules here, or in a {RULES_FILE} beside an {PROFILE_FILE}"
        raise UsageError(f"{path}: {advice}, or let `tuilab open {path}` propose them - at `rule`")


def rule_source(path: Path, profile: Profile) -> RuleFile:
    return profile if (file := rules_file(path, profile)) == path else read_toml(file, RuleFile)


def read_rules(path: Path, profile: Profile) -> Rules:
    require_rules(path, profile)
    return Rules(rule_source(path, profile), rules_file(path, profile))


def filled(value: Any, placeholders: Mapping[str, Any]) -> Any:
    """`value` with each `{{name}}` replaced, in one pass, so that what is put in stays text."""

    def meant_by(match: re.Match[str]) -> Any:
        return json.dumps(placeholders[match[1]]) if match[2] else placeholders[match[1]]

    if isinstance(value, str):
        if whole := _PLACEHOLDER.fullmatch(value):
            return meant_by(whole)
        return _PLACEHOLDER.sub(lambda match: str(meant_by(match)), value)
    if isinstance(value, dict):
        return {filled(key, placeholders): filled(item, placeholders) for key, item in value.items()}
    if isinstance(value, list):
        return [filled(item, placeholders) for item in value]
    return value


def names_its_folder(profile: Profile) -> bool:
    texts = _texts(list(_launch_values(profile).values()), "")
    return any("folder" in _placeholders_in(text) for text, _ in texts)


def _launch_values(profile: Profile) -> dict[str, Any]:
    keys = ("command", "default_flags", "env", "files", "settings", "answered")
    return {key: msgspec.to_builtins(getattr(profile, key)) for key in keys}


def _check_values(profile: Profile) -> None:
    if profile.protocol and profile.protocol not in PROTOCOL_PATHS:
        raise Mistake(f"{profile.protocol!r} is not one of {', '.join(PROTOCOL_PATHS)}", "protocol")
    releases = {"release": profile.release, "logs_at_start": profile.logs_at_start}
    for deed, first in profile.ways.since.items():
        if deed not in DEEDS:
            raise Mistake(f"{deed!r} is not one of {', '.join(DEEDS)}", "ways.since")
        releases[f"ways.since.{deed}"] = first
    for key, text in releases.items():
        if isinstance(text, str) and not re.fullmatch(r"(\d[\w.+-]*)?", text):
            raise Mistake("write a release such as 1.2.0", key)
    for key in ("ready", "ready_title", "side_request", "side_prompt"):
        compiled(getattr(profile, key), key)
    if (
        (edit := profile.tools.edit)
        and edit.within
        and compiled(edit.within, "tools.edit.within").groups != 1
    ):
        raise Mistake("needs one group, around the folder", "tools.edit.within")
    compiled(profile.truth.refusal, "truth.refusal")
    if profile.compaction:
        compiled(profile.compaction.prompt, "compaction.prompt")
    globs = {f"records[{index}].files": log.files for index, log in enumerate(profile.records)}
    if profile.ways.session:
        globs["ways.session"] = profile.ways.session
    _check_placeholders(profile.ways.resume, ("session",) if profile.ways.session else (), "ways.resume")
    if profile.status:
        globs["status.files"] = profile.status.files
    for key, pattern in (globs | {"binary": profile.binary or "*"}).items():
        _check_inside_home(pattern.removeprefix(IN_WORK), key)
        if any("**" in part and part != "**" for part in pattern.split("/")):
            raise Mistake("`**` must stand alone between slashes", key)
    for action, placeholders in _TOOL_PLACEHOLDERS.items():
        for key, value in (msgspec.to_builtins(getattr(profile.tools, action)) or {}).items():
            _check_placeholders(
                value, ("label",) if key == "option" else placeholders, f"tools.{action}.{key}"
            )


def _check_launch(profile: Profile) -> None:
    for table in ("env", "files"):
        for key, value in getattr(profile, table).items():
            if not isinstance(value, str):
                hint = "put a name with dots in quotes" if isinstance(value, dict) else "put it in quotes"
                raise Mistake(f"expected text; {hint}", f"{table}.{key}")
    for name in profile.env:
        if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
            raise Mistake("not the name of an environment variable", f"env.{name}")
    for name in profile.files:
        _check_inside_home(name, f"files.{name}")
    parts: dict[str, Settings] = {
        f"answered.{kind}": one for kind, one in profile.answered.items() if one.values
    }
    if profile.settings != Settings():
        parts["settings"] = profile.settings
    if profile.hooks and profile.hooks.scripts:
        for name, text in profile.hooks.scripts.items():
            _check_inside_home(name, f"hooks.scripts.{name}", ("event",))
            _check_placeholders(text, ("event", "command"), f"hooks.scripts.{name}")
            if "event" not in _placeholders_in(name):
                raise Mistake(
                    "each event needs its own file, so put {{event}} in it", f"hooks.scripts.{name}"
                )
    elif profile.hooks:
        parts["hooks"] = profile.hooks
        _check_placeholders(profile.hooks.values, ("event", "command"), "hooks.values")
    if profile.mcp:
        parts["mcp"] = profile.mcp
        _check_placeholders(profile.mcp.values, ("url",), "mcp.values")
    for key, part in parts.items():
        part.file = (part.file or profile.settings.file).removeprefix("~/")
        _check_inside_home(part.file, f"{key}.file")
        if part.file in (name.removeprefix("~/") for name in profile.files):
            raise Mistake("`files` writes this file too; give its content in `values`", f"{key}.file")
    _check_placeholders(profile.command[:1], ("folder",), "command")
    for key, value in _launch_values(profile).items():
        _check_placeholders(value, _LAUNCH_PLACEHOLDERS, key)


def _check_inside_home(name: str, key: str, placeholders: Collection[str] = ()) -> None:
    path = PurePosixPath(name.removeprefix("~/"))
    if path.is_absolute() or ".." in path.parts or not path.parts:
        raise Mistake("give a path inside HOME, such as `.agent/config.json`", key)
    _check_placeholders(name, placeholders, key)


def _check_placeholders(value: object, known: Collection[str], key: str) -> None:
    for text, place in _texts(value, key):
        for name in _placeholders_in(text):
            if name not in known:
                raise Mistake(
                    f"{{{{{name}}}}} is not a placeholder here; there are {', '.join(known) or 'none'}", place
                )


def _placeholders_in(text: str) -> list[str]:
    return [match[1] for match in _PLACEHOLDER.finditer(text)]


def _texts(value: object, key: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield value, key
    elif isinstance(value, dict):
        for name, item in value.items():
            yield name, f"{key}.{name}"
            yield from _texts(item, f"{key}.{name}")
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _texts(item, f"{key}[{index}]")
