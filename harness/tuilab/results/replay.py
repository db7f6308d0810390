"""A trace, read back as screens and events."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, takewhile
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import msgspec

from tuilab.errors import UsageError
from tuilab.results.events import Ended, Event
from tuilab.results.result import Result
from tuilab.results.trace import Trace, cast_of, events_of
from tuilab.terminal.emulator import Emulator
from tuilab.terminal.limits import LARGEST_SIDE
from tuilab.terminal.screen import Screen

_Side = Annotated[int, msgspec.Meta(ge=1, le=LARGEST_SIDE)]


class _Header(msgspec.Struct):
    version: Literal[2]
    width: _Side
    height: _Side
    title: str = ""


class _Tagged(msgspec.Struct):
    event: str


class Shot(NamedTuple):
    t: float
    screen: Screen


@dataclass
class Replay:
    title: str
    terminals: list[list[Shot]]
    """Each begins with an empty screen."""
    events: list[Event]
    result: Result | None = None
    baseline: Result | None = None

    @property
    def length(self) -> float:
        return max([shots[-1].t for shots in self.terminals] + [event.t for event in self.events[-1:]])

    @property
    def ending(self) -> Ended:
        return next((one for one in self.events if isinstance(one, Ended)), Ended(""))

    def screen_at(self, t: float) -> Screen:
        """Of the terminal that had drawn last by then."""
        shots = [shot for shots in self.terminals for shot in shots if shot.t <= t]
        return max(reversed(shots), key=lambda shot: shot.t).screen


def read_replay(cast: Path) -> Replay:
    if not cast.is_file():
        raise UsageError(f"there is no trace {cast}")
    casts = takewhile(Path.is_file, (cast_of(cast, number) for number in count(1)))
    try:
        logged = events_of(cast).read_text("utf-8-sig") if events_of(cast).exists() else ""
        return replay_of(Trace([one.read_text("utf-8-sig") for one in casts], logged))
    except ValueError as problem:
        raise UsageError(f"{cast} is damaged, or no asciicast of version 2: {problem}") from None


def replay_of(trace: Trace) -> Replay:
    played = [_played(cast) for cast in trace.casts]
    return Replay(played[0][0], [shots for _, shots in played], list(_events(trace.events)))


def _lines(text: str) -> list[str]:
    return [line for line in text.split("\n") if line.strip()]


def _played(cast: str) -> tuple[str, list[Shot]]:
    first, *lines = _lines(cast) or [""]
    header = msgspec.json.decode(first, type=_Header)
    emulator = Emulator((header.width, header.height))
    shots = [Shot(0.0, emulator.screen())]
    for line in lines:
        t, code, data = msgspec.json.decode(line, type=tuple[float, str, str])
        if code == "r":
            emulator.resize(*msgspec.convert(data.split("x"), tuple[_Side, _Side], strict=False))
        elif code == "o":
            emulator.feed(data.encode())
            shots.append(Shot(max(t, shots[-1].t), emulator.screen()))
    return header.title, shots


def _kinds(kind: type[Event]) -> dict[str, type[Event]]:
    return {kind.__name__: kind} | {
        name: one for sub in kind.__subclasses__() for name, one in _kinds(sub).items()
    }


def _events(text: str) -> Iterator[Event]:
    """Kinds that a later tuilab has added are passed over."""
    kinds = _kinds(Event)
    for line in _lines(text):
        if kind := kinds.get(msgspec.json.decode(line, type=_Tagged).event):
            yield msgspec.json.decode(line, type=kind)
