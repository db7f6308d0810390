"""Follows an agent's log for the types of its records. Nothing else of a record leaves this module."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import msgspec

MALFORMED = "(malformed)"
WITHHELD = "(withheld)"
OVERSIZED = "(oversized)"
LONGEST_RECORD = 64 * 2**20

# Words joined by separators or capitals. Digits only end a word, which keeps keys and ids out.
_TYPE_NAME = re.compile(r"\$?[A-Za-z]{1,32}\d{0,2}(?:[_./-](?:[A-Za-z]{1,24}\d{0,2}|\d)){0,5}")
_SURROGATE = re.compile(rb"\\u[dD][89a-fA-F][0-9a-fA-F]{2}")
_OBJECT = msgspec.json.Decoder(dict[str, msgspec.Raw])
_ARRAY = msgspec.json.Decoder(list[msgspec.Raw])


class RecordSource(Protocol):
    def new_records(self) -> list[str]:
        """The names of the records that were added since the last call."""

    def is_blank(self) -> bool:
        """Whether it plainly holds no record yet, whatever a record's type may be called."""


def type_name(value: object) -> str:
    """`value` if it looks like the name of a type."""
    looks_right = isinstance(value, str) and len(value) <= 48 and _TYPE_NAME.fullmatch(value)
    return str(value) if looks_right else WITHHELD


class Record:
    """One JSON record, of which only type names and the presence of keys can be read.

    A path is keys joined by dots, and goes through lists: `message.content.type`.
    """

    def __init__(self, line: bytes) -> None:
        try:
            self._fields = _OBJECT.decode(line)
        except msgspec.DecodeError:
            # JavaScript writes half a pair when it cuts a text inside an emoji, and msgspec refuses that.
            self._fields = _OBJECT.decode(_SURROGATE.sub(rb"\\ufffd", line))

    def types(self, path: str) -> list[str]:
        # A long value is no type name, and is not even decoded.
        return [type_name(msgspec.json.decode(raw) if len(raw) < 200 else None) for raw in self._find(path)]

    def type(self, *paths: str) -> str | None:
        """The first type name at any of the paths."""
        return next((name for path in paths for name in self.types(path)), None)

    def detailed(self, name: str, paths: Sequence[str]) -> str:
        """`name` with the type names at the paths, as in `tool_result+cancelled`."""
        return "+".join([name, *(one for path in paths for one in self.types(path))])

    def field_names(self) -> list[str]:
        """Those at the top. A deeper object may be a tool's input, whose keys are content."""
        return sorted({type_name(name) for name in self._fields})

    def has(self, path: str) -> bool:
        return any(_start(raw) != b"f" for raw in self._find(path))

    def split(self, path: str) -> list[Record] | None:
        """One record for each item of the first list on the path, to which the same path leads.

        None if there is no such list.
        """
        keys = path.split(".")
        for end in range(1, len(keys) + 1):
            for raw in self._find(".".join(keys[:end])):
                if _start(raw) == b"[":
                    opening = "".join(f'{{"{key}":' for key in keys[:end]).encode()
                    return [Record(opening + bytes(item) + b"}" * end) for item in _ARRAY.decode(raw)]
        return None

    def ends_in_empty_list(self, path: str) -> bool:
        return self.split(path) == []

    def _find(self, path: str) -> list[msgspec.Raw]:
        first, *rest = path.split(".")
        found = [self._fields[first]] if first in self._fields else []
        for key in rest:
            found = [fields[key] for raw in found for fields in _objects(raw) if key in fields]
        return [raw for raw in found if _start(raw) != b"n"]


def read_record(path: Path) -> Record | None:
    """A file that is one JSON object. None if it is anything else, as it is while it is being written."""
    try:
        return Record(path.read_bytes()) if path.is_file() and path.stat().st_size <= LONGEST_RECORD else None
    except OSError, ValueError, RecursionError, msgspec.DecodeError:
        return None


def newest_path(folder: Path, pattern: str) -> Path | None:
    try:
        return max(folder.glob(pattern), key=lambda path: path.stat().st_mtime_ns, default=None)
    except FileNotFoundError:
        return None


def newest_type(folder: Path, pattern: str, field: str) -> str:
    """The type name in `field` of the file that was written last. Empty if there is none."""
    newest = newest_path(folder, pattern)
    record = read_record(newest) if newest else None
    return (record.type(field) if record else None) or ""


def _start(raw: msgspec.Raw) -> bytes:
    """The first byte of a JSON value tells its kind."""
    return bytes(memoryview(raw)[:1])


def _objects(raw: msgspec.Raw) -> Iterator[dict[str, msgspec.Raw]]:
    opening = _start(raw)
    if opening == b"{":
        yield _OBJECT.decode(raw)
    elif opening == b"[":
        for item in _ARRAY.decode(raw):
            yield from _objects(item)


@dataclass
class _Position:
    record_start: int = 0
    scanned: int = 0


class JsonLines:
    """Follows the files under `folder` that match `pattern`. `name` gives None for a record to leave out."""

    def __init__(self, folder: Path, pattern: str, name: Callable[[Record], str | None]) -> None:
        self._folder, self._pattern, self._name = folder, pattern, name
        self._positions: dict[Path, _Position] = {}
        self._is_blank = True

    def new_records(self) -> list[str]:
        names: list[str] = []
        # Resolved, because a link to a session's folder would count its records twice.
        for path in sorted({path.resolve() for path in self._folder.glob(self._pattern)}):
            try:
                names.extend(self._follow(path, self._positions.setdefault(path, _Position())))
            except FileNotFoundError:
                continue
        return names

    def is_blank(self) -> bool:
        return self._is_blank

    def _follow(self, path: Path, position: _Position) -> Iterator[str]:
        # A file that is written anew with its old lines first goes on from the same place.
        if path.stat().st_size <= position.scanned:
            return
        with path.open("rb") as file:
            file.seek(position.scanned)
            while piece := file.readline(2**20):
                position.scanned += len(piece)
                if not piece.endswith(b"\n"):
                    continue
                length = position.scanned - position.record_start
                if len(piece) < length <= LONGEST_RECORD:
                    file.seek(position.record_start)
                    piece = file.read(length)
                position.record_start = position.scanned
                if name := OVERSIZED if length > LONGEST_RECORD else self._named(piece):
                    yield name

    def _named(self, line: bytes) -> str | None:
        if line.isspace():
            return None
        self._is_blank = False
        try:
            return self._name(Record(line))
        except ValueError, RecursionError, msgspec.DecodeError:
            return MALFORMED
