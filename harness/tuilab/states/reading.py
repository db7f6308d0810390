"""What a screen says about its agent."""

from typing import Literal

import msgspec

State = Literal["idle", "busy", "dialog", "exited", "unknown"]
Problem = Literal["", "error", "limit", "login"]

_EXPLANATION = ("rule", "rows", "needs_title", "by_title")


class Option(msgspec.Struct, frozen=True):
    label: str
    key: str = ""
    """A key that picks this option at once, with no Enter."""
    selected: bool = False


class Reading(msgspec.Struct, frozen=True):
    state: State
    kind: str = ""
    options: tuple[Option, ...] = ()
    certain: bool = True
    rule: str = ""
    rows: tuple[str, ...] = ()
    """The rows that decided."""
    keys: tuple[str, ...] = ()
    """The keys that answer the dialog at once, by their names in tmux."""
    background: bool = False
    """A sub-agent or a command works on behind the box."""
    problem: Problem = ""
    """The last turn failed, a limit was hit, or a login is needed."""
    draft: str = ""
    """The text in the box, as far as it shows. A placeholder or a suggestion is no draft."""
    needs_title: bool = False
    """It is not certain because no title was given."""
    by_title: bool = False
    """The rule that decided looks at the title."""

    def __post_init__(self) -> None:
        if self.state == "unknown":
            msgspec.structs.force_setattr(self, "certain", False)

    @property
    def selected(self) -> str | None:
        """The label of the option that Enter would pick, if the capture shows it."""
        return next((option.label for option in self.options if option.selected), None)

    @property
    def with_certainty(self) -> str:
        doubt = " (not certain without --title)" if self.needs_title else " (not certain)"
        return str(self) + ("" if self.certain or self.state == "unknown" else doubt)

    @property
    def details(self) -> list[str]:
        """`background`, `problem` and `draft` in words."""
        words = {
            "work in the background": self.background,
            f"problem: {self.problem}": self.problem,
            f"draft: {self.draft!r}": self.draft,
        }
        return [text for text, is_set in words.items() if is_set]

    def as_json(self, *, explain: bool = False) -> dict[str, object]:
        fields = {**msgspec.to_builtins(self), "selected": self.selected}
        return {name: value for name, value in fields.items() if explain or name not in _EXPLANATION}

    def __str__(self) -> str:
        return describe_state(self.state, self.kind)


def describe_state(state: str, kind: str) -> str:
    return f"{kind} {state}" if kind else state
