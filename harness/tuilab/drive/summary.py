"""The trials' results for a person, and for a CI service."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median
from textwrap import indent

from tuilab.drive.findings import HARMS, Finding, TrialResult
from tuilab.report.junit import JunitCase, write_suite
from tuilab.report.markdown import printable
from tuilab.results.result import ExitStatus

_JUNIT_ELEMENTS = {"fails": "failure", "error": "error", "unsupported": "skipped"}


def exit_status(results: Sequence[TrialResult], strict: bool) -> int:
    outcomes = {result.outcome for result in results}
    if "fails" in outcomes or (strict and "unsupported" in outcomes):
        return ExitStatus.DIFFERS
    return ExitStatus.OK if "holds" in outcomes and "error" not in outcomes else ExitStatus.NOT_RUN


def headline(result: TrialResult) -> str:
    reason = f": {result.reason}" if result.reason else ""
    return printable(f"{result.outcome:<12}{_name(result)}{reason}")


def worst_first(results: Sequence[TrialResult]) -> list[tuple[TrialResult, Finding]]:
    found = [(result, finding) for result in results for finding in result.findings]
    return sorted(found, key=lambda pair: list(HARMS).index(pair[1].harm))


def report_lines(results: Sequence[TrialResult], with_screens: bool) -> Iterator[str]:
    heading = ""
    for result, finding in worst_first(results):
        if heading != HARMS[finding.harm]:
            heading = HARMS[finding.harm]
            yield f"\n{heading}"
        yield f"  {_name(result)}: {finding.what}"
        yield from (f"    fact {fact.number}: {fact.title}" for fact in result.facts)
        if with_screens and finding.screen:
            yield indent(finding.screen, "    ")
    delays: dict[str, list[float]] = defaultdict(list)
    for noticed in (one for result in results for one in result.noticed):
        delays[noticed.state].append(noticed.seconds)
    if delays:
        yield "\nSeconds until the driver noticed a state"
    for state, seconds in delays.items():
        yield f"  {state:<8}median {median(seconds):.1f}, longest {max(seconds):.1f}, of {len(seconds)}"
    counts = Counter(result.outcome for result in results)
    yield "\n" + ", ".join(f"{count} {outcome}" for outcome, count in sorted(counts.items()))


def write_junit(path: Path, results: Sequence[TrialResult], strict: bool) -> None:
    write_suite(path, "tuilab drive", [_junit_case(result, strict) for result in results])


def _junit_case(result: TrialResult, strict: bool) -> JunitCase:
    element = (_JUNIT_ELEMENTS | ({"unsupported": "failure"} if strict else {})).get(result.outcome)
    message = next((one.what for _, one in worst_first([result])), result.reason.partition("\n")[0])
    details = "\n".join([result.reason, *report_lines([result], True)]).strip() if element else ""
    group = f"{result.agent}@{result.release}"
    return JunitCase(group, result.trial, result.seconds, result.outcome, element, message, details)


def _name(result: TrialResult) -> str:
    return f"{result.trial} on {result.agent} {result.release}"
