"""Results from other terminals, which are told only where they differ from the default one's."""

from typing import NamedTuple

from tuilab.report.changes import changes
from tuilab.report.markdown import bullets, code, codes, in_words, paragraphs
from tuilab.report.outcomes import build_name
from tuilab.report.stretches import Pair, measured, pairs
from tuilab.results.compare import behaviour_differences
from tuilab.results.result import Result, Series
from tuilab.results.store import Entry
from tuilab.terminal.kinds import DEFAULT_TERMINAL


class Elsewhere(NamedTuple):
    """The newest release that was measured in another terminal, beside the same one in the default."""

    series: Series
    usual: list[Result]
    pairs: list[Pair]

    @property
    def differing(self) -> list[Pair]:
        return [pair for pair in self.pairs if behaviour_differences(*pair)]


def elsewhere(entry: Entry) -> list[Elsewhere]:
    found, by_series = [], entry.by_series()
    for series, releases in by_series.items():
        release, results = list(releases.items())[-1]
        usual = by_series.get(series._replace(terminal=DEFAULT_TERMINAL), {}).get(release, [])
        if series.terminal != DEFAULT_TERMINAL and (both := pairs(usual, results)):
            found.append(Elsewhere(series, measured(usual), both))
    return found


def without_them(entry: Entry) -> Entry:
    """A terminal with nothing to be compared with stays, and is told in full."""
    compared = {one.series for one in elsewhere(entry)}
    return Entry(entry.text, [result for result in entry.results if result.series not in compared])


def as_markdown(entry: Entry) -> str:
    alike: dict[str, list[str]] = {}
    parts = []
    for one in elsewhere(entry):
        build, terminal = build_name(one.usual[0]), code(one.series.terminal)
        if len(one.pairs) < len(one.usual):
            terminal += f" (where {len(one.pairs)} of the {len(one.usual)} cases were run)"
        lines = [
            f"{codes(place.case for place in change.places)}: {change.sentence}."
            for change in changes(one.differing, behaviour_differences)
        ]
        if lines:
            parts += [f"{build}, from {code(DEFAULT_TERMINAL)} to {terminal}:", bullets(lines)]
        else:
            alike.setdefault(build, []).append(terminal)
    same = [f"{build} behaves the same in {in_words(terminals)}." for build, terminals in alike.items()]
    return paragraphs(*parts, "\n".join(same))
