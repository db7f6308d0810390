"""Screen rules: an agent's states, told from what stands at the bottom of its screen."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from tuilab.errors import UsageError
from tuilab.states.draft import DraftReader
from tuilab.states.highlight import highlighted
from tuilab.states.pattern import Match, Pattern, TooSlow
from tuilab.states.reading import Option, Reading
from tuilab.states.rows import Rows
from tuilab.states.rule_file import Gap, Mistake, Rule, RuleFile, compiled
from tuilab.states.shape import Items, Shape
from tuilab.terminal.screen import Screen

__all__ = ["RuleFile", "Rules", "stable_rows"]

_OPTION_GROUPS = {"label", "key", "shortcut", "marker"}
_MAY_MEAN_NO_BREAK_SPACE = re.compile(r"\xa0|\\(?:x[aA]0|u00[aA]0|N\{|s)")
# As sh, bash, zsh, fish, oh-my-zsh, pure and starship draw it, in the first column.
_SHELL_PROMPT = (
    r"^(?:[\w~/\[(└╰].{0,300})?[$#]$|^[\w~/\[(].{0,300}(?:[^\d] |[^\W\d])%$|^[%❯λ]$|^➜  \S"
    r"|^(?:\(\S+\) )?\[?[\w.-]+@[\w.-]+[: ].{0,300}[$#%>](?: |$)"
)
_SHARED_PARTS: dict[str, Items] = {"shell_prompt": [_SHELL_PROMPT]}
# A suspended agent leaves the same.
_AT_A_SHELL = Rule("a shell's prompt", "exited", [_SHELL_PROMPT], certain=False)


class _CompiledRule:
    def __init__(self, rule: Rule, parts: Mapping[str, Items], key: str) -> None:
        self.rule = rule
        self.shape = Shape(rule.rows, parts, f"{key}.rows")
        self.title = Pattern(rule.title, f"{key}.title") if rule.title else None
        self.kinds = _by_kind(rule.kinds, f"{key}.kinds")
        self.kinds_within = _by_kind(rule.kinds_within, f"{key}.kinds_within")
        self.option_row = Pattern(rule.option_row, f"{key}.option_row")
        self.option = Pattern(rule.option, f"{key}.option") if rule.option else None
        if self.option and not {"label"} <= self.option.groups <= _OPTION_GROUPS:
            problem = "needs a group (?P<label>…), and may have only `key`, `shortcut` and `marker` besides"
            raise Mistake(problem, f"{key}.option")
        self.proofs = [
            Shape([Gap(part=part)], parts, f"{key}.certain_with") for part in rule.certain_with or ()
        ]
        sources = [*self.shape.sources, rule.title, rule.option, rule.option_row, *rule.kinds.values()]
        self.reads_no_break_spaces = any(map(_MAY_MEAN_NO_BREAK_SPACE.search, sources))

    def read(self, rows: Rows, title_moves: bool) -> Reading | None:
        captured = rows.as_captured if self.reads_no_break_spaces else None
        if captured and (reading := self.read(captured, title_moves)):
            return reading
        if self.title and not self.title.search(rows.title):
            return None
        if self.rule.needs_colours and not rows.has_colours:
            return None
        if (top := self.shape.top_in(rows)) is None:
            return None
        rule = self.rule
        kind, top = self._kind_and_top(rows.texts, top)
        options, keys = self._options(rows, top)
        needs_title = rule.needs_title and not rows.title
        proved = (
            rule.certain_with is None
            or title_moves
            or any(one.top_in(rows) is not None for one in self.proofs)
        )
        return Reading(
            rule.state,
            kind,
            options,
            certain=rule.certain and proved and not needs_title,
            rule=rule.name,
            rows=tuple(rows.texts[top:]),
            keys=(*keys, *rule.keys),
            background=rule.background,
            problem=rule.problem,
            needs_title=needs_title,
            by_title=bool(self.title),
        )

    def _kind_and_top(self, rows: Sequence[str], top: int) -> tuple[str, int]:
        if self.kinds:
            for index in range(min(top, len(rows) - 1), -1, -1):
                for kind, heading in self.kinds.items():
                    if heading.search(rows[index]):
                        return kind, index
        within = (kind for kind, sign in self.kinds_within.items() if any(map(sign.search, rows[top:])))
        return next(within, self.rule.kind), top

    def _options(self, rows: Rows, top: int) -> tuple[tuple[Option, ...], list[str]]:
        """With the keys that they show."""
        if not self.option:
            return (), []
        found = [
            (match, index)
            for index, row in enumerate(rows.texts[top:], top)
            if self.option_row.search(row)
            for match in self.option.find_all(row)
        ]
        found = found[_start_of_last_list(found) :]
        lit = _highlighted(rows, found) if self.rule.highlight and found and rows.styled else None
        groups = [match.groupdict("") for match, _ in found]
        options = tuple(
            Option(one["label"], one.get("key", ""), index == lit or bool(one.get("marker")))
            for index, one in enumerate(groups)
        )
        return options, [key for one in groups for name in ("key", "shortcut") if (key := one.get(name))]


def _by_kind(sources: Mapping[str, str], key: str) -> dict[str, Pattern]:
    return {kind: Pattern(source, f"{key}.{kind}") for kind, source in sources.items()}


def _start_of_last_list(found: Sequence[tuple[Match, int]]) -> int:
    """A command, a plan or a reply above the options may hold a numbered list of its own."""
    keys = [match.groupdict("").get("key") for match, _ in found]
    return (
        max((index for index, key in enumerate(keys) if key == "1"), default=0) if keys.count("1") > 1 else 0
    )


def _highlighted(rows: Rows, found: Sequence[tuple[Match, int]]) -> int | None:
    ground = (len(rows.texts[-1]) - len(rows.texts[-1].lstrip(" ")), rows.numbers[-1])
    labels = [(match.start("label"), rows.numbers[index]) for match, index in found]
    return highlighted(rows.styled, labels, ground)


class Rules:
    """The first rule that matches decides. With none, the state is `unknown`, or `exited` at a shell."""

    def __init__(self, source: RuleFile, path: Path | str = "screen rules") -> None:
        parts = _SHARED_PARTS | source.parts
        try:
            self._rules = [
                _CompiledRule(rule, parts, f"rule[{index}]")
                for index, rule in enumerate([*source.rule, _AT_A_SHELL])
            ]
            self._signs = [
                (sign, Shape(sign.rows, parts, f"sign[{index}].rows"))
                for index, sign in enumerate(source.sign)
            ]
            self._draft = DraftReader(source.draft) if source.draft else None
            self._decoration = Pattern(source.decoration, "decoration") if source.decoration else None
            for name, rows in source.parts.items():
                Shape(rows, parts, f"parts.{name}")
            for index, pattern in enumerate(source.volatile):
                compiled(pattern, f"volatile[{index}]")
        except Mistake as mistake:
            raise UsageError(f"{path}: {mistake}") from None
        self._path = path
        self.volatile = source.volatile

    def read(self, screen: Screen, *, title_moves: bool = False) -> Reading:
        """`title_moves`: this pane's title has been seen to show a turn, so no setting holds it still."""
        try:
            if self._decoration:
                screen = Screen(self._decoration.blank_out(screen.ansi), screen.title)
            rows = Rows.of(screen)
            for rule in self._rules:
                if reading := rule.read(rows, title_moves):
                    return (
                        reading if reading.state in ("unknown", "exited") else self._detailed(reading, rows)
                    )
        except TooSlow as problem:
            raise UsageError(f"{self._path}: {problem}") from None
        return Reading("unknown")

    def _detailed(self, reading: Reading, rows: Rows) -> Reading:
        background, problem = reading.background, reading.problem
        for sign, shape in self._signs:
            # A failure that a new turn follows is past.
            if (sign.background or reading.state == "idle") and shape.top_in(rows) is not None:
                background, problem = background or sign.background, problem or sign.problem
        # In a dialog, the row of the selected option can look just like the box.
        draft = self._draft.read(rows) if self._draft and reading.state != "dialog" else ""
        return replace(reading, background=background, problem=problem, draft=draft)


def stable_rows(text: str, volatile: Iterable[str]) -> list[str]:
    """The rows without what varies from run to run, and without the spacing that moves with it."""
    for pattern in volatile:
        text = re.sub(pattern, "", text, flags=re.MULTILINE)
    return [" ".join(row.split()) for row in text.split("\n") if row.strip()]
