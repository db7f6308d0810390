"""Screen rules: an agent's states, told from what stands at the bottom of its screen."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal

import msgspec

from tuilab.states.reading import Option, Reading
from tuilab.terminal.screen import Screen


class Gap(msgspec.Struct, forbid_unknown_fields=True):
    """Up to `up_to` rows, each of which matches `like`."""

    up_to: int
    like: str = ""


class Rule(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    state: Literal["idle", "busy", "dialog", "unknown"]
    rows: list[str | Gap] = []
    """Patterns for the last rows of the screen, top to bottom. Blank rows do not count."""
    title: str = ""
    needs_title: bool = False
    """With no title to look at, the answer is marked as not certain."""
    kind: str = ""
    kinds: dict[str, str] = {}
    """Headings by kind. The nearest one above `rows` names the dialog."""
    option: str = ""
    """A pattern with a group `label`, and perhaps `key` and `marker`."""


class RuleFile(msgspec.Struct, forbid_unknown_fields=True):
    rule: list[Rule]
    volatile: list[str] = []
    """Timers, spinners, tips and ids: what two runs draw differently."""


class _CompiledRule:
    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self.title = re.compile(rule.title) if rule.title else None
        self.option = re.compile(rule.option) if rule.option else None
        self.kinds = {kind: re.compile(heading) for kind, heading in rule.kinds.items()}
        self.upward = [
            (re.compile(row), None) if isinstance(row, str) else (re.compile(row.like), row.up_to)
            for row in reversed(rule.rows)
        ]

    def read(self, rows: Sequence[str], title: str) -> Reading | None:
        if self.title and not self.title.search(title):
            return None
        top = self._match_upward(rows, 0, len(rows))
        if top is None:
            return None
        kind, top = self._heading_above(rows, top)
        region = tuple(rows[top:])
        certain = bool(title) or not self.rule.needs_title
        return Reading(self.rule.state, kind, self._options(region), certain, self.rule.name, region)

    def _match_upward(self, rows: Sequence[str], position: int, end: int) -> int | None:
        if position == len(self.upward):
            return end
        pattern, up_to = self.upward[position]
        if up_to is None:
            matches = end > 0 and pattern.search(rows[end - 1])
            return self._match_upward(rows, position + 1, end - 1) if matches else None
        for start in range(end, max(end - up_to, 0) - 1, -1):
            if start < end and not pattern.search(rows[start]):
                break
            if (top := self._match_upward(rows, position + 1, start)) is not None:
                return top
        return None

    def _heading_above(self, rows: Sequence[str], top: int) -> tuple[str, int]:
        if self.kinds:
            for index in range(min(top, len(rows) - 1), -1, -1):
                for kind, heading in self.kinds.items():
                    if heading.search(rows[index]):
                        return kind, index
        return self.rule.kind, top

    def _options(self, region: Sequence[str]) -> tuple[Option, ...]:
        if not self.option:
            return ()
        found = (match.groupdict("") for row in region for match in self.option.finditer(row))
        return tuple(Option(one["label"], one.get("key", ""), bool(one.get("marker"))) for one in found)


class Rules:
    """The first rule that matches decides. With none, the state is `unknown`."""

    def __init__(self, source: RuleFile) -> None:
        self._rules = [_CompiledRule(rule) for rule in source.rule]
        self.volatile = source.volatile

    def read(self, screen: Screen) -> Reading:
        rows = [row for row in screen.rows if row]
        for rule in self._rules:
            if reading := rule.read(rows, screen.title):
                return reading
        return Reading("unknown")


def stable_rows(text: str, volatile: Iterable[str]) -> list[str]:
    """The rows without what varies from run to run, and without the spacing that moves with it."""
    for pattern in volatile:
        text = re.sub(pattern, "", text, flags=re.MULTILINE)
    return [" ".join(row.split()) for row in text.split("\n") if row.strip()]
