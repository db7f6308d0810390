"""All that happened in a trace, in words and in order."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import msgspec

from tuilab.errors import framed
from tuilab.report import console
from tuilab.report.markdown import printable
from tuilab.results import events
from tuilab.results.replay import Replay, Shot
from tuilab.states.reading import describe_state


class Moment(NamedTuple):
    t: float
    kind: str
    text: str


def moments(replay: Replay) -> list[Moment]:
    told = [Moment(_began(event), *words) for event in replay.events if (words := _words(event))]
    shown = [moment for shots in replay.terminals for moment in _new_rows(shots)]
    return sorted([*shown, *told], key=lambda moment: moment.t)


def _began(event: events.Event) -> float:
    return round(event.t - event.lasted, 4) if isinstance(event, events.Sent) else event.t


def _words(event: events.Event) -> tuple[str, str] | None:
    match event:
        case events.StepBegan():
            return "step", event.name
        case events.Deed():
            kind = "input" if isinstance(event, events.Sent) else "claim" if event.act.is_claim else "did"
            return kind, str(event.act)
        case events.Observed():
            return "saw", f"{event.name}: {msgspec.json.encode(event.value).decode()}"
        case events.Counted():
            return "saw", f"{event.name}: {'yes' if event.happened else 'no'}"
        case events.StateSeen():
            return "state", describe_state(event.state, event.kind)
        case events.TruthChanged():
            launch = f", launch {event.launch}" * (event.launch > 1)
            return "truth", event.state + f" ({event.activity})" * (
                event.activity not in ("", event.state)
            ) + launch
        case events.Replied():
            return "model", event.reply
        case events.Recorded():
            return "record", event.name
        case events.HookFired():
            return "hook", str(event)
        case events.LeftOut():
            return "gap", f"left out: {event.what}"
        case events.Ended():
            return ("failure", event.summary) if event.summary else ("end", "the case has run to its end")
    return None


def _new_rows(shots: list[Shot]) -> Iterator[Moment]:
    """Each row when it first shows, so that a search finds what was there only for a moment."""
    known: set[str] = set()
    for shot, following in pairwise([*shots, None]):
        assert shot
        fresh, later = [], following.screen.rows if following else []
        for number, row in enumerate(shot.screen.rows):
            # A spinner or a clock makes no new row, and one that is being typed is told when it is whole.
            words = re.sub(r"\b\d+(?:\.\d+)?(?:s|ms|m)\b|\W", "", row)
            grows = number < len(later) and later[number] != row and later[number].startswith(row)
            if words and words not in known and not grows:
                known.add(words)
                fresh.append(re.sub(r"\s{3,}", "  ", row.strip(" │┃║")))
        if fresh:
            yield Moment(shot.t, "screen", "\n".join(fresh))


def headline(replay: Replay) -> str:
    if replay.result:
        return console.headline(replay.result)
    return printable(f"{replay.title}: {replay.ending.outcome}   {replay.ending.location}".rstrip(": "))


def scrollbacks(replay: Replay) -> list[events.Scrollback]:
    return [event for event in replay.events if isinstance(event, events.Scrollback)]


def as_text(replay: Replay) -> str:
    lines = [headline(replay), *(replay.result.differences if replay.result else ())]
    for moment in moments(replay):
        lines.append(f"{moment.t:8.3f}  {moment.kind:<8}" + moment.text.replace("\n", "\n" + " " * 18))
    lines += [framed(one.text, "scrollback") for one in scrollbacks(replay)]
    lines.append(framed(console.without_blank_runs(replay.screen_at(replay.length).text), "last screen"))
    return printable("\n".join(lines))
