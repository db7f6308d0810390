"""How a step ended, in a reader's words, as Markdown."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import groupby

from tuilab.report.markdown import code, in_words, phrase, sentence, value
from tuilab.report.phrases import claim_phrases, closing_claims, quoted_text, window_phrase
from tuilab.results.steps import Act, Step
from tuilab.states.reading import describe_state
from tuilab.terminal.wording import ending

_OF_THE_STATE = ("expect_state", "expect_dialog", "expect_still")
_OF_THE_TEXT = ("expect_text", "expect_gone", "expect_no_text")
_OF_A_MOMENT = ("expect_title", "expect_process", "expect_style", "expect_cursor")
_OF_THE_RECORDS = ("expect_records", "expect_records_among")
_MOST_UNCLAIMED_RECORDS = 4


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
        quoted_text(act): act.kind == "expect_text"
        for act in claims
        if act.kind in _OF_THE_TEXT and not act.says
    }
    shown, absent = ([text for text in is_shown if text and is_shown[text] == want] for want in (True, False))
    parts = [
        "still " * bool(stays) + phrase(state) + window_phrase(stays),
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
    if not claimed and not any(act.is_input for act in step.events):
        return "has exited"
    return "exits" if status is None else f"exits with status {status}"


def record_names(records: Iterable[str]) -> str:
    runs = [(code(name), len(list(same))) for name, same in groupby(records)]
    return ", ".join(name if count == 1 else f"{name} ×{count}" for name, count in runs)


def records_phrase(step: Step) -> str:
    """Those that were claimed, and a count of the rest."""
    if not step.records:
        return "none" + window_phrase(filter(_claims_no_records, step.events))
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
