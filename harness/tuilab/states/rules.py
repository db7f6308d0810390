"""Screen rules: an agent's states, told from what stands at the bottom of its screen."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from tuilab.errors import Mistake, UsageError
from tuilab.states.draft import DraftReader
from tuilab.states.highlight import highlighted
from tuilab.states.pattern import Match, Pattern, TooSlow
from tuilab.states.reading import Option, Reading
from tuilab.states.rows import Rows, with_plain_spaces
from tuilab.states.rule_file import Gap, Rule, RuleFile, compiled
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
        self.proofs = _named(rule.certain_with or (), parts, f"{key}.certain_with")
        self.exceptions = _named(rule.unless, parts, f"{key}.unless")
        sources = [*self.shape.sources, rule.title, rule.option, rule.option_row, *rule.kinds.values()]
        self.reads_no_break_spaces = any(map(_MAY_MEAN_NO_BREAK_SPACE.search, sources))

    def top_in(self, rows: Rows) -> int | None:
        if (self.title and not self.title.search(rows.title)) or (top := self.shape.top_in(rows)) is None:
            return None
        rule = self.rule
        lacks_colours = rule.needs_colours and not rows.has_colours
        is_passed_over = lacks_colours or (rule.plain_only and rows.styled) or (rule.whole_screen and top)
        if is_passed_over or any(one.top_in(rows) is not None for one in self.exceptions):
            return None
        return top

    def read(self, rows: Rows, top: int, title_moves: bool) -> Reading:
        rule = self.rule
        kind, top = self._kind_and_top(rows, top)
        options, keys = self._options(rows, top)
        needs_title = rule.needs_title and not rows.title
        return Reading(
            rule.state,
            kind,
            options,
            certain=rule.certain and not needs_title and self._is_proved(rows, title_moves),
            rule=rule.name,
            rows=tuple(rows.texts[top:]),
            keys=(*keys, *rule.keys),
            background=rule.background,
            problem=rule.problem,
            needs_title=needs_title,
            by_title=bool(self.title),
        )

    def _is_proved(self, rows: Rows, title_moves: bool) -> bool:
        return self.shape.is_proved_by(rows) and (
            self.rule.certain_with is None
            or title_moves
            or any(one.top_in(rows) is not None and one.is_proved_by(rows) for one in self.proofs)
        )

    def _kind_and_top(self, rows: Rows, top: int) -> tuple[str, int]:
        texts = rows.texts
        if self.kinds:
            headings = [(kind, heading.searcher(rows.longest)) for kind, heading in self.kinds.items()]
            for index in range(min(top, len(texts) - 1), -1, -1):
                for kind, search in headings:
                    if search(texts[index]):
                        return kind, index
        for kind, sign in self.kinds_within.items():
            if any(map(sign.search, texts[top:])):
                return kind, top
        return self.rule.kind, top

    def _options(self, rows: Rows, top: int) -> tuple[tuple[Option, ...], list[str]]:
        """With the keys that they show."""
        if not self.option:
            return (), []
        may_hold_one, find = self.option_row.searcher(rows.longest), self.option.finder(rows.longest)
        found = [
            (match, index)
            for index, row in enumerate(rows.texts[top:], top)
            if may_hold_one(row)
            for match in find(row)
        ]
        groups = [match.groupdict("") for match, _ in found]
        first = _start_of_last_list([one.get("key") for one in groups])
        found = found[first:]
        lit = _highlighted(rows, found) if self.rule.highlight and found and rows.styled else None
        options: list[Option] = []
        keys: list[str] = []
        for index, one in enumerate(groups[first:]):
            options.append(Option(one["label"], one.get("key", ""), index == lit or bool(one.get("marker"))))
            keys += filter(None, (one.get("key"), one.get("shortcut")))
        return tuple(options), keys


def _named(names: Iterable[str], parts: Mapping[str, Items], key: str) -> list[Shape]:
    return [Shape([Gap(part=name)], parts, key) for name in names]


def _by_kind(sources: Mapping[str, str], key: str) -> dict[str, Pattern]:
    return {kind: Pattern(source, f"{key}.{kind}") for kind, source in sources.items()}


def _start_of_last_list(keys: list[str | None]) -> int:
    """A command, a plan or a reply above the options may hold a numbered list of its own."""
    return len(keys) - 1 - keys[::-1].index("1") if keys.count("1") > 1 else 0


def _highlighted(rows: Rows, found: Sequence[tuple[Match, int]]) -> int | None:
    ground = (len(rows.texts[-1]) - len(rows.texts[-1].lstrip(" ")), rows.number(len(rows.texts) - 1))
    labels = [(match.start("label"), rows.number(index)) for match, index in found]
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
            return self._read(screen, title_moves)
        except TooSlow as problem:
            raise UsageError(f"{self._path}: {problem}") from None

    def transcript(self, screen: Screen) -> list[str]:
        """What stands above the box, without what is volatile."""
        rows = Rows(with_plain_spaces(screen), self._decoration)
        above = self._draft.rows_above(rows) if self._draft else rows.texts
        return stable_rows("\n".join(above), self.volatile)

    def _read(self, captured: Screen, title_moves: bool) -> Reading:
        screen = with_plain_spaces(captured)
        rows = Rows(screen, self._decoration)
        for rule in self._rules:
            if title_moves and rule.rule.unless_title_moves:
                continue
            if rule.reads_no_break_spaces and screen is not captured:
                as_captured = Rows(captured, self._decoration)
                if (top := rule.top_in(as_captured)) is not None:
                    return self._detailed(rule.read(as_captured, top, title_moves), rows)
            if (top := rule.top_in(rows)) is not None:
                return self._detailed(rule.read(rows, top, title_moves), rows)
        return Reading("unknown")

    def _detailed(self, reading: Reading, rows: Rows) -> Reading:
        if reading.state in ("unknown", "exited"):
            return reading
        background, problem, certain = reading.background, reading.problem, reading.certain
        for sign, shape in self._signs:
            # A failure that a new turn follows is past.
            is_news = (sign.background and not background) or (
                sign.problem and not problem and (sign.background or reading.state == "idle")
            )
            if is_news and shape.top_in(rows) is not None:
                background, problem = background or sign.background, problem or sign.problem
                certain = certain and sign.certain and shape.is_proved_by(rows)
        # In a dialog, the row of the selected option can look just like the box.
        draft = self._draft.read(rows) if self._draft and reading.state != "dialog" else ""
        return replace(reading, background=background, problem=problem, draft=draft, certain=certain)


def stable_rows(text: str, volatile: Iterable[str]) -> list[str]:
    """The rows without what varies from run to run, and without the spacing that moves with it."""
    for pattern in volatile:
        text = re.sub(pattern, "", text, flags=re.MULTILINE)
    return [" ".join(row.split()) for row in text.split("\n") if row.strip()]
