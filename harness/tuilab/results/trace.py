"""A trace on disk: an asciicast for each terminal, and the events on the same clock."""

import hashlib
import re
import time
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path

import msgspec
from msgspec.structs import replace

from tuilab.results import events
from tuilab.results.result import Result
from tuilab.results.store import unusual
from tuilab.terminal.tape import Tape
lazy from tuilab.results.film import Film, Frame

TRACES = "traces"
MOST_EVENTS = 5000
MOST_TERMINALS = 20
LONGEST_EVENT = 16 << 10
_LONGEST_NAME = 120


class Trace(msgspec.Struct):
    """All of it is masked."""

    casts: list[str]
    events: str

    def files(self, cast: Path) -> dict[Path, bytes]:
        casts = {cast_of(cast, number): text.encode() for number, text in enumerate(self.casts, 1)}
        return casts | {events_of(cast): self.events.encode()}


def cast_of(first: Path, terminal: int) -> Path:
    return first if terminal == 1 else first.with_suffix(f".terminal-{terminal}.cast")


def events_of(cast: Path) -> Path:
    return cast.with_suffix(".events.jsonl")


def cast_name(words: str, identity: str = "") -> str:
    """From a run's folder. Names that a file system would take for one are kept apart by a digest."""
    name = re.sub(r"[^a-z0-9_.]+", "-", words.lower()).strip("-.")[:_LONGEST_NAME]
    if name != (identity := identity or words):
        name += f"-{hashlib.sha256(identity.encode(errors='replace')).hexdigest()[:6]}"
    return f"{TRACES}/{name}.cast"


def trace_name(result: Result) -> str:
    return cast_name(
        "-".join([result.fact, result.case_id, result.agent, result.release, *unusual(result.series)])
    )


def trace_of(title: str, log: events.EventLog, tapes: Sequence[Tape], ending: events.Ended) -> Trace:
    ended = next((one.t for one in log.all(events.Ended)), time.monotonic() - log.started)
    logged = list(_bounded(log))
    films = [Film(tape, log.privacy) for tape in tapes[-MOST_TERMINALS:]]
    for film in films:
        logged += [events.LeftOut(what, t=round(at - log.started, 4)) for at, what in film.gaps]
    logged.sort(key=lambda event: event.t)
    drawn = [film.frames[-1].at - log.started for film in films if film.frames]
    end = round(max([ended, *drawn, *(event.t for event in logged[-1:])]), 4)
    if len(tapes) > MOST_TERMINALS:
        logged.append(events.LeftOut(f"the first {len(tapes) - MOST_TERMINALS} terminals", t=end))
    for number, film in enumerate(films, 1):
        if ending.summary and (text := film.scrollback()):
            logged.append(events.Scrollback(number, text, t=end))
    # A file name that is no UTF-8 leaves characters in a message that JSON cannot hold.
    logged.append(replace(ending, summary=ending.summary.encode(errors="replace").decode(), t=end))
    casts = [
        _cast(title, tape.first_size, film.frames, log.started)
        for tape, film in zip(tapes[-MOST_TERMINALS:], films, strict=True)
    ]
    return Trace(casts or [_cast(title, (80, 24), [], 0.0)], "".join(map(_line, logged)))


def _bounded(log: events.EventLog) -> Iterator[events.Event]:
    # The clean-up that follows a case would read as a crash. The frames have the screens.
    of_the_case = takewhile(lambda event: not isinstance(event, events.Ended), log)
    kept = [event for event in of_the_case if not isinstance(event, events.ScreenSaved)]
    if (excess := len(kept) - MOST_EVENTS) > 0:
        half = MOST_EVENTS // 2
        kept[half:-half] = [events.LeftOut(f"{excess:,} events", t=kept[half].t)]
    for event in kept:
        small = replace(event, capture=None) if isinstance(event, events.StepEnded) else event
        try:
            fits = len(msgspec.json.encode(small)) <= LONGEST_EVENT
        except TypeError, ValueError:  # A scenario gave a value of the wrong type, and its result says so.
            fits = False
        yield small if fits else events.LeftOut(f"one event, {type(event).__name__}", t=event.t)


def _line(value: object) -> str:
    return msgspec.json.encode(value).decode() + "\n"


def _cast(title: str, size: tuple[int, int], frames: Sequence[Frame], started: float) -> str:
    """Version 2 of the format. Each output event turns one whole frame into the next."""
    lines = [_line({"version": 2, "width": size[0], "height": size[1], "title": title})]
    before = None
    for frame in frames:
        at = round(frame.at - started, 4)
        if frame.size != size:
            size = frame.size
            lines.append(_line([at, "r", f"{size[0]}x{size[1]}"]))
        drawn = [f"\x1b[{number + 1};1H\x1b[2K{row}" for number, row in frame.rows_unlike(before)]
        if frame.title != (before.title if before else ""):
            drawn.append(f"\x1b]2;{frame.title}\x07")
        column, row = frame.cursor or (0, 0)
        drawn.append(f"\x1b[{row + 1};{column + 1}H\x1b[?25{'h' if frame.cursor else 'l'}")
        lines.append(_line([at, "o", "".join(drawn)]))
        before = frame
    return "".join(lines)
