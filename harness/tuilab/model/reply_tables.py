"""Replies as TOML tables, as a script file and a profile write them.

The keys are derived from the reply classes, so a table can say whatever Python can.
"""

import dataclasses
import difflib
import inspect
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, get_args, get_type_hints

from tuilab.errors import Mistake, UsageError
from tuilab.model.replies import Hold, Repeat, Reply

REPLY_CLASSES: dict[str, Any] = {
    re.sub(r"(?<!^)(?=[A-Z])", "_", kind.__name__).lower(): kind for kind in get_args(Reply)
}
"""By their key in the file."""

_COUNT = "{{count}}"


class _Gate:
    """A file that releases the holds that wait for it, each time that it is made or touched."""

    def __init__(self, path: Path) -> None:
        self.holds: list[Hold] = []
        self._path = path
        # One that an earlier run left releases nothing.
        self._used = self._stamp()

    def _stamp(self) -> int | None:
        try:
            return self._path.stat().st_mtime_ns
        except OSError:
            return None

    def look(self) -> None:
        held = [hold for hold in self.holds if hold.streaming.is_set() and not hold.dropped.is_set()]
        if held and (stamp := self._stamp()) not in (None, self._used):
            self._used = stamp
            for hold in held:
                self.holds.remove(hold)
                hold.release()


class ReplyTables:
    """Makes replies of tables, and notes which holds wait for a file."""

    def __init__(self) -> None:
        self.gates: dict[Path, _Gate] = {}

    def replies(self, value: object, place: str) -> Any:
        if isinstance(value, list):
            return [self._reply(item, f"{place}[{index}]") for index, item in enumerate(value)]
        return self._reply(value, place)

    def _reply(self, table: object, place: str) -> Any:
        if not isinstance(table, dict):
            raise Mistake(f'a reply is a table such as {{ say = "Done." }}, not {table!r}', place)
        key = _key_of(table, place)
        kind, given = REPLY_CLASSES[key], dict(table)
        if kind is Repeat and len(given) == 1 and _numbered(given[key], 1) != given[key]:
            self._reply({key: _numbered(given[key], 1)}, place)
            return Repeat(lambda count: self._reply(_numbered(table[key], count), place))
        until = given.pop("until", None) if kind is Hold else None
        reply = self._construct(key, given, place)
        if until is not None:
            if not (isinstance(until, str) and until):
                raise Mistake(f"expected the name of a file, not {until!r}", f"{place}.until")
            path = Path(until).absolute()
            self.gates.setdefault(path, _Gate(path)).holds.append(reply)
        return reply

    def _construct(self, key: str, given: dict[str, Any], place: str) -> Any:
        """The reply's own key holds the first field of its class, and the others keep their names."""
        kind = REPLY_CLASSES[key]
        first, *others = sorted(dataclasses.fields(kind), key=lambda one: bool(one.kw_only))
        parameters = {key: first} | {other.name: other for other in others}
        known = [*parameters, *(["until"] if kind is Hold else [])]
        hints = get_type_hints(kind)
        for name, value in given.items():
            if name not in parameters:
                raise Mistake(f"`{key}` takes no `{name}`; {_advice(name, known)}", place)
            if _holds_replies(hints[parameters[name].name]):
                given[name] = self.replies(value, f"{place}.{name}")
        for name, parameter in parameters.items():
            if name not in given and parameter.default is parameter.default_factory is dataclasses.MISSING:
                raise Mistake(f"`{key}` also needs `{name}`", place)
        value = given.pop(key)
        spread = inspect.getfullargspec(kind).varargs and isinstance(value, list)
        with mistakes_at(place):
            return kind(*(value if spread else [value]), **given)


def _key_of(table: dict[str, Any], place: str) -> str:
    keys = [key for key in table if key in REPLY_CLASSES]
    if len(keys) > 1:
        raise Mistake(f"`{keys[0]}` and `{keys[1]}` are two replies; give each a table of its own", place)
    if not keys:
        advice = _advice(next(iter(table), ""), REPLY_CLASSES)
        raise Mistake(f"this table names no reply; {advice}", place)
    return keys[0]


def _advice(wrong: str, known: Collection[str]) -> str:
    if close := difflib.get_close_matches(wrong.lower(), known, 1):
        return f"did you mean `{close[0]}`?"
    return f"the keys are {', '.join(known)}"


def _holds_replies(hint: object) -> bool:
    return hint in REPLY_CLASSES.values() or any(map(_holds_replies, get_args(hint)))


def _numbered(value: Any, count: int) -> Any:
    if isinstance(value, dict):
        return {key: _numbered(item, count) for key, item in value.items()}
    if isinstance(value, list):
        return [_numbered(item, count) for item in value]
    return value.replace(_COUNT, str(count)) if isinstance(value, str) else value


@contextmanager
def mistakes_at(place: str) -> Iterator[None]:
    try:
        yield
    except UsageError as problem:
        raise Mistake(problem, place) from None
