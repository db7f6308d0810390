"""A driver file: the commands by which a program starts an agent, prompts it and reads its state."""

import re
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, get_args

import msgspec

from tuilab.errors import UsageError
from tuilab.files import read_toml
from tuilab.states.reading import State

_PLACEHOLDER = re.compile(r"""(["']?)\{\{ *(\w+) *\}\}\1""")
_PLACEHOLDERS = ("agent", "folder", "python", "prompt")
_VERBS = ("start", "send", "state", "interrupt", "approve")

_Line = str | list[str]
_Seconds = Annotated[float, msgspec.Meta(gt=0, le=3600)]


class _File(msgspec.Struct, forbid_unknown_fields=True):
    start: _Line
    send: _Line
    state: _Line
    interrupt: _Line
    approve: _Line | None = None
    states: dict[str, _Line] = {}
    folders: list[str] = []
    env: dict[str, str] = {}
    patience: _Seconds = 10.0
    timeout: _Seconds = 120.0


class Driver:
    """docs/drive.md describes each key."""

    def __init__(self, path: Path) -> None:
        self.path, self._file = path, read_toml(path, _File)
        self.folder = path.resolve().parent
        self.env, self.patience, self.timeout = self._file.env, self._file.patience, self._file.timeout
        self.folders = [self.folder / Path(name).expanduser() for name in self._file.folders]
        self.can_approve = self._file.approve is not None
        for index, folder in enumerate(self.folders):
            self._require(folder.exists(), f"{folder} does not exist", f"folders[{index}]")
        for verb in _VERBS if self.can_approve else _VERBS[:-1]:
            self._check_command(verb)
        states = get_args(State)
        self._meanings = {state: state for state in states}
        for state, words in self._file.states.items():
            self._require(state in states, f"the states are {', '.join(states)}", f"states.{state}")
            self._meanings |= {word.strip().lower(): state for word in _listed(words)}

    def command(self, verb: str, agent: str, prompt: str = "") -> list[str]:
        values = {"agent": agent, "folder": str(self.folder), "python": sys.executable, "prompt": prompt}
        line: _Line = getattr(self._file, verb)
        if isinstance(line, list):
            return [_PLACEHOLDER.sub(lambda found: found[1] + values[found[2]] + found[1], w) for w in line]
        return ["/bin/sh", "-c", _for_the_shell(line, values)]

    def meaning(self, printed: str) -> str | None:
        """The state that the last line of the `state` command's output names."""
        return self._meanings.get(printed.strip().rpartition("\n")[2].strip().lower())

    def _check_command(self, verb: str) -> None:
        words = _listed(getattr(self._file, verb))
        self._require(bool(words and words[0].strip()), "the command is empty", verb)
        known = _PLACEHOLDERS if verb == "send" else _PLACEHOLDERS[:-1]
        for _, name in _PLACEHOLDER.findall(" ".join(words)):
            problem = f"{{{{{name}}}}} is not a placeholder here; there are {', '.join(known)}"
            self._require(name in known, problem, verb)

    def _require(self, holds: bool, problem: str, key: str) -> None:
        if not holds:
            raise UsageError(f"{self.path}: {problem} - at `{key}`")


def _listed(line: _Line) -> list[str]:
    return [line] if isinstance(line, str) else line


def _for_the_shell(line: str, values: Mapping[str, str]) -> str:
    """Each value goes in by way of a variable, so that no prompt can end a quotation or run as code."""

    def reference(found: re.Match[str]) -> str:
        quote, variable = _open_quote(line[: found.start()]), f"${{tuilab_{found[2]}}}"
        if not quote:
            return f'"{variable}"'
        inner = variable if quote == '"' else f"'\"{variable}\"'"
        return found[1] + inner + found[1]

    settings = "".join(f"tuilab_{name}={shlex.quote(value)}; " for name, value in values.items())
    return settings + _PLACEHOLDER.sub(reference, line)


def _open_quote(start: str) -> str:
    """The quotation mark that is still open after this much of a shell command."""
    rest = re.sub(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*"|(?<!\S)#.*|(['"][\s\S]*)""", r"\1", start)
    return next((character for character in rest if character in "'\""), "")
