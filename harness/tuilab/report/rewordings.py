"""The words that differ between two screens, apart from versions and from where rows wrap."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from tuilab.report.alignment import aligned, stable_text
from tuilab.report.markdown import quote
from tuilab.results.steps import Capture

# A release, or a model's name such as GPT-6.2-Sol.
_NAME_WITH_A_VERSION = re.compile(r"(?<![\w.-])[\w-]*?\d+(?:\.\d+)+[\w-]*")
_RULE = re.compile(r"([─━╌═▀▄])\1{3,}")
_LONGEST_QUOTE = 48


class Rewording(NamedTuple):
    before: str
    after: str
    key: str
    """The words that went and came, which are the same wherever the change shows."""

    @property
    def sentence(self) -> str:
        if not (self.before and self.after):
            return f"{quote(_cut(self.before or self.after))} is {'gone' if self.before else 'new'}"
        if self.before == self.after:
            return f"{quote(_cut(self.before))} is in another place"
        before, after = _without_shared_start(self.before, self.after)
        return f"{quote(_cut(before))} → {quote(_cut(after))}"


def rewording(before: str, after: str, stable: tuple[str, str] | None = None) -> Rewording | None:
    """`stable` has the two without what is volatile."""
    old, new = (_NAME_WITH_A_VERSION.sub("#", text).split() for text in stable or (before, after))
    if "".join(old) == "".join(new):
        return None
    key = repr([list(Counter(one) - Counter(other)) for one, other in ((old, new), (new, old))])
    return Rewording(_on_one_line(before), _on_one_line(after), key)


def rewordings(before: Capture, after: Capture) -> list[Rewording]:
    """One for each run of rows that differ. A row that only moved counts once."""
    found = [one for run in _differing_runs(before, after) if (one := rewording(*run))]
    gone, new = {one.before for one in found if not one.after}, {one.after for one in found if not one.before}
    moved = gone & new
    return [
        one._replace(before=one.after) if one.after in moved else one
        for one in found
        if one.after or one.before not in moved
    ]


def _differing_runs(before: Capture, after: Capture) -> Iterator[tuple[str, str, tuple[str, str]]]:
    volatile = before.volatile + after.volatile
    texts = before.screen.text, after.screen.text
    raw, stable = [text.split("\n") for text in texts], [stable_text(text, volatile) for text in texts]
    for differs, run in groupby(aligned(*texts, volatile), lambda rows: rows.differs):
        if differs:
            left, right, _ = zip(*run, strict=True)
            yield (
                _joined(raw[0], left),
                _joined(raw[1], right),
                (_joined(stable[0], left), _joined(stable[1], right)),
            )


def _joined(rows: Sequence[str], numbers: Sequence[int | None]) -> str:
    return " ".join(rows[number] for number in numbers if number is not None)


def _on_one_line(text: str) -> str:
    return _RULE.sub(r"\1" * 3, " ".join(text.split()))


def _without_shared_start(before: str, after: str) -> tuple[str, str]:
    """So that what differs is not cut off."""
    old, new = before.split(), after.split()
    if max(len(before), len(after)) <= _LONGEST_QUOTE:
        return before, after
    masked = zip(
        *([_NAME_WITH_A_VERSION.sub("#", word) for word in words] for words in (old, new)), strict=False
    )
    shared = next((index for index, (a, b) in enumerate(masked) if a != b), min(len(old), len(new)))
    start = max(shared - 2, 0)
    lead = "… " * bool(start)
    return lead + " ".join(old[start:]), lead + " ".join(new[start:])


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else f"{text[: _LONGEST_QUOTE - 1].rstrip()}…"
