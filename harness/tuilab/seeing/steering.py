"""Simple prompts tell the scripted model what to answer, so that each dialog is a few keys away."""

from contextlib import suppress

from tuilab.errors import UsageError
from tuilab.lab.lab import Lab
from tuilab.lab.tui import Tui
from tuilab.model.replies import Edit, Hold, HttpError, Run, Say
from tuilab.seeing.keystrokes import Stroke
from tuilab.seeing.seat import Seat
from tuilab.states.reading import Reading

Steered = Run | Hold | Edit | HttpError | Say

EXAMPLES = "Try: run sleep 20, hold, edit a.txt, error 429, say Hi"
HELD_TEXT = "The first line of a long answer."
# Dialogs that open over the box while one types, and leave it the keys.
COMPLETIONS = ("commands", "menu")


def reply_for(prompt: str) -> Steered | None:
    """None leaves the model its usual answer."""
    word, rest, *_ = *prompt.strip().split(maxsplit=1), "", ""
    with suppress(UsageError, ValueError):
        match word.lower():
            case "run" if rest:
                return Run(rest)
            case "hold":
                return Hold(f"{HELD_TEXT}\n", seconds=float(rest) if rest else None)
            case "edit" if rest:
                return Edit(rest, "A new line.\n")
            case "error":
                return HttpError(int(rest) if rest.isdecimal() else rest)  # type: ignore[arg-type]
            case "say" if rest:
                return Say(rest)
    return None


class Draft:
    """What the person has put in the box. After any but the plainest editing, only the screen knows."""

    def __init__(self) -> None:
        self.typed = ""
        self.is_plain = True

    def take(self, stroke: Stroke) -> None:
        if stroke.verb in ("type", "paste"):
            self.typed += stroke.text
        elif stroke == Stroke("press", "BSpace") and self.typed:
            self.typed = self.typed[:-1]
        else:
            self.is_plain = False

    def text(self, reading: Reading) -> str:
        return (self.typed if self.is_plain else reading.draft or self.typed).strip()


class AgentSeat(Seat):
    """With `steers`, each prompt gets its reply just before the key that sends it."""

    def __init__(self, lab: Lab, tui: Tui, hint: str, *, steers: bool, follows_size: bool = False) -> None:
        super().__init__(tui.unlogged, hint, follows_size=follows_size)
        self.lab, self.tui, self._steers = lab, tui, steers
        self.draft = Draft()

    def take(self, stroke: Stroke) -> None:
        if self.sends_prompt(stroke):
            self.tui.settle()
        reading = self.tui.reading
        if self.is_in_dialog(reading):
            self.send(stroke)
        elif self.sends_prompt(stroke):
            self.send_prompt(self.draft.text(reading), stroke.text)
        else:
            self.draft.take(stroke)
            self.send(stroke)

    def is_in_dialog(self, reading: Reading) -> bool:
        return reading.state == "dialog" and reading.kind not in COMPLETIONS

    def sends_prompt(self, stroke: Stroke) -> bool:
        return stroke.verb == "press" and stroke.text in ("Enter", self.lab.session.adapter.queue_key)

    def send_prompt(self, prompt: str, key: str) -> None:
        if self._steers and (reply := reply_for(prompt)):
            self.lab.script(prompt, reply)
        self.draft = Draft()
        # Text and Enter that arrive together are a paste to some agents, so it waits as a scenario's would.
        self.tui.press(key)

    def send(self, stroke: Stroke) -> None:
        if stroke.verb == "type":
            self.tui.type(stroke.text, guarded=False)
        elif stroke.verb == "paste":
            self.tui.paste(stroke.text, guarded=False)
        else:
            super().send(stroke)
