"""Follows what a person does to an agent, and what comes of each key."""

import time
from dataclasses import dataclass, field
from pathlib import PurePath

from tuilab.lab.lab import Lab
from tuilab.lab.tui import Tui
from tuilab.model.replies import Run
from tuilab.results import events
from tuilab.seeing.effects import Steadiness, new_text
from tuilab.seeing.keystrokes import Stroke
from tuilab.seeing.steering import COMPLETIONS, EXAMPLES, AgentSeat, Draft, reply_for
from tuilab.states.reading import Reading
from tuilab.terminal.screen import Screen

# Agents give these keys another meaning when they come twice within about this many seconds.
_DOUBLED, _TWICE_WITHIN = ("C-c", "C-d", "Escape"), 0.5


@dataclass
class Gesture:
    """One thing that the person did, and what had come of it by the time they did the next."""

    stroke: Stroke
    before: Reading
    prompt: str = ""
    """What this key sent."""
    replaces_typing: bool = False
    """The prompt is just what the moves since the box was empty have typed."""
    twice: bool = False
    after: Reading = field(default_factory=lambda: Reading("unknown"))
    records: list[str] = field(default_factory=list)
    text: str = ""
    """Words that came on the screen."""
    process: str = ""
    """The program of the model's command, if it began to run."""
    exit_status: int | None = None
    timeout: int | None = None

    @property
    def in_dialog(self) -> bool:
        return self.before.state == "dialog" and self.before.kind not in COMPLETIONS


class AgentRecorder(AgentSeat):
    def __init__(self, lab: Lab, tui: Tui) -> None:
        super().__init__(lab, tui, f"Recording. {EXAMPLES}", steers=True)
        self.moves: list[Gesture] = []
        self._open: Gesture | None = None
        self._steadiness = Steadiness()
        self._screen = tui.screen
        self._records_taken = lab.session.catch_up()
        self._sent_at = 0.0
        self._awaited_process = ""

    def notice(self, screen: Screen) -> None:
        self._steadiness.note((str(self.tui.reading), self.lab.session.catch_up(), self._process_runs()))

    def take(self, stroke: Stroke) -> None:
        last = self._open
        if last and not last.in_dialog and self._goes_on_typing(last, stroke):
            text = last.stroke.text + stroke.text if stroke.verb == "type" else last.stroke.text[:-1]
            last.stroke = Stroke("type", text)
            self.draft.take(stroke)
            self.send(stroke)
        elif last and self._doubles(last, stroke):
            self.send(stroke)
            last.twice = True
        else:
            self.finish()
            self._begin(stroke)
        self._sent_at = time.monotonic()
        self._steadiness.begin()

    def _goes_on_typing(self, last: Gesture, stroke: Stroke) -> bool:
        erases = stroke == Stroke("press", "BSpace") and bool(last.stroke.text)
        return last.stroke.verb == "type" and (stroke.verb == "type" or erases)

    def _doubles(self, last: Gesture, stroke: Stroke) -> bool:
        is_soon = time.monotonic() - self._sent_at < _TWICE_WITHIN
        is_same = stroke == last.stroke and stroke.verb == "press" and stroke.text in _DOUBLED
        return is_same and is_soon and not last.twice

    def _begin(self, stroke: Stroke) -> None:
        if not self.tui.running:
            return
        move = Gesture(stroke, self.tui.reading)
        if move.in_dialog and stroke.verb == "type":
            # In a dialog each character is a key of its own.
            move.stroke = Stroke("press", "Space" if stroke.text[0] == " " else stroke.text[0])
        if not move.in_dialog and self.sends_prompt(stroke):
            move.prompt, move.replaces_typing = self.draft.text(move.before), self.draft.is_plain
            if isinstance(reply := reply_for(move.prompt), Run):
                self._awaited_process = PurePath(reply.command.split()[0]).name
            self.send_prompt(move.prompt, stroke.text)
        else:
            if not move.in_dialog:
                self.draft.take(stroke)
            # Past the same traps as the scenario's key will be.
            self.tui.press(move.stroke.text) if move.stroke.verb == "press" else self.send(stroke)
        self._open = move
        if move.stroke != stroke and stroke.text[1:]:
            self._steadiness.begin()
            self.take(Stroke("type", stroke.text[1:]))

    def finish(self) -> None:
        """Note what has come of the last move."""
        session, move = self.lab.session, self._open
        if not move:
            return
        if move.stroke.verb not in ("type", "paste"):
            self._steadiness.wait(self._look_at_rest)
        session.settle_records()
        recorded, screen = self.lab.log.all(events.Recorded), self.tui.screen
        move.after, move.exit_status = self.tui.reading, self.tui.exit_status
        move.records = [record.name for record in recorded[self._records_taken :]]
        move.text = new_text(self._screen, screen, self.lab.log.privacy, session.adapter.rules.volatile)
        move.timeout = self._steadiness.timeout(self.tui.timeout)
        if self._process_runs():
            move.process, self._awaited_process = self._awaited_process, ""
        if move.after.state == "idle" and not move.after.draft and move.stroke.verb == "press":
            self.draft = Draft()
        self._open, self._screen, self._records_taken = None, screen, len(recorded)
        self.moves.append(move)

    def _look_at_rest(self) -> None:
        self.tui.settle()
        self.refresh()

    def _process_runs(self) -> bool:
        return bool(self._awaited_process) and self.lab.session.has_process(self._awaited_process)
