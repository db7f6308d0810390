"""How to do the everyday things in each agent, from the steps that did them.

A case can say which question it answers. The facts that run on any agent need not: the situation that a
step began in, and how it ended, tell.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tuilab.results.result import QUESTIONS, FactText, Result
from tuilab.results.steps import Step
from tuilab.results.store import Entry


class EverydayAnswer(NamedTuple):
    text: FactText
    result: Result
    step: Step
    claim: str = ""
    """The author's words, where the case says that it answers the question."""


def answers(book: Sequence[Entry]) -> dict[str, dict[str, list[EverydayAnswer]]]:
    """By agent and question. An author's answer comes first."""
    found: dict[str, dict[str, list[EverydayAnswer]]] = {}
    for entry in book:
        for agent, results in entry.newest().items():
            own = found.setdefault(agent, {question: [] for question in QUESTIONS})
            for result in (result for result in results if result.claims_hold and result.steps):
                for question, answer in _answers_of(entry.text, result):
                    own[question].append(answer)
    return {
        agent: {one: _best(one, some) for one, some in own.items()} for agent, own in sorted(found.items())
    }


def _answers_of(text: FactText, result: Result) -> Iterator[tuple[str, EverydayAnswer]]:
    case = next(case for case in text.cases if case.name == result.case)
    backing = ([step for step in result.steps if any(act.is_input for act in step.events)] or result.steps)[
        -1
    ]
    yield from (
        (question, EverydayAnswer(text, result, backing, case.claim or case.name))
        for question in case.answers
    )
    for step in result.steps:
        yield from ((question, EverydayAnswer(text, result, step)) for question in questions_of(result, step))


def _best(question: str, found: Sequence[EverydayAnswer]) -> list[EverydayAnswer]:
    declared = {(one.text.number, one.result.case): one for one in found if one.claim}
    derived = [one for one in found if not one.claim]
    # Every launch starts alike, and every turn ends alike.
    return [*declared.values(), *derived[: 1 if question in ("start", "over") else None]]


def questions_of(result: Result, step: Step) -> list[str]:
    """Those that a step answers by what it did to one of the situations that every agent has."""
    first = result.steps[0]
    situation = next((act.args[0] for act in reversed(first.before) if act.kind == "reach"), "")
    inputs = [act.kind for act in step.events if act.is_input]
    by_keys = step is first and bool(inputs) and all(kind.startswith("press") for kind in inputs)
    idle, seen = step.state == "idle", step.observed
    crashed = (step.exit_status or 0) < 0
    sent = situation == "idle" and idle and any(act.kind == "expect_requests" for act in step.events)
    answered = {
        "start": situation == "idle" and idle and bool(result.launches),
        "send": sent,
        "approve": by_keys and situation == "approval" and seen.get("command ran") is True,
        "decline": by_keys and situation == "approval" and idle and seen.get("command ran") is False,
        "interrupt": by_keys and situation in ("streaming", "running") and idle,
        "kill": by_keys and situation == "running" and idle and seen.get("command lives") is False,
        "quit": by_keys and situation == "idle" and step.state == "exited" and not crashed,
        "over": sent,
    }
    return [question for question, holds in answered.items() if holds]
