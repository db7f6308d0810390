"""Writes what a person does to any program as a pytest test."""

from collections.abc import Sequence

from tuilab.results.privacy import Privacy
from tuilab.seeing.effects import Steadiness, new_text
from tuilab.seeing.keystrokes import Stroke
from tuilab.seeing.seat import Seat
from tuilab.seeing.source import Code, indented
from tuilab.terminal.screen import Screen
from tuilab.terminal.tape import TapedTerminal


def code_for(stroke: Stroke, receiver: str) -> Code:
    column, row = stroke.place
    if stroke.verb == "click":
        return Code(f"{receiver}.click", column=column, row=row)
    if stroke.verb == "scroll":
        return Code(f"{receiver}.scroll", int(stroke.text), column=column, row=row)
    return Code(f"{receiver}.{stroke.verb}", stroke.text)


class ProgramRecorder(Seat):
    def __init__(self, terminal: TapedTerminal) -> None:
        super().__init__(terminal, "Recording.")
        self._privacy = Privacy([terminal.enclosure.root])
        self._steadiness = Steadiness()
        self._lines: list[str] = []
        self._before = Screen("")
        self._open: Stroke | None = None
        """The last stroke, whose effect has yet to be written down."""
        self._all_typed = ""

    def notice(self, screen: Screen) -> None:
        self._steadiness.note(screen.text)

    def take(self, stroke: Stroke) -> None:
        if self._open and self._open.verb == stroke.verb == "type":
            self.send(stroke)
            self._open = stroke._replace(text=self._open.text + stroke.text)
        else:
            self._write_effect()
            self.send(stroke)
            self._open = stroke
        self._all_typed += stroke.text * (stroke.verb in ("type", "paste"))
        self._steadiness.begin()

    def _write_effect(self) -> None:
        self._steadiness.wait(self.refresh)
        screen, timeout = self.terminal.screen, self._steadiness.timeout(self.terminal.timeout)
        if self._open:
            self._lines += code_for(self._open, "program").lines()
        if text := new_text(self._before, screen, self._privacy):
            is_echo = any(word in self._all_typed for word in text.split())
            self._lines += Code("program.expect_text", text, timeout=timeout, echo=is_echo or None).lines()
        elif text := new_text(screen, self._before, self._privacy):
            self._lines += Code("program.expect_gone", text, timeout=timeout).lines()
        self._before, self._open = screen, None

    def finish(self) -> bool:
        """False if nothing happened that a test could check."""
        self._write_effect()
        if (status := self.terminal.exit_status) is not None:
            self._lines.append(f"assert program.expect_exit() == {status}")
        return any("program.expect_" in line for line in self._lines)

    def function(self, name: str, command: Sequence[str], **options: object) -> list[str]:
        first, *rest = Code("terminal", list(command), **options).lines()
        return [f"def {name}(terminal):", *indented([f"program = {first}", *rest, *self._lines])]
