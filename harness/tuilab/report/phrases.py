"""Steps and events in words, as Markdown."""

import re
from collections.abc import Iterable, Mapping
from itertools import groupby

from tuilab.report.markdown import code, codes, phrase, value
from tuilab.results.result import Result
from tuilab.results.steps import Act, Step
from tuilab.states.reading import describe_state

_PHRASES = {
    "launch": "launched",
    "launch_another": "launched another TUI",
    "submit": "sent {all}",
    "queue": "queued {all}",
    "approve": "approved",
    "reject": "rejected",
    "choose": "chose {all}",
    "press": "pressed {all}",
    "press_at_once": "pressed {all} without waiting",
    "type": "typed {all}",
    "paste": "pasted {all}",
    "resize": "resized to {words}",
    "hang_up": "closed the terminal",
    "pause": "waited {time} ({words})",
    "watch_process": "watched {all} for {time}",
    "await_steady": "watched until nothing had changed for {time}",
    "reach": "reached {words}",
    "save_screen": "saved the screen {all}",
    "expect_text": "{all}",
    "expect_gone": "{all} goes",
    "expect_no_text": "no {all} for {time}",
    "expect_title": "title {all}",
    "expect_style": "styled {all}",
    "expect_cursor": "cursor at {all}",
    "expect_state": "{words}",
    "expect_dialog": "{first} dialog",
    "expect_still": "still {words} after {time}",
    "expect_exit": "exits with status {words}",
    "expect_records": "records {all}",
    "expect_records_among": "records {all} among others",
    "expect_no_records": "no {all} record for {time}",
    "expect_process": "{all} runs",
    "expect_process_gone": "{all} ends",
    "expect_process_lives": "{all} still runs after {time}",
    "expect_no_process": "no process {all} for {time}",
    "expect_file": "{all} exists",
    "expect_no_file": "no file {all} after {time}",
    "expect_hook": "the {all} hook fires",
    "expect_no_hook": "no {all} hook for {time}",
    "expect_requests": "model requests: {words}",
    "expect_no_request": "no model request for {time}",
    "expect_that": "{words}",
}
_ON_SCREEN = ("expect_text", "expect_gone", "expect_no_text", "expect_title", "expect_still")
_SAID_BY_THE_STEP = ("expect_state", "expect_dialog", "expect_exit", "expect_records", "expect_records_among")


def event_phrase(event: Act) -> str:
    time = f"{event.declared or 0:g} s"
    template = _PHRASES.get(event.kind, f"{event.kind} {{all}}")
    if event.declared == 0:
        template = re.sub(r" (?:for|after) \{time\}", "", template)
    words = template.format(
        all=code(event.seen) if event.seen else codes(event.args),
        words=phrase(" ".join(event.args)),
        first=phrase("".join(event.args[:1])),
        time=time,
    )
    gap = f", {time} apart" if event.kind.startswith("press") and event.declared else ""
    return words.replace("no  record", "no record") + gap


def screen_phrase(step: Step) -> str:
    shown = [event_phrase(event) for event in step.events if event.kind in _ON_SCREEN]
    state = describe_state(step.state, step.kind)
    if not any(event.kind == "expect_still" and event.args == [state] for event in step.events):
        shown.append("none" if step.state == "exited" else phrase(state))
    return "; ".join(dict.fromkeys(shown))


def records_phrase(step: Step) -> str:
    windows = [one.declared or 0 for one in step.events if one.kind == "expect_no_records" and not one.args]
    if not step.records:
        return f"none for {sum(windows):g} s" if sum(windows) else "none"
    unclaimed = step.open_ended and not any(event.kind.startswith("expect_records") for event in step.events)
    runs = [(code(name), len(list(same))) for name, same in groupby(step.records)]
    listed = ", ".join(name if count == 1 else f"{name} ×{count}" for name, count in runs)
    return listed + (" (these may vary)" if unclaimed else " (in any order)" * step.unordered)


def tui_phrase(step: Step) -> str:
    statuses = [event.args[0] for event in step.events if event.kind == "expect_exit"]
    return "runs" if step.state != "exited" else f"exits with {statuses[-1]}" if statuses else "exits"


def other_phrases(step: Step) -> list[str]:
    """The claims and observations that are not about the screen, the records added or the exit."""
    claims = [
        event
        for event in step.events
        if event.is_claim
        and event.kind not in _ON_SCREEN + _SAID_BY_THE_STEP
        and (event.kind != "expect_no_records" or event.args or step.records)
    ]
    return [*map(event_phrase, claims), *observed_phrases(step.observed)]


def observed_phrases(observed: Mapping[str, object]) -> list[str]:
    return [f"{phrase(name)}: {value(seen)}" for name, seen in observed.items()]


def rate_phrases(result: Result) -> list[str]:
    return [f"{phrase(name)}: {count} of {trials}" for name, (count, trials) in result.rates.items()]


def outcome_phrase(result: Result) -> str:
    """Empty for a result that simply holds."""
    if result.outcome == "holds":
        return ""
    where = f" at “{phrase(result.failure.step)}”" if result.failure and result.failure.step else ""
    why = phrase(result.reason) or "; ".join(map(phrase, result.differences))
    failure = code(result.failure.first_line) if result.failure else ""
    return f"**{result.outcome}**{where}: " + " ".join(
        filter(None, [why, f"({failure})" if why and failure else failure])
    )


def declared_times(events: Iterable[Act]) -> list[str]:
    return list(dict.fromkeys(event_phrase(event) for event in events if event.declared))
