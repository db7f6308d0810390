"""Hooks that tell the lab when they fire. Of their input, only names leave this module."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from tuilab.agents.records import read_record
from tuilab.errors import UsageError
from tuilab.results.events import HookFired


class Hooks:
    """`enumerations` has, by event, the fields whose value is a name from a fixed list."""

    def __init__(self, folder: Path, enumerations: Mapping[str, Sequence[str]]) -> None:
        self._folder, self._enumerations = folder, enumerations
        self._log = folder / "fired"
        self._events: set[str] = set()
        self._read = 0

    def command(self, event: str) -> str:
        if not event.isidentifier():
            raise UsageError(f"{event!r} is not the name of a hook event")
        self._events.add(event)
        self._folder.mkdir(exist_ok=True)
        # Hooks may run at the same time, so each input has a file of its own, named by the shell's id.
        return f"cat > {shlex.quote(str(self._folder))}/$$; echo {event} $$ >> {shlex.quote(str(self._log))}"

    def check_listened_for(self, event: str) -> None:
        if event not in self._events:
            raise UsageError(f"no launch listens for the {event} hook; give it `hooks=[{event!r}]`")

    def newly_fired(self) -> Iterator[HookFired]:
        if not (self._events and self._log.exists()):
            return
        *lines, _unfinished = self._log.read_text("utf-8", "replace").split("\n")
        new, self._read = lines[self._read :], len(lines)
        for event, _, shell in (line.partition(" ") for line in new):
            if event in self._events and shell.isdigit():
                yield self._without_content(event, self._folder / shell)

    def _without_content(self, event: str, path: Path) -> HookFired:
        record = read_record(path)
        path.unlink(missing_ok=True)
        if record is None:
            return HookFired(event)
        values = {name: value for name in self._enumerations.get(event, ()) if (value := record.type(name))}
        return HookFired(event, record.field_names(), values)
