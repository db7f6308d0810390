"""All input to an agent goes through here. It steps around the agent's input traps, and logs what it sent."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Literal

from tuilab.errors import ProgramExited
from tuilab.lab.lookout import Lookout
from tuilab.lab.tampering import Tamperer
from tuilab.results.events import Sent, shortened
from tuilab.session.session import Session
from tuilab.terminal.keys import Chord, parse
from tuilab.terminal.terminal import Terminal

__tracebackhide__ = True


class Keyboard:
    def __init__(self, session: Session, terminal: Terminal, lookout: Lookout, tamperer: Tamperer) -> None:
        self._session, self._terminal, self._lookout, self._tamperer = session, terminal, lookout, tamperer
        self._adapter = session.adapter
        self._gap_before_enter = 0.0

    def send(self, event: Sent, deliver: Callable[..., None], *arguments: object) -> None:
        if not self._tamperer.withholds_input():
            began = time.monotonic()
            deliver(*arguments)
            event.lasted = round(time.monotonic() - began, 4)
            self._session.log.add(event)

    def send_guarded(self, event: Sent, deliver: Callable[[], None]) -> None:
        self.guard()
        self.send(event, deliver)

    def press(self, keys: Sequence[str], gap: float = 0.0, guarded: bool = False) -> None:
        # A misspelt name is refused before any key is sent.
        for key in keys:
            parse(key)
        verb = "press" if guarded else "press_at_once"
        for index, burst in enumerate([[key] for key in keys] if gap or guarded else [list(keys)]):
            if index and gap:
                time.sleep(gap)
            elif guarded:
                self.guard(burst[0])
            self._press(Sent(verb, burst, gap if index and gap else None, goes_on=index > 0))

    def press_twice(self, key: str, gap: float) -> None:
        was_raw = self._terminal.raw
        self.press([key], guarded=True)
        time.sleep(gap)
        if self._terminal.raw or not was_raw:
            with suppress(ProgramExited):
                self._press(Sent("press", [key], gap, goes_on=True))

    def write(self, verb: Literal["type", "paste"], text: str, guarded: bool = False) -> None:
        if guarded:
            self.guard()
        self.send(Sent(verb, [shortened(str(text))]), getattr(self._terminal, verb), text)
        self._gap_before_enter = self._adapter.enter_gap if verb == "type" else self._adapter.paste_gap

    def guard(self, key: str = "") -> None:
        """Wait until the agent can take this key."""
        # The agent's timers start when it reads the input or draws the dialog, not when we send or see it.
        self._session.settle()
        wait = self._adapter.dialog_grace if self._lookout.look().state == "dialog" else 0.0
        if key and self._may_send_the_draft(parse(key)):
            wait = max(wait, self._gap_before_enter)
        if wait:
            time.sleep(wait)
            self._session.settle()

    def _may_send_the_draft(self, key: Chord) -> bool:
        """Most terminals send Shift+Enter and the like as Enter."""
        return key.name in ("\r", "KPEnter") or key in (parse("C-m"), parse(self._adapter.queue_key))

    def _press(self, event: Sent) -> None:
        ends_in_text = bool(event.args) and len(event.args[-1]) == 1
        self.send(event, self._terminal.press, *event.args)
        self._gap_before_enter = self._adapter.enter_gap if ends_in_text else 0.0
