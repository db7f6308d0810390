"""Decides what of a run goes into the book."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from msgspec import UNSET
from msgspec.structs import replace

from tuilab.errors import UsageError
from tuilab.results.compare import differences
from tuilab.results.rates import ENOUGH_TRIALS
from tuilab.results.result import FactText, Key, Result
from tuilab.results.store import Entry, Store


@dataclass
class Acceptance:
    book: list[Entry] = field(default_factory=list)
    """The lab's book with the run in it."""
    new: list[Result] = field(default_factory=list)
    equal: list[Result] = field(default_factory=list)
    refused: list[Result] = field(default_factory=list)
    foreign: list[Result] = field(default_factory=list)
    """Refused because the lab's scenario is not the one that ran: another branch's, or edited since."""
    kept: list[Result] = field(default_factory=list)
    """Measured on a machine that had what this one lacks."""


def accept(
    lab: Store,
    current: Callable[[FactText], FactText | None],
    runs: Sequence[Store],
    differs: str = "",
    force: bool = False,
) -> Acceptance:
    """Writes nothing. `current` gives a fact as its scenario has it now. Of two runs, the later counts."""
    entries = {entry.text.number: entry for entry in lab.book(current)}
    texts = {number: entry.text for number, entry in entries.items()}
    book = {number: {one.key: one for one in entry.results} for number, entry in entries.items()}
    acceptance = Acceptance()
    offered: dict[Key, Result] = {}
    for entry in (entry for run in runs for entry in run.entries()):
        if entry.text.explored:
            raise UsageError("an exploration is no fact; make a scenario of one of its cells, and run that")
        number = entry.text.number
        text = current(entry.text) or _out_of_reach(entry.text, texts.get(number), force)
        codes = {case_id: case.code for case in text.cases for case_id in case.ids}
        for result in entry.results:
            if codes.get(result.case_id) == text.code_of(result):
                offered[result.key] = replace(result, code=text.code_of(result))
            else:
                acceptance.foreign.append(result)
        assumed = texts[number].assumed_code if number in texts else {}
        texts[number] = replace(text, assumed_code=assumed)
    for result in offered.values():
        if result.outcome in ("error", "flaky") or (result.outcome == "fails" and not differs):
            acceptance.refused.append(result)
            continue
        result, results = _for_the_book(result, differs), book.setdefault(result.fact, {})
        old = results.get(result.key)
        same_code = old and texts[result.fact].code_of(old) == result.code
        if old and _is_equal(old, result):
            acceptance.equal.append(result)
        elif old and same_code and result.outcome == "unsupported" != old.outcome and not force:
            acceptance.kept.append(old)
        else:
            acceptance.new.append(result)
            results[result.key] = result
    acceptance.book = [Entry(texts[number], list(book[number].values())) for number in sorted(book, key=int)]
    return acceptance


def _out_of_reach(offered: FactText, stored: FactText | None, force: bool) -> FactText:
    """A scenario that the lab does not have brings its own words."""
    if stored and (stored.in_reach or (stored.title != offered.title and not force)):
        advice = "renumber one" if stored.in_reach else "renumber one, or replace the first with --force"
        raise UsageError(f"{stored.title!r} and {offered.title!r} are both fact {stored.number}; {advice}")
    return offered


def _for_the_book(result: Result, differs: str) -> Result:
    """An accepted result stands by itself: what it says of an earlier baseline goes."""
    result = replace(result, baseline="", differences=[], trace=UNSET)
    if result.outcome == "fails":
        return replace(result, outcome="known-fault", reason=differs)
    if result.claims_hold:
        fault = next((step.known_fault for step in result.steps if step.known_fault), "")
        return replace(result, outcome="fixed" if fault else "holds", reason=fault)
    return result


def _is_equal(old: Result, new: Result) -> bool:
    """In all that a later run is judged by, and in the words that a document takes from a result."""
    kept = [
        (
            one.code,
            one.lacking,
            one.failure and one.failure.fault,
            min(one.trials, ENOUGH_TRIALS) if one.rates else 0,
            one.otherwise,
            {act.says for act in one.all_events()},
        )
        for one in (old, new)
    ]
    return kept[0] == kept[1] and not differences(old, new)
