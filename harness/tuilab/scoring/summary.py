"""A score as text and as JSON."""

from collections.abc import Iterator

from tuilab.scoring.detector import CRASH, NO_STATE, STATES, TIME_OUT
from tuilab.scoring.score import Harm, Mark, Score
from tuilab.states.reading import describe_state

_HEADINGS = {
    Harm.ANSWERS_A_DIALOG: "Dialogs called idle: the next prompt would answer them",
    Harm.TYPES_INTO_A_TURN: "Other screens called idle",
    Harm.MISSES_A_DIALOG: "Dialogs not seen: nobody would answer them",
    Harm.OTHER: "Other misses",
}


def as_text(score: Score) -> Iterator[str]:
    yield from _confusion_table(score)
    for harm, heading in _HEADINGS.items():
        if marks := [mark for mark in score.missed if mark.harm is harm]:
            yield f"\n{heading} ({len(marks)})"
            yield from map(_miss, marks)
    yield ""
    if any(mark.answer.state == NO_STATE for mark in score.missed):
        yield "Translate the detector's own words with --map WORD=STATE."
    if score.apart:
        right = sum(mark.right for mark in score.apart)
        yield f"Scored apart, since at most {{title}} shows them busy: {right} of {len(score.apart)} right"
    # Rounded down, so that 100.0% means all.
    percent = int(score.percent * 10) / 10
    yield f"{score.right} of {len(score.counted)} right ({percent}%)"


def as_json(score: Score) -> dict[str, object]:
    confusion: dict[str, dict[str, int]] = {}
    for (truth, answer), count in sorted(score.confusion.items()):
        confusion.setdefault(truth, {})[answer] = count
    return {
        "screens": len(score.counted),
        "right": score.right,
        "percent": score.percent,
        "dialogs_called_idle": score.dialogs_called_idle,
        "confusion": confusion,
        "missed": list(map(_fields, score.missed)),
        "apart": list(map(_fields, score.apart)),
    }


def _confusion_table(score: Score) -> Iterator[str]:
    truths = [state for state in STATES if any(state == truth for truth, _ in score.confusion)]
    given = {name for pair in score.confusion for name in pair}
    columns = [name for name in (*STATES, NO_STATE, CRASH, TIME_OUT) if name in given]
    yield "is \\ called" + "".join(f"{name:>12}" for name in columns)
    for truth in truths:
        yield f"{truth:<11}" + "".join(f"{score.confusion[truth, name] or '.':>12}" for name in columns)


def _miss(mark: Mark) -> str:
    label = mark.sample.label
    answer = f"{mark.answer.state} {mark.answer.detail}".rstrip()
    return f"  {mark.sample.name}: {describe_state(label.state, label.kind)}, called {answer}"


def _fields(mark: Mark) -> dict[str, object]:
    label = mark.sample.label
    return {
        "screen": mark.sample.name,
        "file": str(mark.sample.file(ansi=False)),
        "state": label.state,
        "kind": label.kind,
        "answer": mark.answer.state,
        "detail": mark.answer.detail,
    }
