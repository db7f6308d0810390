"""A run for a CI service: JSON, JUnit XML, and Markdown for the job's page."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from tuilab.report import console
from tuilab.report.junit import JunitCase, write_suite
from tuilab.report.markdown import block, code, paragraphs, phrase, table
from tuilab.results.result import ExitStatus, Result
from tuilab.results.store import Store
from tuilab.terminal.kinds import DEFAULT_TERMINAL

_MOST_DETAILS = 50


def json_pieces(store: Store, results: Sequence[Result]) -> Iterator[bytes]:
    """One object, in pieces, so that a long run's screens are never all in memory."""
    yield b'{"results":['
    for index, result in enumerate(store.in_full(results)):
        yield b"," * bool(index) + msgspec.json.encode(result)
    yield b'],"out":%s}\n' % msgspec.json.encode(str(store.root.resolve()))


def _build(result: Result, separator: str) -> str:
    terminal = "" if result.terminal == DEFAULT_TERMINAL else f" in {result.terminal}"
    return f"{result.agent}{separator}{result.release}{terminal}"


def _junit_element(result: Result, strict: bool) -> str | None:
    status = result.status(strict=strict)
    if status == ExitStatus.OK:
        return None if result.claims_hold else "skipped"
    return "failure" if status == ExitStatus.DIFFERS else "error"


def _junit_case(result: Result, strict: bool) -> JunitCase:
    element, headline = _junit_element(result, strict), console.headline(result)
    details = console.details(result) if element else headline * (result.outcome == "recorded")
    name = f"{result.fact}::{result.case_id}"
    return JunitCase(_build(result, "@"), name, result.seconds, result.outcome, element, headline, details)


def write_junit(path: Path, results: Sequence[Result], strict: bool) -> None:
    write_suite(path, "tuilab", [_junit_case(result, strict) for result in results])


def append_summary(path: Path, results: Sequence[Result]) -> None:
    worst_first = sorted(results, key=lambda result: result.status() == ExitStatus.OK)
    rows = (
        [
            result.fact,
            code(result.case_id),
            phrase(_build(result, " ")),
            result.outcome,
            phrase(result.reason),
        ]
        for result in worst_first
    )
    problems = [result for result in results if result.status() != ExitStatus.OK][:_MOST_DETAILS]
    text = paragraphs(
        f"## tuilab: {console.summary(results)}",
        *(block(f"{console.headline(result)}\n{console.details(result)}") for result in problems),
        table(["Fact", "Case", "Agent", "Outcome", "Why"], rows),
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        file.write(f"{text}\n\n")
