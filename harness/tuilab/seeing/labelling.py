"""A seat at an agent that has no screen rules yet. The truth says what each of its frames shows."""

import time
from typing import NamedTuple

from tuilab.lab.lab import Lab
from tuilab.lab.tui import Tui
from tuilab.seeing.keystrokes import Stroke
from tuilab.seeing.steering import AgentSeat
from tuilab.states.reading import Reading
from tuilab.terminal.screen import Screen

WHAT_TO_SHOW = "Send `hold 3`, then `run touch a; sleep 3` and approve"
_LAG = 0.3
"""Seconds that a screen may take to follow the truth, once the agent has come to rest."""


class TrueState(NamedTuple):
    state: str
    kind: str = ""


class Labelled(NamedTuple):
    screen: Screen
    label: TrueState


class LabellingSeat(AgentSeat):
    def __init__(self, lab: Lab, tui: Tui, *, steers: bool) -> None:
        super().__init__(lab, tui, WHAT_TO_SHOW, steers=steers, follows_size=True)
        self.typed = ""
        """All that the person wrote, which is none of the agent's own wording."""
        self._truth = lab.truth.launches[0]
        self._earlier: list[Labelled] = []
        self._label: TrueState | None = None
        self._stretch: list[Labelled] = []
        """The frames since the label changed."""
        self._since = 0.0
        self._before_last_key: int | None = None
        self._commands_at_last_key = 0

    @property
    def frames(self) -> list[Labelled]:
        return self._earlier + self._stretch

    def is_in_dialog(self, reading: Reading) -> bool:
        return self._truth.state == "dialog" or self._has_unanswered_command()

    def take(self, stroke: Stroke) -> None:
        is_start_up_key = stroke.verb == "press" and not (self._truth.prompts or self.draft.typed)
        super().take(stroke)
        if is_start_up_key:
            # The truth takes a start-up dialog for an idle box.
            self._stretch, self._label = [], None
        self._before_last_key = len(self._stretch)
        if stroke.text not in self.lab.session.adapter.option_keys:
            self._commands_at_last_key = len(self._truth.commands)
        self.typed += " " if stroke.verb == "press" else stroke.text

    def notice(self, screen: Screen) -> None:
        if (label := self._true_label()) != self._label:
            # The screen can show the effect of a key before the truth does.
            self._earlier += self._stretch[: self._before_last_key]
            self.tui.settle()
            self._label, self._stretch, self._before_last_key = label, [], None
            self._since = time.monotonic()
        elif label and time.monotonic() > self._since + _LAG:
            frame = Labelled(Screen(self.lab.log.privacy.screen(screen).text), label)
            if not self._stretch or frame.screen.text != self._stretch[-1].screen.text:
                self._stretch.append(frame)

    def _true_label(self) -> TrueState | None:
        match self._truth.activity:
            case "ready":
                return TrueState("idle")
            case "answering" | "running":
                return TrueState("busy")
            case "question":
                return TrueState("dialog", "question")
            case "approval":
                is_command = self._truth.commands and self._truth.commands[-1].ran is None
                return TrueState("dialog", "command" if is_command else "edit")
        waits = self._truth.state == "unknown" and not self.lab.session.adapter.profile.records
        return TrueState("dialog", "command") if waits and self._has_unanswered_command() else None

    def _has_unanswered_command(self) -> bool:
        """With no records the truth cannot see a rejection. The seat knows that no key has made one."""
        return any(command.ran is None for command in self._truth.commands[self._commands_at_last_key :])
