"""The words by which a reader finds a row. A page carries them, so search needs no server."""

import re
from collections.abc import Iterable, Iterator

from tuilab.report.agent_tables import Reaction
from tuilab.report.phrases import key_name
from tuilab.report.screens import SavedScreen
from tuilab.report.site.answers import questions_of
from tuilab.report.site.histories import History
from tuilab.results.result import QUESTIONS, Result
from tuilab.results.steps import Step

_WORD = re.compile(r"[^\s`*\"“”,;:()\[\]]+")
_KINDS_OF_APPROVAL = ("command", "edit", "permission")


def of_fact(history: History) -> str:
    """Its prose, and what it did and saw on each release of this series."""
    text = history.entry.text
    prose = [text.title, text.method, text.mechanism, text.incident, *(case.claim for case in text.cases)]
    results = (result for stretch in history.stretches for result in stretch.newest)
    measured = (part for result in results for part in _of_result(result))
    return _words([text.number, history.series.agent, history.agent_title, *prose, *measured])


def of_reactions(reactions: Iterable[Reaction]) -> str:
    shown = [pair for reaction in reactions for pair in reaction.shown_by]
    questions = [one for result, step in shown for one in questions_of(result, step) if one != "start"]
    steps = (
        part for result, step in shown for part in (result.fact, result.agent, step.table, *_of_step(step))
    )
    return _words([*questions, *(QUESTIONS[one] for one in questions), *steps])


def of_screen(saved: SavedScreen) -> str:
    """Beside the screen's own text."""
    label = saved.label
    approval = "approval" * (label.state == "dialog" and label.kind in _KINDS_OF_APPROVAL)
    return _words([label.agent, saved.saved_by.agent_title, label.title, approval, *label.facts])


def _of_result(result: Result) -> Iterator[str]:
    yield from (result.case, result.reason, *result.observed, *map(str, result.observed.values()))
    yield from (screen.excerpt for screen in result.screens)
    for step in result.steps:
        yield from (step.table, step.kind, *_of_step(step))


def _of_step(step: Step) -> Iterator[str]:
    yield from (step.name, *step.records)
    for act in step.events:
        yield from (act.says, act.seen)
        if not act.pattern and not act.seen:
            yield from map(key_name, act.args) if act.kind.startswith("press") else act.args


def _words(texts: Iterable[str]) -> str:
    """Each once, which keeps a page of hundreds of facts small."""
    return " ".join(dict.fromkeys(word.rstrip(".") for word in _WORD.findall(" ".join(texts).lower())))
