"""Ranked changes for a console, and as JSON."""

from collections.abc import Sequence

from tuilab.report.changes import Change, by_heading
from tuilab.report.markdown import plain, printable
from tuilab.report.side_by_side import side_by_side
from tuilab.results.result import Result

_MOST_REWORDINGS = 10
_MOST_FACTS_NAMED = 10


def as_text(changes: Sequence[Change], screens_of: tuple[str, str] | None = None) -> str:
    """With the names of the two sides, nothing is left out, and each pair of screens is shown once."""
    lines = []
    shown: list[object] = []
    for heading, some in by_heading(changes).items():
        listed = some[:_MOST_REWORDINGS] if some[0].topic == "wording" and not screens_of else some
        lines.append(heading)
        for change in listed:
            lines.append(f"  {_where(change)}: {plain(change.sentence)}")
            if screens_of and any(change.captures) and change.captures not in shown:
                shown.append(change.captures)
                lines.append(side_by_side(screens_of, change.captures))
        if more := len(some) - len(listed):
            lines.append(f"  and {more} more, which --screens shows")
    return "\n".join(lines)


def _where(change: Change) -> str:
    """The first place, as `--fact` takes it."""
    first, *others = change.places
    return printable(f"{first.fact}::{first.case}") + f" (+{len(others)})" * bool(others)


def summary(changes: Sequence[Change], compared: int, unpaired: Sequence[Result]) -> str:
    differing = {place for change in changes for place in change.places}
    one_sided = sorted({result.fact for result in unpaired})
    named = ", ".join(one_sided) if len(one_sided) <= _MOST_FACTS_NAMED else f"{len(one_sided)} facts"
    alone = f"; cases of {named} are on one side only" * bool(one_sided)
    return f"{len(differing)} of {compared} cases differ{alone}"


def as_json(changes: Sequence[Change]) -> list[dict[str, object]]:
    return [
        {"topic": one.topic, "says": plain(one.sentence), "cases": [place._asdict() for place in one.places]}
        for one in changes
    ]
