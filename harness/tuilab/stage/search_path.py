"""The stage's PATH: the shims first, then the user's programs, in a login shell too."""

import os
import shlex
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from tuilab.sandbox.inside.marks import VARIABLE
from tuilab.sandbox.interpreter import EXECUTABLE
from tuilab.sandbox.sandbox import Sandbox

_POSIX_START_FILES = (".profile", ".bashrc", ".zprofile", ".zshrc")
_FISH_START_FILE = ".config/fish/config.fish"


class SearchPath:
    def __init__(self, sandbox: Sandbox, place: Path, folders: Sequence[Path]) -> None:
        self._sandbox, self._place, self._shims = sandbox, place, place / "bin"
        self._shims.mkdir()
        callers = [Path(entry).absolute() for entry in os.get_exec_path() if entry]
        entries = [self._shims, *_program_folders(folders), *callers]
        self.text = os.pathsep.join(
            dict.fromkeys([*map(str, entries), *_entries(sandbox.environment["PATH"])])
        )
        for entry in filter(Path.is_dir, callers):
            # What an environment's `bin` runs lies beside that folder.
            is_environment = entry.name == "bin" and entry.parent != Path("/tmp")
            sandbox.show_tools(entry.parent if is_environment else entry)
        for folder in folders:
            if (python := folder / "bin/python").exists():
                sandbox.show_tools(python.resolve().parent.parent)
        self._tell_shells()

    def before(self, search_path: str) -> str:
        """A PATH of the user's own, with the shims put first."""
        return f"{self._shims}{os.pathsep}{search_path}"

    def add_agent(self, executable: str, agent: str, door: Path) -> None:
        shim = self._place / "shim.py"
        shutil.copyfile(Path(__file__).with_name("shim.py"), shim)
        words = shlex.join([EXECUTABLE, "-I", "-S", str(shim), str(door), agent])
        write_program(self._shims / executable, f'exec {words} "$@"')

    def refuse(self, executable: str) -> None:
        """The user's own copy of another agent would start with no scripted model."""
        problem = (
            f"tuilab: {executable} is not on this stage. Add it with `--also` or `lab.stage(also=[...])`."
        )
        write_program(self._shims / executable, f"echo {shlex.quote(problem)} >&2; exit 127")

    def keep_tmux_private(self, sockets: Path) -> None:
        """A program that passes tmux a bare environment would otherwise reach the user's own server."""
        if tmux := shutil.which("tmux", path=self.text):
            settings = {"TMUX_TMPDIR": str(sockets), **self._sandbox.environment}
            # Whatever the program sets itself stays.
            lines = [
                f'[ -n "${name}" ] || export {name}={shlex.quote(settings[name])}'
                for name in ("TMUX_TMPDIR", "HOME", VARIABLE)
            ]
            write_program(self._shims / "tmux", "\n".join([*lines, f'exec {shlex.quote(tmux)} "$@"']))

    def _tell_shells(self) -> None:
        """tmux starts login shells, and /etc/profile gives those a PATH of its own."""
        home = self._sandbox.home
        lines = dict.fromkeys(_POSIX_START_FILES, f'export PATH={shlex.quote(self.text)}:"$PATH"\n')
        lines[_FISH_START_FILE] = f"set -gx PATH {shlex.join(_entries(self.text))} $PATH\n"
        for name, line in lines.items():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            with (home / name).open("a", encoding="utf-8", errors="surrogateescape") as file:
                file.write(line)


def write_program(path: Path, script: str) -> None:
    path.write_text(f"#!/bin/sh\n{script}\n", "utf-8", "surrogateescape")
    path.chmod(0o755)


def _entries(search_path: str) -> list[str]:
    return search_path.split(os.pathsep)


def _program_folders(folders: Iterable[Path]) -> list[Path]:
    places = (folder / name for folder in folders for name in ("bin", "node_modules/.bin", "."))
    return [place for place in places if place.is_dir()]
