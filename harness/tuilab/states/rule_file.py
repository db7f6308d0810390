"""Screen rules as they are written in TOML. docs/rules.md describes each key."""

import re
from typing import Annotated

import msgspec

from tuilab.errors import Mistake
from tuilab.states.reading import Problem, State

LONGEST_GAP = 1000


class Gap(msgspec.Struct, forbid_unknown_fields=True):
    """Up to `up_to` rows, each of which matches `like`; or the rows of the named `part`."""

    up_to: Annotated[int, msgspec.Meta(ge=1, le=LONGEST_GAP)] | None = None
    like: str = ""
    part: str = ""

    def __post_init__(self) -> None:
        if (self.up_to is None) != bool(self.part) or (self.part and self.like):
            raise ValueError("write `{ up_to = N }`, `{ up_to = N, like = '…' }` or `{ part = '…' }`")


class Rule(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    state: State
    rows: list[str | Gap] = []
    """Patterns for the last rows of the screen, top to bottom. Blank rows do not count."""
    title: str = ""
    needs_title: bool = False
    """With no title to look at, the answer is marked as not certain."""
    needs_colours: bool = False
    """The rule is passed over where the capture has no colours."""
    plain_only: bool = False
    """The rule is passed over where the capture has styles."""
    whole_screen: bool = False
    """`rows` must reach up to the first row."""
    unless_title_moves: bool = False
    """The rule guesses at a turn, so it is passed over in a pane whose title is known to show one."""
    unless: list[str] = []
    """Names of parts. The rule is passed over if the screen ends in one."""
    certain: bool = True
    """False where another state can look the same, title and all."""
    certain_with: list[str] | None = None
    """Names of parts. The answer is certain only if the screen ends in one, or the title is known to move."""
    background: bool = False
    problem: Problem = ""
    kind: str = ""
    kinds: dict[str, str] = {}
    """Headings by kind. The nearest one above `rows` names the dialog."""
    kinds_within: dict[str, str] = {}
    """The same for `rows` themselves, where a small pane hides the heading."""
    option: str = ""
    """A pattern with a group `label`, and perhaps `key`, `shortcut` and `marker`."""
    option_row: str = r"\w"
    """Options are looked for only in the rows that match this. Padding makes many a pattern backtrack."""
    highlight: bool = False
    """The selected option has no marker, only a background of its own."""
    keys: list[str] = []
    """Keys that answer the dialog at once, besides those that its options show."""

    def __post_init__(self) -> None:
        if self.state == "idle" and not (self.rows or self.title):
            raise ValueError("a screen is idle only on evidence, so this rule needs `rows` or `title`")


class Sign(msgspec.Struct, forbid_unknown_fields=True):
    """Adds to the reading, whichever rule told the state."""

    name: str
    rows: Annotated[list[str | Gap], msgspec.Meta(min_length=1)]
    background: bool = False
    problem: Problem = ""
    certain: bool = True
    """False where a reply can look the same, style and all."""

    def __post_init__(self) -> None:
        if not (self.background or self.problem):
            raise ValueError("a sign needs `background = true` or a `problem`")


class DraftRule(msgspec.Struct, forbid_unknown_fields=True):
    box: str
    """Searched for across rows, blank ones included. The group `draft` of the last match is the text."""
    margin: str = ""
    """What stands before the text in each further row."""
    edge: str = ""
    """What stands after the text in a row, such as the right side of a frame."""
    placeholder: str = ""
    """Tells a placeholder where it is not faint, or the capture has no colours."""


class RuleFile(msgspec.Struct, forbid_unknown_fields=True):
    rule: list[Rule]
    sign: list[Sign] = []
    draft: DraftRule | None = None
    decoration: str = ""
    """Characters that are drawn for show, anywhere, and count as spaces."""
    parts: dict[str, list[str | Gap]] = {}
    """Runs of rows that several rules share, by name."""
    volatile: list[str] = []
    """Timers, spinners, tips and ids: what two runs draw differently."""


def compiled(pattern: str, key: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as problem:
        raise Mistake(f"not a regular expression ({problem})", key) from None
