"""An agent described in one TOML file. docs/profiles.md describes each key."""

import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal

import msgspec

from tuilab.agents.sqlite_records import Field, Table
from tuilab.errors import UsageError
from tuilab.files import read_toml
from tuilab.states.rule_file import Mistake, RuleFile, compiled

PROTOCOL_PATHS = {"chat": "/v1", "responses": "/v1", "anthropic": "", "gemini": ""}
"""What each vendor's client expects at the end of its base URL."""

_PLACEHOLDER = re.compile(r"\{\{ *(\w+) *\}\}")
_LAUNCH_PLACEHOLDERS = ("url", "port", "key", "home", "work", "folder")
_TOOL_PLACEHOLDERS = {"run": ("command",), "edit": ("path", "text")}
_NAME = re.compile(r"[a-z][a-z0-9_-]{0,39}")
_PACKAGE = re.compile(r"(?:@\w[\w.-]*/)?\w[\w.-]*", re.ASCII)

_Wait = Annotated[float, msgspec.Meta(gt=0, le=3600)]
_Gap = Annotated[float, msgspec.Meta(ge=0, le=60)]


class Tool(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    arguments: dict[str, Any]


class Tools(msgspec.Struct, forbid_unknown_fields=True):
    run: Tool | None = None
    edit: Tool | None = None


class Records(msgspec.Struct, forbid_unknown_fields=True):
    files: str
    format: Literal["lines", "document", "sqlite"] = "lines"
    type: list[Field] = []
    skip: list[str] = []
    table: list[Table] = []

    def __post_init__(self) -> None:
        needed, other = ("table", "type") if self.format == "sqlite" else ("type", "table")
        if not getattr(self, needed) or getattr(self, other):
            raise ValueError(f'the format "{self.format}" needs `{needed}`, and takes no `{other}`')


class Dialogs(msgspec.Struct, forbid_unknown_fields=True):
    approve: str = ""
    reject: str = ""
    approval_kinds: list[str] = msgspec.field(default_factory=lambda: ["command", "edit"])
    option_keys: tuple[str, str] = ("Up", "Down")
    at_start: dict[str, str] = {}
    """The option to choose, by the kind of a start-up dialog."""


class Timing(msgspec.Struct, forbid_unknown_fields=True):
    """Each overrides the `Adapter` attribute of its name."""

    start_timeout: _Wait | None = None
    timeout: _Wait | None = None
    enter_gap: _Gap | None = None
    paste_gap: _Gap | None = None
    dialog_grace: _Gap | None = None
    cpu_share: Annotated[float, msgspec.Meta(gt=0, le=256)] | None = None
    memory_mb: Annotated[int, msgspec.Meta(gt=0)] | None = None


class Profile(RuleFile, msgspec.Struct, forbid_unknown_fields=True):
    """One with only screen rules is enough for the classifier."""

    name: str = ""
    title: str = ""
    command: list[str] = []
    protocol: str = ""
    package: str = ""
    release: str = ""
    folders: list[str] = []
    # The values are checked by hand, because msgspec would not name the key of a wrong one.
    env: dict[str, Any] = {}
    files: dict[str, Any] = {}
    ready: str = ""
    side_request: str = ""
    tools: Tools = msgspec.field(default_factory=Tools)
    records: list[Records] = []
    dialogs: Dialogs = msgspec.field(default_factory=Dialogs)
    timing: Timing = msgspec.field(default_factory=Timing)


def read_profile(path: Path) -> Profile:
    profile = read_toml(path, Profile)
    profile.protocol = profile.protocol.lower()
    try:
        _check_values(profile)
        _check_launch(profile)
    except Mistake as mistake:
        raise UsageError(f"{path}: {mistake}") from None
    return profile


def runnable_name(profile: Profile, path: Path, taken: Collection[str]) -> str:
    """The agent's name, if the profile has all that a launch needs."""
    name = (profile.name or path.stem).lower()
    problem = None
    if missing := [key for key in ("command", "protocol") if not getattr(profile, key)]:
        problem = Mistake("this key is needed to run the agent", missing[0])
    elif not _NAME.fullmatch(name):
        problem = Mistake(
            f"{name!r} cannot name an agent; use a letter, then letters, digits, - and _", "name"
        )
    elif name in taken:
        problem = Mistake(f"{name!r} is a built-in agent; give the profile a name of its own", "name")
    if problem:
        raise UsageError(f"{path}: {problem}")
    return name


def filled(value: Any, placeholders: Mapping[str, str]) -> Any:
    """`value` with each `{{name}}` replaced, in one pass, so that what is put in stays text."""
    if isinstance(value, str):
        return _PLACEHOLDER.sub(lambda match: placeholders[match[1]], value)
    if isinstance(value, dict):
        return {key: filled(item, placeholders) for key, item in value.items()}
    if isinstance(value, list):
        return [filled(item, placeholders) for item in value]
    return value


def names_its_folder(profile: Profile) -> bool:
    texts = _texts([profile.command, profile.env, profile.files], "")
    return any("folder" in _PLACEHOLDER.findall(text) for text, _ in texts)


def _check_values(profile: Profile) -> None:
    if profile.protocol and profile.protocol not in PROTOCOL_PATHS:
        raise Mistake(f"{profile.protocol!r} is not one of {', '.join(PROTOCOL_PATHS)}", "protocol")
    if profile.package and not _PACKAGE.fullmatch(profile.package):
        raise Mistake("give the name of an npm package, with no release", "package")
    if profile.release and not re.fullmatch(r"\d[\w.+-]*", profile.release):
        raise Mistake("write a release such as 1.2.0", "release")
    for key in ("ready", "side_request"):
        compiled(getattr(profile, key), key)
    for index, records in enumerate(profile.records):
        _check_inside_home(records.files, f"records[{index}].files")
        if any("**" in part and part != "**" for part in records.files.split("/")):
            raise Mistake("`**` must stand alone between slashes", f"records[{index}].files")
    for action, placeholders in _TOOL_PLACEHOLDERS.items():
        if tool := getattr(profile.tools, action):
            _check_placeholders(tool.arguments, placeholders, f"tools.{action}.arguments")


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
    _check_placeholders(profile.command[:1], ("folder",), "command")
    for key in ("command", "env", "files"):
        _check_placeholders(getattr(profile, key), _LAUNCH_PLACEHOLDERS, key)


def _check_inside_home(name: str, key: str) -> None:
    path = PurePosixPath(name.removeprefix("~/"))
    if path.is_absolute() or ".." in path.parts or not path.parts:
        raise Mistake("give a path inside HOME, such as `.agent/config.json`", key)


def _check_placeholders(value: object, known: Collection[str], key: str) -> None:
    for text, place in _texts(value, key):
        for name in _PLACEHOLDER.findall(text):
            if name not in known:
                raise Mistake(
                    f"{{{{{name}}}}} is not a placeholder here; there are {', '.join(known)}", place
                )


def _texts(value: object, key: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield value, key
    elif isinstance(value, dict):
        for name, item in value.items():
            yield from _texts(item, f"{key}.{name}")
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _texts(item, f"{key}[{index}]")
