"""Screen rules: an agent's states, told from what stands at the bottom of its screen."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from tuilab.errors import UsageError
from tuilab.states.highlight import highlighted
from tuilab.states.reading import Option, Reading
from tuilab.states.rule_file import Mistake, Rule, RuleFile, compiled
from tuilab.states.shape import Rows, Shape
from tuilab.terminal.screen import Screen

__all__ = ["RuleFile", "Rules", "stable_rows"]

_OPTION_GROUPS = {"label", "key", "shortcut", "marker"}
_UNKNOWN = Reading("unknown")


class _CompiledRule:
    def __init__(self, rule: Rule, parts: Mapping[str, Rows], key: str) -> None:
        self.rule = rule
        self.shape = Shape(rule.rows, parts, f"{key}.rows")
        self.title = compiled(rule.title, f"{key}.title") if rule.title else None
        self.kinds = {kind: compiled(text, f"{key}.kinds.{kind}") for kind, text in rule.kinds.items()}
        self.option_row = compiled(rule.option_row, f"{key}.option_row")
        self.option = compiled(rule.option, f"{key}.option") if rule.option else None
        if self.option and not {"label"} <= self.option.groupindex.keys() <= _OPTION_GROUPS:
            problem = "needs a group (?P<label>…), and may have only `key`, `shortcut` and `marker` besides"
            raise Mistake(problem, f"{key}.option")

    def read(self, screen: Screen, rows: Sequence[str]) -> Reading | None:
        if self.title and not self.title.search(screen.title):
            return None
        if (top := self.shape.top_in(rows)) is None:
            return None
        rule = self.rule
        kind, top = self._heading_above(rows, top)
        region = tuple(rows[top:])
        options, keys = self._options(screen, region)
        certain = bool(screen.title) or not rule.needs_title
        return Reading(rule.state, kind, options, certain, rule.name, region, (*keys, *rule.keys))

    def _heading_above(self, rows: Sequence[str], top: int) -> tuple[str, int]:
        if self.kinds:
            for index in range(min(top, len(rows) - 1), -1, -1):
                for kind, heading in self.kinds.items():
                    if heading.search(rows[index]):
                        return kind, index
        return self.rule.kind, top

    def _options(self, screen: Screen, region: Sequence[str]) -> tuple[tuple[Option, ...], list[str]]:
        """With the keys that they show."""
        if not self.option:
            return (), []
        found = [
            (match, index)
            for index, row in enumerate(region)
            if self.option_row.search(row)
            for match in self.option.finditer(row)
        ]
        lit = _highlighted(screen, region, found) if self.rule.highlight and found else None
        groups = [match.groupdict("") for match, _ in found]
        options = tuple(
            Option(one["label"], one.get("key", ""), index == lit or bool(one.get("marker")))
            for index, one in enumerate(groups)
        )
        return options, [key for one in groups for name in ("key", "shortcut") if (key := one.get(name))]


def _highlighted(
    screen: Screen, region: Sequence[str], found: Sequence[tuple[re.Match[str], int]]
) -> int | None:
    numbers = [number for number, row in enumerate(screen.rows) if row][-len(region) :]
    ground = (len(region[-1]) - len(region[-1].lstrip(" ")), numbers[-1])
    return highlighted(
        screen.ansi, [(match.start("label"), numbers[index]) for match, index in found], ground
    )


class Rules:
    """The first rule that matches decides. With none, the state is `unknown`."""

    def __init__(self, source: RuleFile, path: Path | str = "screen rules") -> None:
        try:
            self._rules = [
                _CompiledRule(rule, source.parts, f"rule[{index}]") for index, rule in enumerate(source.rule)
            ]
            for name, rows in source.parts.items():
                Shape(rows, source.parts, f"parts.{name}")
            for index, pattern in enumerate(source.volatile):
                compiled(pattern, f"volatile[{index}]")
        except Mistake as mistake:
            raise UsageError(f"{path}: {mistake}") from None
        self.volatile = source.volatile

    def read(self, screen: Screen) -> Reading:
        rows = list(filter(None, screen.rows))
        for rule in self._rules:
            if reading := rule.read(screen, rows):
                return reading
        return _UNKNOWN


def stable_rows(text: str, volatile: Iterable[str]) -> list[str]:
    """The rows without what varies from run to run, and without the spacing that moves with it."""
    for pattern in volatile:
        text = re.sub(pattern, "", text, flags=re.MULTILINE)
    return [" ".join(row.split()) for row in text.split("\n") if row.strip()]
