"""Follows a log that is a SQLite database whose rows change in place.

Such a file may hold credentials too, so only the named fields are selected, and SQLite does the JSON.
"""

import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec

from tuilab.agents.records import MALFORMED, type_name
from tuilab.errors import TuilabError

Name = Annotated[str, msgspec.Meta(pattern=r"^\w+$")]
Field = Annotated[str, msgspec.Meta(pattern=r"^\w+(\.\w+)*$")]
"""A column, or a column of JSON and a path into it: `data.state.status`."""


_LONGEST_WRITE = 5.0
_LONGEST_VALUE = 100


class Table(msgspec.Struct, forbid_unknown_fields=True, frozen=True):
    """A new row is the record `TYPE`. When one of its `outcomes` gets a value, that is `TYPE.VALUE`."""

    name: Name
    type: Field
    outcomes: tuple[Field, ...] = ()
    passing: tuple[str, ...] = ()
    """Values that a row holds only on its way. They are left out, since a look catches them by chance."""
    created: Name = "rowid"
    updated: Name = "rowid"
    """These two columns put the records of one look in the order in which they were written."""

    @property
    def query(self) -> str:
        values = ", ".join(map(_value_of, (self.type, *self.outcomes)))
        return f"SELECT rowid, [{self.created}] + 0, [{self.updated}] + 0, {values} FROM [{self.name}]"


def _value_of(field: str) -> str:
    column, _, path = field.partition(".")
    value = f"[{column}]"
    if path:
        value = f"CASE WHEN json_valid({value}) THEN json_extract({value}, '$.{path}') END"
    return f"substr({value}, 1, {_LONGEST_VALUE})"


class _Event(NamedTuple):
    time: float
    ends_a_whole: bool
    table: int
    row: int
    name: str


class SqliteRows:
    """The first of `tables` holds wholes and the others their parts: in one tick, a whole ends last."""

    def __init__(self, path: Path, tables: Sequence[Table]) -> None:
        self._path, self._tables = path, tables
        self._reported: set[tuple[int, int, str]] = set()

    def new_records(self) -> list[str]:
        if not self._path.is_file():
            return []
        events = _read(self._path, lambda database: sorted(self._events(database)))
        new = [event for event in events if event[2:] not in self._reported]
        self._reported.update(event[2:] for event in new)
        return [event.name for event in new]

    def is_blank(self) -> bool:
        """A misspelt table gives no rows either."""
        names = _read(
            self._path, lambda database: database.execute("SELECT name FROM sqlite_master").fetchall()
        )
        present = {name.lower() for (name,) in names}
        return not self._reported and (not present or {one.name.lower() for one in self._tables} <= present)

    def _events(self, database: sqlite3.Connection) -> Iterator[_Event]:
        database.text_factory = lambda raw: raw.decode(errors="replace")
        # One transaction, so that the tables agree with each other.
        database.execute("BEGIN")
        for index, table in enumerate(self._tables):
            for row, created, updated, kind, *outcomes in _rows(database, table):
                name = MALFORMED if kind is None else type_name(kind)
                yield _Event(created or 0, False, index, row, name)
                for outcome in outcomes:
                    if outcome is not None and outcome not in table.passing:
                        ends_a_whole = index == 0 and table.updated != "rowid"
                        yield _Event(updated or 0, ends_a_whole, index, row, f"{name}.{type_name(outcome)}")


def _read[T](path: Path, query: Callable[[sqlite3.Connection], T]) -> T:
    """Takes no lock that would stop the agent: opencode exits if it meets one as it starts.

    A write-ahead log lets a reader in beside a writer. Without one, the file is read with no lock at all,
    and read again if it was written to meanwhile.
    """
    deadline = time.monotonic() + _LONGEST_WRITE
    while True:
        before = _stamps(path)
        has_log = "-wal" in before and "-shm" in before
        address = f"{path.absolute().as_uri()}?{'mode=ro&readonly_shm=1' if has_log else 'immutable=1'}"
        try:
            # A connection that stayed open would keep the agent from folding its log at exit.
            with closing(sqlite3.connect(address, uri=True, timeout=_LONGEST_WRITE)) as database:
                answer = query(database)
            if has_log or _stamps(path) == before:
                return answer
            cause = "it never stops changing"
        except sqlite3.Error as problem:
            cause = str(problem)
            if _stamps(path) == before and before.keys() <= {""}:
                deadline = 0
        if time.monotonic() > deadline:
            raise TuilabError(f"cannot read the records in {path.name}: {cause}")
        time.sleep(0.005)


def _stamps(path: Path) -> dict[str, tuple[int, int]]:
    """Of the database and of SQLite's files beside it, by their suffixes. An empty file has none."""
    stamps = {}
    for suffix in ("", "-wal", "-shm", "-journal"):
        with suppress(FileNotFoundError):
            if (found := Path(f"{path}{suffix}").stat()).st_size:
                stamps[suffix] = found.st_size, found.st_mtime_ns
    return stamps


def _rows(database: sqlite3.Connection, table: Table) -> list[Any]:
    try:
        return database.execute(table.query).fetchall()
    except sqlite3.OperationalError as problem:
        # The agent makes the file before its tables.
        if str(problem).startswith("no such table"):
            return []
        raise
