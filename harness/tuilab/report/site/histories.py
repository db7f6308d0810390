"""Each fact on each series of releases, in the stretches that its document has too."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tuilab.report.outcomes import outcome_word
from tuilab.report.site import addresses
from tuilab.report.stretches import Stretch, behave_alike, pairs, stretches
from tuilab.results.compare import Difference, behaviour_differences
from tuilab.results.result import Result, Series
from tuilab.results.store import Entry

Results = Sequence[Result]
_SOUND = ("holds", "fixed", "recorded")
_UNTESTED = ("unsupported", "not measured")


@dataclass(eq=False)
class History:
    entry: Entry
    series: Series
    stretches: list[Stretch[Results]]
    stands_for_its_agent: bool
    """Its last stretch is what the fact's document tells."""

    @property
    def agent_title(self) -> str:
        return self.stretches[-1].newest[0].agent_title or self.series.agent

    def is_current(self, stretch: Stretch[Results]) -> bool:
        return self.stands_for_its_agent and stretch is self.stretches[-1]

    def page(self, stretch: Stretch[Results]) -> str:
        if self.is_current(stretch):
            return addresses.fact(self.entry.text)
        return addresses.fact_on(self.entry.text, self.series, stretch.releases[-1])

    def address(self, stretch: Stretch[Results]) -> str:
        shares_a_page = self.is_current(stretch) and not self.entry.text.agent
        return self.page(stretch) + f"#{addresses.slug('on', self.series.agent)}" * shares_a_page


def histories(entry: Entry) -> Iterator[History]:
    newest = entry.newest()
    for series, releases in entry.by_series().items():
        folded: list[Stretch[Results]] = stretches(releases, behave_alike)
        yield History(entry, series, folded, newest[series.agent][0].series == series)


def opening_differences(stretch: Stretch[Results]) -> list[tuple[str, Difference]]:
    """By case, what sets it apart from the stretch before."""
    both = pairs(stretch.previous.newest, stretch.oldest) if stretch.previous else []
    return [(new.case_id, one) for old, new in both for one in behaviour_differences(old, new)]


def overall_outcome(results: Results) -> str:
    """One word for all the cases."""
    words = sorted(set(map(outcome_word, results)))
    faults = [word for word in words if word not in _SOUND + _UNTESTED]
    sound = [word for word in words if word in _SOUND]
    if faults or not sound:
        return (faults or words)[0]
    return "partly" if sound != words else sound[0]
