"""Finds and follows the logs that a profile names."""

import glob
from collections.abc import Callable, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

import msgspec

from tuilab.agents.profile import IN_WORK, Records
from tuilab.agents.records import LONGEST_RECORD, MALFORMED, WITHHELD, JsonLines, Record, RecordSource
from tuilab.agents.sqlite_records import SqliteRows
from tuilab.errors import TuilabError, Unsupported, UsageError

_UNREAD = {MALFORMED, WITHHELD}
_OPENINGS = {"lines": b"{", "document": b"{", "sqlite": b"SQLite format 3"}


class JsonDocument:
    """A session kept as one JSON file, which is written anew as its list of records grows."""

    def __init__(self, path: Path, type_paths: Sequence[str], details: Sequence[str] = ()) -> None:
        self._path, self._type_paths, self._details = path, type_paths, details
        self._reported = 0
        self._is_blank = True

    def new_records(self) -> list[str]:
        try:
            if self._path.stat().st_size > LONGEST_RECORD:
                raise TuilabError(
                    f"{self._path.name} is over {LONGEST_RECORD // 2**20} MB, too long to follow"
                )
            document = Record(self._path.read_bytes())
            names = next(filter(None, (self._names(document, path) for path in self._type_paths)), [])
            self._is_blank = not names and any(map(document.ends_in_empty_list, self._type_paths))
        except FileNotFoundError, ValueError, RecursionError, msgspec.DecodeError:
            # It was caught between being emptied and being written.
            return []
        new = names[self._reported :]
        self._reported += len(new)
        return new

    def is_blank(self) -> bool:
        return self._is_blank

    def _names(self, document: Record, path: str) -> list[str]:
        items = document.split(path) if self._details else None
        return [one.detailed(name, self._details) for one in items or [document] for name in one.types(path)]


class Logs:
    def __init__(
        self, home: Path, work: Path, logs: Sequence[Records], name: Callable[[Record, Records], str | None]
    ) -> None:
        self._home, self._work, self._logs, self._name = home, work, logs, name
        self._sources: dict[tuple[int, Path], RecordSource] = {}
        self._heard: set[int] = set()
        """The indexes of the logs from which a record was ever read."""
        self._typed: set[int] = set()
        """Those in which a line had a type, even if the adapter left it out."""

    def new_records(self) -> list[str]:
        return [name for names in self.new_by_file().values() for name in names]

    def new_by_file(self) -> dict[Path, list[str]]:
        """A file is most often one session of the agent.

        A log that rotates is given as its folder, and always, since its records may all have gone.
        """
        found: dict[Path, list[str]] = {}
        for index, log in enumerate(self._logs):
            folder = self._work if log.files.startswith(IN_WORK) else self._home
            for path in _files(folder, log.files.removeprefix(IN_WORK).removeprefix("~/")):
                if (index, path) not in self._sources:
                    self._sources[index, path] = self._source(log, path, partial(self._line_name, index))
                if log.rotates:
                    found.setdefault(path.parent, [])
                for name in self._sources[index, path].new_records():
                    if name not in _UNREAD:
                        self._heard.add(index)
                    if not any(fnmatchcase(name, pattern) for pattern in log.skip):
                        found.setdefault(path.parent if log.rotates else path, []).append(name)
        return found

    def check_followed(self, prompted: bool) -> None:
        """Raise if silence may only mean that the profile looks in the wrong place.

        `prompted` says that a prompt has reached the model.
        """
        if not self._logs:
            raise Unsupported("the profile has no [[records]], so nothing is known about them")
        for index, log in enumerate(self._logs):
            if index not in self._heard and (other := self._stray_log(log)):
                found = "no record" if any(number == index for number, _ in self._sources) else "no file"
                raise UsageError(
                    f"`records[{index}].files` matches {found}, but there are records in ~/{other}"
                )
        for (index, path), source in self._sources.items():
            if index not in self._heard | self._typed and not source.is_blank():
                key = "table" if self._logs[index].format == "sqlite" else "type"
                raise UsageError(
                    f"{path.name} is not empty, and no record was ever read from it: "
                    f"check `records[{index}].{key}` in the profile"
                )
        if prompted and not self._heard and not any(log.late for log in self._logs):
            raise UsageError(
                "a prompt has reached the model, and no record was ever read: check `files` and `type` in "
                "the profile's [[records]], or set `late = true` there if the log comes only when a turn ends"
            )

    def _stray_log(self, log: Records) -> Path | None:
        """A file that no log matches, and that has records such as this one's, whatever its name."""
        home, followed = self._home.resolve(), {path for _, path in self._sources}
        for path in _files(home, "**/*"):
            if path not in followed and path.is_relative_to(home) and self._has_records(log, path):
                return path.relative_to(home)
        return None

    def _has_records(self, log: Records, path: Path) -> bool:
        # A package.json on one line has a `type` too.
        if log.format == "lines" and path.suffix == ".json" and not log.files.endswith(".json"):
            return False
        # A file that has gone or cannot be read is no log of the agent's.
        with suppress(OSError, TuilabError), path.open("rb") as file:
            if file.read(64).lstrip().startswith(_OPENINGS[log.format]):
                source = self._source(log, path, lambda record: self._name(record, log))
                return bool(set(source.new_records()) - _UNREAD)
        return False

    def _line_name(self, index: int, record: Record) -> str | None:
        log = self._logs[index]
        if (name := self._name(record, log)) is None and record.type(*log.type):
            self._typed.add(index)
        return name

    def _source(self, log: Records, path: Path, name: Callable[[Record], str | None]) -> RecordSource:
        if log.format == "sqlite":
            return SqliteRows(path, log.table)
        if log.format == "document":
            return JsonDocument(path, log.type, log.details)
        return JsonLines(path.parent, glob.escape(path.name), name)


def _files(folder: Path, pattern: str) -> list[Path]:
    # Resolved, because a link to a session's folder would count its records twice.
    return sorted({path.resolve() for path in folder.glob(pattern) if path.is_file()})
