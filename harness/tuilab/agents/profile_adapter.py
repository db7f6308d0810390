"""The adapter that a profile makes."""

import os
import re
import shutil
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

import msgspec

from tuilab.agents.adapter import DUMMY_KEY, Adapter, Launch, Setup
from tuilab.agents.profile import PROTOCOL_PATHS, filled, names_its_folder, read_profile, runnable_name
from tuilab.agents.profile_records import ProfileRecords
from tuilab.agents.records import RecordSource
from tuilab.errors import TuilabError, Unsupported, UsageError
from tuilab.install import node
from tuilab.install.program import Program
from tuilab.model.replies import Ask, Edit, Run
from tuilab.model.wire import Request, ToolCall
from tuilab.states.reading import Reading
from tuilab.states.rules import Rules
from tuilab.terminal.screen import Screen


class ProfileAdapter(Adapter):
    def __init__(self, path: Path, taken_names: Collection[str] = ()) -> None:
        profile = self._profile = read_profile(path)
        self._file_name, self._folder = path.name, path.resolve().parent
        self._rules = Rules(profile, path)
        self.name = runnable_name(profile, path, taken_names)
        self.title = profile.title or self.name
        self.definition = path.read_bytes()
        self.package = profile.package
        program = filled(profile.command[0], {"folder": str(self._folder)})
        self.executable = str(self._located(program)) if "/" in program else program
        self._folders = tuple(map(self._located, profile.folders))
        for index, folder in enumerate(self._folders):
            if not folder.exists():
                raise UsageError(f"{path}: {folder} does not exist - at `folders[{index}]`")
        self.approval_kinds, self.option_keys = profile.dialogs.approval_kinds, profile.dialogs.option_keys
        for name, value in msgspec.structs.asdict(profile.timing).items():
            if value is not None:
                setattr(self, name, value)

    @property
    def rules(self) -> Rules:
        return self._rules

    @property
    def approve_label(self) -> str:  # type: ignore[override]
        return self._label("approve")

    @property
    def reject_label(self) -> str:  # type: ignore[override]
        return self._label("reject")

    def installed_program(self, node_modules: Path) -> Program:
        script = node.manifest_path(node_modules, self.package, Path(self.executable).name)
        return self._with_folders(node.program_at(script), node_modules)

    def own_program(self, path: Path) -> Program:
        # A virtual environment's Python is a link, and finds its packages only under that name.
        if (found := shutil.which(self.executable)) and Path(found).resolve() == path:
            path = Path(found).absolute() if _environment_of(Path(found)) else path
        return self._with_folders(node.program_at(path), *_runtime_of(path))

    def release_of(self, program: Program) -> str:
        try:
            return self._profile.release or super().release_of(program)
        except TuilabError as problem:
            raise TuilabError(f"{problem} If it cannot tell, set `release` in {self._file_name}") from None

    def prepare(self, setup: Setup) -> Launch:
        if setup.settings:
            raise Unsupported("a profile takes no `settings`; give the whole file with `files`")
        profile, enclosure = self._profile, setup.enclosure
        placeholders = {
            "url": setup.model_url + PROTOCOL_PATHS[profile.protocol],
            "port": str(enclosure.port),
            "key": DUMMY_KEY,
            "home": str(enclosure.home),
            "work": str(enclosure.work),
            "folder": str(self._folder),
        }
        for name, text in filled(profile.files if setup.first else {}, placeholders).items():
            path = enclosure.home / name.removeprefix("~/")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8")
        arguments = filled(profile.command[1:], placeholders)
        return Launch((*arguments, *setup.flags), filled(profile.env, placeholders))

    def is_ready(self, screen: Screen, reading: Reading, setup: Setup) -> bool:
        return reading.state == "idle" and bool(re.search(self._profile.ready, screen.text, re.MULTILINE))

    def start_answer(self, reading: Reading, setup: Setup) -> str | None:
        return self._profile.dialogs.at_start.get(reading.kind)

    def records(self, home: Path) -> RecordSource:
        return ProfileRecords(home, self._profile.records)

    def is_turn(self, request: Request) -> bool:
        if pattern := self._profile.side_request:
            return not re.search(pattern, msgspec.json.encode(request.body).decode())
        return bool(request.tools) or not self._profile.tools.run

    def tool_call(self, action: Run | Edit | Ask, request: Request) -> ToolCall:
        if isinstance(action, Ask) or (isinstance(action, Run) and (action.background or action.sandboxed)):
            raise Unsupported("a profile describes no question, background command or sandbox")
        key = "run" if isinstance(action, Run) else "edit"
        if not (tool := getattr(self._profile.tools, key)):
            raise Unsupported(f"{self._file_name} has no [tools.{key}]")
        if tool.name not in request.tools:
            offered = ", ".join(sorted(request.tools)) or "none"
            raise UsageError(
                f"{self._file_name}: {self.title} offers no tool {tool.name!r}, "
                f"but: {offered} - at `tools.{key}.name`"
            )
        return ToolCall(tool.name, filled(tool.arguments, vars(action)))

    def _label(self, key: str) -> str:
        label: str = getattr(self._profile.dialogs, key)
        if not label:
            raise Unsupported(f"{self._file_name} has no `dialogs.{key}`")
        return label

    def _located(self, name: str) -> Path:
        return Path(os.path.normpath(self._folder / Path(name).expanduser()))

    def _with_folders(self, program: Program, *more: Path) -> Program:
        own = [self._folder] if names_its_folder(self._profile) else []
        return replace(program, folders=tuple(dict.fromkeys([*program.folders, *more, *own, *self._folders])))


def _environment_of(program: Path) -> Path | None:
    root = program.absolute().parent.parent
    return root if (root / "pyvenv.cfg").is_file() else None


def _runtime_of(program: Path) -> Iterator[Path]:
    """A program that pip, pipx or uv installed needs its virtual environment, and the Python behind that."""
    if environment := _environment_of(program):
        yield environment
        yield (environment / "bin/python").resolve().parent.parent
