"""Acts, steps and outcomes in a reader's words, as Markdown."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

from tuilab.report.markdown import code, counted, in_words, phrase, quote, sentence, value
from tuilab.results.result import Failure, Result
from tuilab.results.steps import Act, Step
from tuilab.states.reading import describe_state
from tuilab.terminal.wording import ending

BRIEF_WINDOW = 0.5
"""A document says once that an absence was watched for up to this long, and then names only longer times."""

_PHRASES = {
    "launch": "launched the agent",
    "launch_another": "launched another TUI",
    "submit": "sent {text}",
    "queue": "queued {text}",
    "approve": "approved",
    "reject": "declined",
    "choose": "chose {text}",
    "press": "pressed {keys}",
    "press_at_once": "pressed {keys} without waiting",
    "type": "typed {text}",
    "paste": "pasted {text}",
    "click": "clicked {text}",
    "scroll": "turned the wheel by {words}",
    "drag": "dragged the mouse {words}",
    "focus": "turned the terminal's focus {words}",
    "signal": "sent the signal {text}",
    "resize": "resized the terminal to {words}",
    "hang_up": "closed the terminal",
    "pause": "waited {seconds} ({words})",
    "watch_process": "watched {text} for {seconds}",
    "await_steady": "waited until nothing changed",
    "reach": "set up “{words}”",
    "save_screen": "saved the screen {text}",
    "stage_spawn": "started {text}",
    "stage_run": "ran {text}",
    "expect_truth": "the agent is really {words}",
    "expect_text": "{text} shows",
    "expect_gone": "{text} goes away",
    "expect_no_text": "{text} does not show{during}",
    "expect_title": "the title has {text}",
    "expect_style": "{text} has its style",
    "expect_cursor": "the cursor is at {words}",
    "expect_state": "the state is {words}",
    "expect_dialog": "the {first} dialog is open",
    "expect_still": "the state stays {words}{during}",
    "expect_exit": "the TUI exits with status {words}",
    "expect_records": "it records {text}",
    "expect_records_among": "it records {text} among others",
    "expect_no_records": "it records no {either}{during}",
    "expect_process": "{text} runs",
    "expect_process_gone": "{text} ends",
    "expect_process_lives": "{text} keeps running{during}",
    "expect_no_process": "{text} does not run{during}",
    "expect_file": "the file {text} exists",
    "expect_no_file": "there is no file {text}{during}",
    "expect_hook": "the {text} hook fires",
    "expect_no_hook": "the {text} hook does not fire{during}",
    "expect_requests": "the model gets {requests}",
    "expect_no_request": "the model gets no request{during}",
    "use_terminal": "set the terminal to {text}",
    "expect_modes": "the terminal's modes are {text}",
    "expect_link": "there is the link {text}",
    "expect_progress": "the progress is {words}",
    "expect_restored": "the terminal is left as it was found",
    "expect_bell": "the bell rings",
    "expect_notification": "a notification says {text}",
    "expect_clipboard": "the clipboard gets {text}",
    "expect_that": "{words}",
    "assert": "an assertion holds",
}
_WITH_NO_TEXT = {
    "drag": "dragged the mouse",
    "expect_no_records": "it records nothing{during}",
    "expect_notification": "a notification comes",
    "expect_clipboard": "the clipboard is set",
}
_WAITS = ("pause", "watch_process", "await_steady", "save_screen")
_OF_THE_STATE = ("expect_state", "expect_dialog", "expect_still")
_OF_THE_TEXT = ("expect_text", "expect_gone", "expect_no_text")
_OF_A_MOMENT = ("expect_title", "expect_process", "expect_style", "expect_cursor")
_OF_THE_RECORDS = ("expect_records", "expect_records_among")
_KEY_NAMES = {"Escape": "Esc", "BSpace": "Backspace", "BTab": "Shift+Tab", "DC": "Delete"}
_MODIFIERS = {"C": "Ctrl", "M": "Alt", "S": "Shift"}
_LONGEST_QUOTE = 90
_MOST_UNCLAIMED_RECORDS = 4
# These keep no text that a pattern matched, and neither format 1 nor the mouse marks one.
_MAY_HIDE_A_PATTERN = ("expect_gone", "expect_no_text", "expect_style", "click", "drag")
_REGULAR_EXPRESSION = re.compile(r"\\.|\(\?|\S\|\S|\[\^?\w[^\]]*\]|\.[*+]|^\^|\S\$$")
_PATTERN_IN_A_MESSAGE = re.compile(r"matching /.*/")


def key_name(key: str) -> str:
    """As on a keyboard: `C-c` is Ctrl+C."""
    *modifiers, name = re.split(r"(?<=\b[CMS])-(?=.)", key)
    name = name.upper() if modifiers and len(name) == 1 else _KEY_NAMES.get(name, name)
    return "+".join([*(_MODIFIERS.get(one, one) for one in modifiers), name])


def is_input(act: Act) -> bool:
    return not act.is_claim and act.kind not in _WAITS


def act_phrase(act: Act) -> str:
    if act.says:
        return phrase(act.says)
    unknown = phrase(act.kind.removeprefix("expect_").replace("_", " ")) + " {text}" * bool(act.args)
    template = (not _text(act) and _WITH_NO_TEXT.get(act.kind)) or _PHRASES.get(act.kind, unknown)
    seconds = f"{act.declared or 0:g} s"
    gap = f", {seconds} apart" if act.kind.startswith("press") and act.declared else ""
    first = "".join(act.args[:1])
    words = template.format(
        text=_text(act) or "the text in question",
        either=in_words([quote(one) for one in act.args], "or"),
        keys=", ".join(code(key_name(key)) for key in act.args),
        words=phrase(" ".join(act.args)),
        first=phrase(first),
        requests=counted(int(first), "request") if first.isdecimal() else "a request",
        seconds=seconds,
        during=_during([act]),
    )
    return words + gap


def _text(act: Act) -> str:
    """Empty where there is only a pattern, or too much to quote."""
    if act.seen:
        seen = act.seen.strip()
        return quote(seen) if seen and "\n" not in seen and len(seen) <= _LONGEST_QUOTE else ""
    if act.pattern or (act.kind in _MAY_HIDE_A_PATTERN and _REGULAR_EXPRESSION.search("".join(act.args[:1]))):
        return ""
    texts = act.args[:1] if act.kind == "expect_style" else act.args
    return ", ".join(quote(_shortened(text)) for text in texts)


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}…"


def _during(acts: Iterable[Act]) -> str:
    longest = max((act.declared or 0 for act in acts), default=0)
    return f" for {longest:g} s" if longest > BRIEF_WINDOW else ""


def claim_phrases(acts: Iterable[Act]) -> list[str]:
    """Of the claims that can be put into words."""
    return [
        act_phrase(act)
        for act in acts
        if act.is_claim
        and (act.says or (act.kind != "assert" and (_text(act) or not act.args or act.kind in _WITH_NO_TEXT)))
    ]


def closing_claims(acts: Sequence[Act]) -> list[Act]:
    """What was claimed before the last input only prepared it."""
    last_input = max((index for index, act in enumerate(acts) if is_input(act)), default=-1)
    return [act for index, act in enumerate(acts) if act.is_claim and (act.says or index > last_input)]


def screen_phrase(step: Step) -> str:
    """The state at the step's end, and what the screen then has and lacks."""
    if step.state == "exited":
        return "gone"
    claims = closing_claims(step.events)
    state = describe_state(step.state, step.kind)
    stays = [act for act in claims if act.kind == "expect_still" and state.endswith(" ".join(act.args))]
    if step.state == "dialog":
        state = "a dialog" if step.kind in ("", "other") else f"the {state}"
    # Of two claims about one text, the later tells how the step ended.
    is_shown = {
        _text(act): act.kind == "expect_text" for act in claims if act.kind in _OF_THE_TEXT and not act.says
    }
    shown, absent = ([text for text in is_shown if text and is_shown[text] == want] for want in (True, False))
    parts = [
        "still " * bool(stays) + phrase(state) + _during(stays),
        f"showing {in_words(shown)}" if shown else "",
        f"without {in_words(absent, 'or')}" if absent else "",
        *claim_phrases(act for act in claims if act.says and act.kind in _OF_THE_STATE + _OF_THE_TEXT),
    ]
    return ", ".join(dict.fromkeys(filter(None, parts)))


