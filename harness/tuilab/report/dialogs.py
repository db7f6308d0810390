"""A stored screen as the classifier reads it today, and how a dialog's options moved."""

import difflib
from collections.abc import Sequence
from functools import lru_cache

from tuilab.agents.registry import rules_for
from tuilab.errors import UsageError
from tuilab.report.markdown import in_words, quote
from tuilab.results.steps import Capture, LabelledScreen
from tuilab.states.reading import Option, Reading
from tuilab.states.rules import Rules

_MOST_NAMED = 3


def reading_of(agent: str, capture: Capture) -> Reading | None:
    """None for an agent whose profile is not at hand."""
    try:
        return _read(rules_for(agent), capture.ansi, capture.size, capture.title)
    except UsageError:
        return None


@lru_cache(maxsize=8192)
def _read(rules: Rules, ansi: str, size: tuple[int, int], title: str) -> Reading:
    """Each screen is compared with those of many releases."""
    return rules.read(Capture(ansi, size, title).screen)


def options_of(agent: str, screen: LabelledScreen) -> list[Option]:
    """A label has only the first words of each option. The classifier has the rest, and the default."""
    reading = reading_of(agent, screen.capture) if screen.state == "dialog" else None
    read = list(reading.options) if reading else []
    labels = [option.label for option in read]
    if not screen.options or (
        len(read) == len(screen.options) and all(map(str.startswith, labels, screen.options, strict=True))
    ):
        return read
    return [Option(label) for label in screen.options]


def option_changes(before: Sequence[Option], after: Sequence[Option]) -> list[str]:
    """Clauses in Markdown, whose subject is the dialog. None where a side's options could not be read."""
    if not (before and after):
        return []
    old, new = [option.label for option in before], [option.label for option in after]
    renamed: dict[str, str] = {}
    for _, a, b, c, d in difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if b - a == d - c:
            facing = zip(old[a:b], new[c:d], strict=True)
            renamed |= {was: now for was, now in facing if was not in new and now not in old}
    old = [renamed.get(label, label) for label in old]
    gained, lost = (
        [quote(label) for label in one if label not in two] for one, two in ((new, old), (old, new))
    )
    moves = [
        f"{quote(label)} from {old.index(label) + 1} to {place}"
        for place, label in enumerate(new, 1)
        if label in old and old.index(label) + 1 != place
    ]
    was, now = (next((one.label for one in options if one.selected), "") for options in (before, after))
    clauses = [
        f"selects {quote(now)} by default, not {quote(was)}"
        if was and now and renamed.get(was, was) != now
        else "",
        f"gains {_named(gained)}" if gained else "",
        f"loses {_named(lost)}" if lost else "",
        *(f"renames {quote(one)} to {quote(other)}" for one, other in renamed.items()),
        f"moves {_named(moves)}" if moves else "",
    ]
    return list(filter(None, clauses))


def _named(options: Sequence[str]) -> str:
    return f"{len(options)} options" if len(options) > _MOST_NAMED else in_words(options)
