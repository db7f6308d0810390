"""What changed with each release, grouped so that a pair of screens is shown once."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from tuilab.install.releases import release_order
from tuilab.report.site.timelines import Stretch
from tuilab.results.compare import Difference
from tuilab.results.steps import Capture


@dataclass
class Contrast:
    case: str
    captures: tuple[Capture | None, Capture | None]
    differences: list[Difference] = field(default_factory=list)


def contrasts(stretch: Stretch) -> list[Contrast]:
    found: dict[tuple[str, int, int], Contrast] = {}
    for case, difference in stretch.span.changes:
        before, after = difference.captures
        key = (case, id(before), id(after))
        found.setdefault(key, Contrast(case, difference.captures)).differences.append(difference)
    return list(found.values())


def changes_by_release(stretches: Iterable[Stretch]) -> dict[str, dict[str, list[Stretch]]]:
    """For each agent, newest release first, the stretches that begin there with a change."""
    changed = (stretch for stretch in stretches if stretch.span.changes)
    grouped: dict[str, dict[str, list[Stretch]]] = {}
    for stretch in sorted(changed, key=lambda one: release_order(one.span.releases[0]), reverse=True):
        grouped.setdefault(stretch.series.agent, {}).setdefault(stretch.span.releases[0], []).append(stretch)
    return dict(sorted(grouped.items()))