def tui_phrase(step: Step) -> str:
    if step.state != "exited":
        return "runs"
    claimed = [int(act.args[0]) for act in step.events if act.kind == "expect_exit" and act.args]
    status = claimed[-1] if step.exit_status is None and claimed else step.exit_status
    if status is not None and status < 0:
        return ending(status).replace("was", "is", 1)
    if not claimed and not any(map(is_input, step.events)):
        return "has exited"
    return "exits" if status is None else f"exits with status {status}"


def record_names(records: Iterable[str]) -> str:
    runs = [(code(name), len(list(same))) for name, same in groupby(records)]
    return ", ".join(name if count == 1 else f"{name} ×{count}" for name, count in runs)


def records_phrase(step: Step) -> str:
    """Those that were claimed, and a count of the rest."""
    if not step.records:
        return "none" + _during(filter(_claims_no_records, step.events))
    claimed = [name for act in step.events if act.kind in _OF_THE_RECORDS for name in act.args]
    if not claimed and len(step.records) > _MOST_UNCLAIMED_RECORDS:
        last = "" if step.open_ended or step.unordered else f", the last {code(step.records[-1])}"
        return f"{len(step.records)} in all{last}"
    others = (Counter(step.records) - Counter(claimed or step.records)).total()
    note = " (these may vary)" if step.open_ended and not claimed else " (in any order)" * step.unordered
    return record_names(claimed or step.records) + (f" and {others} more" if others else note)


