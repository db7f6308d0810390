"""Decides what of a run becomes the record."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from tuilab.errors import UsageError
from tuilab.results.compare import differences
from tuilab.results.result import FactText, Key, Result
from tuilab.results.store import Entry, Store
from tuilab.runner.catalog import Catalog


@dataclass
class Acceptance:
    book: list[Entry]
    """The lab's record with the run in it."""
    new: list[Result] = field(default_factory=list)
    equal: list[Result] = field(default_factory=list)
    refused: list[Result] = field(default_factory=list)
    kept: list[Result] = field(default_factory=list)
    """Measured on a machine that had what this one lacks."""


def accept(catalog: Catalog, runs: Sequence[Store], differs: str = "", force: bool = False) -> Acceptance:
    """Writes nothing. Where runs share a key, the later one counts."""
    lab = Store(catalog.lab_root())
    texts: dict[str, FactText] = {number: lab.text(number) for number in lab.numbers()}
    record: dict[str, dict[Key, Result]] = {n: {one.key: one for one in lab.results(n)} for n in texts}
    offered: dict[Key, Result] = {}
    for entry in (entry for run in runs for entry in run.entries()):
        if entry.text.explored:
            raise UsageError("an exploration is no fact; make a scenario of one of its cells, and run that")
        catalog.check_claim_to_number(entry.text)
        texts[entry.text.number] = entry.text
        offered |= {result.key: result for result in entry.results}
    acceptance = Acceptance([])
    for result in offered.values():
        if result.outcome in ("error", "flaky") or (result.outcome == "fails" and not differs):
            acceptance.refused.append(result)
            continue
        result, results = _for_the_record(result, differs), record.setdefault(result.fact, {})
        if result.key in results and not differences(results[result.key], result):
            acceptance.equal.append(result)
        elif (
            result.key in results
            and result.outcome == "unsupported" != results[result.key].outcome
            and not force
        ):
            acceptance.kept.append(results[result.key])
        else:
            acceptance.new.append(result)
            results[result.key] = result
    acceptance.book = [
        Entry(catalog.current(texts[number]), list(record[number].values()))
        for number in sorted(record, key=int)
    ]
    return acceptance


def _for_the_record(result: Result, differs: str) -> Result:
    """A record stands by itself: what it says of an earlier baseline goes."""
    result = replace(result, baseline="", differences=[])
    if result.outcome == "fails":
        return replace(result, outcome="known-fault", reason=differs)
    if result.claims_hold:
        fault = next((step.known_fault for step in result.steps if step.known_fault), "")
        return replace(result, outcome="fixed" if fault else "holds", reason=fault)
    return result
