"""Corbits Code: its release, which only its screen tells, and the names of its records."""

import re
from contextlib import suppress
from pathlib import Path

from tuilab.agents.adapter import RELEASE, Adapter, Setup
from tuilab.agents.profile import Records
from tuilab.agents.records import Record
from tuilab.errors import TuilabError
from tuilab.files import write_files
from tuilab.install.program import Program
from tuilab.places import cache_folder
from tuilab.terminal.enclosure import Enclosure
from tuilab.terminal.terminal import Terminal

_RELEASE_ON_SCREEN = re.compile(rf"(?m)\bv({RELEASE}) *$")


class Corbits(Adapter):
    def release_of(self, program: Program) -> str:
        """It takes a launch to learn, so the answer is kept for as long as the binary stays the same."""
        binary = Path(program.command[0])
        with binary.open("rb") as file:
            if file.read(2) == b"#!":
                # A script stays the same while what it starts is rebuilt.
                return self._release_shown(program)
        status = binary.stat()
        identity = f"{binary} {status.st_size} {status.st_ctime_ns}"
        note = cache_folder() / "corbits-release"
        with suppress(OSError, ValueError):
            release, noted = note.read_text("utf-8").split(" ", 1)
            if noted == identity:
                return release
        release = self._release_shown(program)
        with suppress(OSError, TuilabError):
            write_files({note: f"{release} {identity}".encode()})
        return release

    def _release_shown(self, program: Program) -> str:
        """There is no `--version`, but the first screen has the release in a corner."""
        with Enclosure(isolated=True, offline=True, programs=program.folders) as enclosure:
            launch = self.prepare(Setup(program, "", enclosure))
            command = [*program.command, *launch.arguments]
            with Terminal(command, size=(100, 30), env=launch.env, enclosure=enclosure) as terminal:
                return terminal.expect_text(_RELEASE_ON_SCREEN, timeout=self.start_timeout)[1]

    def record_name(self, record: Record, log: Records) -> str | None:
        """A line has no type of its own, so it is named by its role or by the tool blocks in it."""
        blocks = record.types("content.type")
        if "tool_result" in blocks:
            return "tool_error" if record.has("content.isError") else "tool_result"
        return "tool_call" if "tool_call" in blocks else record.type(*log.type)