def tells_of_records(step: Step) -> bool:
    return bool(step.records) or any(map(_claims_no_records, step.events))


def _claims_no_records(act: Act) -> bool:
    return act.kind == "expect_no_records" and not act.args


def other_phrases(step: Step, otherwise: Mapping[str, str]) -> list[str]:
    """The claims and observations that are not about the screen, the records added or the exit."""
    on_screen = _OF_THE_STATE + _OF_THE_TEXT
    closing = closing_claims(step.events)

    def belongs(act: Act) -> bool:
        if act.says:
            return act.kind not in on_screen or step.state == "exited"
        if act.kind in _OF_A_MOMENT:
            return act in closing
        return act.kind not in (*on_screen, *_OF_THE_RECORDS, "expect_exit") and not _claims_no_records(act)

    claims = filter(belongs, step.events)
    phrases = ["it has no effect"] * step.no_effect + claim_phrases(claims)
    return list(dict.fromkeys([*phrases, *observed_phrases(step.observed, otherwise)]))


def step_sentences(step: Step, otherwise: Mapping[str, str]) -> str:
    end = f"the TUI {tui_phrase(step)}" if step.state == "exited" else screen_phrase(step)
    records = records_phrase(step)
    added = (
        f"Records added: {records}." if step.records else f"No record is added{records.removeprefix('none')}."
    )
    parts = [f"{end}.", sentence("; ".join(other_phrases(step, otherwise))), added * tells_of_records(step)]
    return " ".join(filter(None, parts))


def observation_phrase(name: str, seen: object, otherwise: Mapping[str, str]) -> str:
    if seen is True:
        return phrase(name)
    return (
        phrase(otherwise[name]) if seen is False and name in otherwise else f"{phrase(name)}: {value(seen)}"
    )


def observed_phrases(observed: Mapping[str, object], otherwise: Mapping[str, str]) -> list[str]:
    return [observation_phrase(name, seen, otherwise) for name, seen in observed.items()]


def rate_phrases(result: Result) -> list[str]:
    return [f"{phrase(name)} in {count} of {trials} trials" for name, (count, trials) in result.rates.items()]


def outcome_word(result: Result) -> str:
    """A fault is what a scenario calls one. A release that was accepted as being otherwise only differs."""
    declared = any(
        step.known_fault for step in result.steps if result.failure and step.name == result.failure.step
    )
    return "differs" if result.outcome == "known-fault" and not declared else result.outcome


def tally(results: Iterable[Result]) -> str:
    counts = Counter(map(outcome_word, results)).most_common()
    return counts[0][0] if len(counts) == 1 else ", ".join(f"{count} {word}" for word, count in counts)


def failure_phrase(failure: Failure) -> str:
    """The claim that failed. A message writes a pattern between slashes."""
    return quote(_PATTERN_IN_A_MESSAGE.sub("that fits its pattern", failure.first_line))


def why_phrase(result: Result) -> str:
    """The reason that was given for an outcome, or else what went wrong."""
    failure = failure_phrase(result.failure) if result.failure else ""
    return phrase(result.reason.rstrip(".")) or "; ".join(map(phrase, result.differences)) or failure


def outcome_phrase(result: Result) -> str:
    """Empty for a result that simply holds."""
    if result.outcome == "holds":
        return ""
    where = f" at “{phrase(result.failure.step)}”" if result.failure and result.failure.step else ""
    why = why_phrase(result)
    return f"**{outcome_word(result)}**{where}" + f": {why}." * bool(why)


def build_name(result: Result) -> str:
    return f"{phrase(result.agent_title or result.agent)} {result.release}"
