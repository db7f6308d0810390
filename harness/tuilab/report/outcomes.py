"""How a case came out, in a reader's words, as Markdown."""

import re
from collections import Counter
from collections.abc import Iterable

from tuilab.report.markdown import phrase, quote
from tuilab.results.result import Failure, Result

_PATTERN_IN_A_MESSAGE = re.compile(r"matching /.*/")


def rate_phrases(result: Result) -> list[str]:
    return [f"{phrase(name)} in {count} of {trials} trials" for name, (count, trials) in result.rates.items()]


def outcome_word(result: Result) -> str:
    """A fault is what a scenario calls one. A release that was accepted as being otherwise only differs."""
    declared = any(
        step.known_fault for step in result.steps if result.failure and step.name == result.failure.step
    )
    return "differs" if result.outcome == "known-fault" and not declared else result.outcome


def tally(results: Iterable[Result]) -> str:
    counts = Counter(map(outcome_word, results)).most_common()
    return counts[0][0] if len(counts) == 1 else ", ".join(f"{count} {word}" for word, count in counts)


def failure_phrase(failure: Failure) -> str:
    """The claim that failed. A message writes a pattern between slashes."""
    return quote(_PATTERN_IN_A_MESSAGE.sub("that fits its pattern", failure.first_line))


def why_phrase(result: Result) -> str:
    """The reason that was given for an outcome, or else what went wrong."""
    failure = failure_phrase(result.failure) if result.failure else ""
    return phrase(result.reason.rstrip(".")) or "; ".join(map(phrase, result.differences)) or failure


def outcome_phrase(result: Result) -> str:
    """Empty for a result that simply holds."""
    if result.outcome == "holds":
        return ""
    where = f" at “{phrase(result.failure.step)}”" if result.failure and result.failure.step else ""
    why = why_phrase(result)
    return f"**{outcome_word(result)}**{where}" + f": {why}." * bool(why)


def build_name(result: Result) -> str:
    return f"{phrase(result.agent_title or result.agent)} {result.release}"
