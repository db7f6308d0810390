"""The records of an agent that a profile describes."""

import glob
from collections.abc import Sequence
from pathlib import Path

import msgspec

from tuilab.agents.profile import Records
from tuilab.agents.records import LONGEST_RECORD, JsonLines, Record, RecordSource
from tuilab.agents.sqlite_records import SqliteRows
from tuilab.errors import TuilabError


class JsonDocument:
    """A session kept as one JSON file, which is written anew as its list of records grows."""

    def __init__(self, path: Path, type_paths: Sequence[str]) -> None:
        self._path, self._type_paths = path, type_paths
        self._reported = 0

    def new_records(self) -> list[str]:
        try:
            if self._path.stat().st_size > LONGEST_RECORD:
                raise TuilabError(
                    f"{self._path.name} is over {LONGEST_RECORD // 2**20} MB, too long to follow"
                )
            document = Record(self._path.read_bytes())
            names = next(filter(None, map(document.types, self._type_paths)), [])
        except (FileNotFoundError, ValueError, RecursionError, msgspec.DecodeError):
            # It was caught between being emptied and being written.
            return []
        new = names[self._reported :]
        self._reported += len(new)
        return new


class ProfileRecords:
    def __init__(self, home: Path, logs: Sequence[Records]) -> None:
        self._home, self._logs = home, logs
        self._sources: dict[tuple[int, Path], RecordSource] = {}

    def new_records(self) -> list[str]:
        names = []
        for index, log in enumerate(self._logs):
            pattern = log.files.removeprefix("~/")
            for path in sorted({path.resolve() for path in self._home.glob(pattern) if path.is_file()}):
                if (index, path) not in self._sources:
                    self._sources[index, path] = _source(log, path)
                names += [name for name in self._sources[index, path].new_records() if name not in log.skip]
        return names


def _source(log: Records, path: Path) -> RecordSource:
    if log.format == "sqlite":
        return SqliteRows(path, log.table)
    if log.format == "document":
        return JsonDocument(path, log.type)
    return JsonLines(path.parent, glob.escape(path.name), lambda record: record.type(*log.type))
