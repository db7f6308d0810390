"""Results as plain text, for a console or a test report."""

import re
from collections import Counter
from collections.abc import Sequence

from tuilab.errors import framed
from tuilab.report.markdown import printable
from tuilab.results.result import ExitStatus, Result

_COLOURS = {
    "holds": "green",
    "fixed": "green",
    "recorded": "yellow",
    "known-fault": "yellow",
    "unsupported": "yellow",
    "error": "magenta",
}


def colour(result: Result) -> str:
    return "red" if result.status() == ExitStatus.DIFFERS else _COLOURS[result.outcome]


def headline(result: Result) -> str:
    failure = result.failure
    line = f"{result}: {result.outcome}"
    if failure and failure.step:
        line += f' at step "{failure.step}"'
    if result.trials > 1:
        line += f", {result.agreeing} of {result.trials}"
    if result.outcome == "unsupported":
        if result.lacking == "machine":
            line += " on this machine"
        elif result.baseline:
            line += f", {'unlike' if result.differences else 'like'} its baseline {result.baseline}"
    if failure and failure.location:
        return printable(f"{line}   {failure.location}")
    against = f"baseline {result.baseline}" if result.baseline else "no baseline"
    return printable(f"{line} ({result.seconds:g} s, {against})" if result.claims_hold else line)


def details(result: Result) -> str:
    """All that it takes to understand an outcome with no rerun."""
    lines = [result.reason, *result.differences]
    lines += [f"{name}: {count} of {trials}" for name, (count, trials) in result.rates.items()]
    if files := sorted({file for launch in result.launches for file in launch.machine_settings}):
        lines.append(f"the agent could read this machine's own settings: {', '.join(files)}")
    if failure := result.failure:
        lines.append(failure.summary)
        if failure.capture:
            running = "exited" if failure.state == "exited" else "running"
            records = ", ".join(failure.records) or "none"
            lines.append(f"state {failure.state} · TUI {running} · records added: {records}")
        if failure.capture and result.outcome != "known-fault":
            done = list(map(str, result.all_events()))
            lines.append(f"so far: {' → '.join(done[-12:])}")
            lines.append(framed(without_blank_runs(failure.capture.screen.text), "last screen"))
    if result.trace and result.status() != ExitStatus.OK:
        lines.append(f"trace: {result.trace}")
    return printable("\n".join(f"  {row}" for line in lines if line for row in line.split("\n")))


def without_blank_runs(text: str) -> str:
    return re.sub(r"\n{3,}", "\n\n", text)


def summary(results: Sequence[Result]) -> str:
    outcomes = Counter(
        one.outcome + " (lost since the baseline)" * (one.outcome == "unsupported" and bool(one.differences))
        for one in results
    )
    counts = ", ".join(f"{count} {name}" for name, count in outcomes.most_common())
    line = f"{len(results)} case{'s' * (len(results) != 1)}: {counts}"
    if set(outcomes) <= {"unsupported"}:
        return f"{line}; " * bool(results) + "nothing was measured"
    return line
