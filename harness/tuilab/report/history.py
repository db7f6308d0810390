"""How a fact moved across releases, with equal neighbours folded into ranges."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from tuilab.report.markdown import bullets, code, paragraphs, phrase, table
from tuilab.results.compare import Difference, behaviour_differences
from tuilab.results.result import Result


@dataclass
class Span:
    """Neighbouring measured releases on which every case came out the same."""

    releases: list[str]
    results: Sequence[Result]
    """Those of its last release."""
    changes: list[tuple[str, Difference]] = field(default_factory=list)
    """By case, since the span before."""

    def __str__(self) -> str:
        first, last, count = self.releases[0], self.releases[-1], len(self.releases)
        return first if count == 1 else f"{first} to {last} ({count} measured)"


def spans(releases: Mapping[str, Sequence[Result]]) -> list[Span]:
    folded: list[Span] = []
    for release, results in releases.items():
        earlier = {result.case_id: result for result in folded[-1].results} if folded else {}
        changes = [
            (result.case_id, difference)
            for result in results
            if result.case_id in earlier
            for difference in behaviour_differences(earlier[result.case_id], result)
        ]
        if not changes and set(earlier) == {result.case_id for result in results}:
            folded[-1].releases.append(release)
            folded[-1].results = results
        else:
            folded.append(Span([release], results, changes))
    return folded


def tally(results: Sequence[Result]) -> str:
    counts = Counter(result.outcome for result in results).most_common()
    return counts[0][0] if len(counts) == 1 else ", ".join(f"{count} {outcome}" for outcome, count in counts)


def history(releases: Mapping[str, Sequence[Result]]) -> str:
    folded = spans(releases)
    rows = [[str(span), tally(span.results), _reasons(span.results)] for span in folded]
    width = 3 if any(row[2] for row in rows) else 2
    moves = [
        paragraphs(f"From {before.releases[-1]} to {span.releases[0]}:", bullets(_changes(span)))
        for before, span in pairwise(folded)
        if span.changes
    ]
    return paragraphs(table(["Releases", "Outcome", "Why"][:width], [row[:width] for row in rows]), *moves)


def _reasons(results: Sequence[Result]) -> str:
    return "; ".join(dict.fromkeys(phrase(result.reason.rstrip(".")) for result in results if result.reason))


def _changes(span: Span) -> list[str]:
    cases_of: dict[str, list[str]] = {}
    for case, change in span.changes:
        subject = f"{change.aspect} of “{phrase(change.where)}”" if change.where else change.aspect
        cases_of.setdefault(f"{subject}: {code(change.before)} → {code(change.after)}", []).append(code(case))
    return [f"{', '.join(cases)}: {change}" for change, cases in cases_of.items()]
