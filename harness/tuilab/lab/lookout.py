"""Reads an agent's state for the verbs and claims, and logs each change that they meet."""

from collections.abc import Callable

from tuilab.errors import TuilabError, framed
from tuilab.lab import dialogs
from tuilab.results import events
from tuilab.session.session import Session
from tuilab.states.reading import Reading
from tuilab.terminal.screen import Screen
from tuilab.terminal.terminal import Terminal


class VerbFailed(TuilabError):
    """A safe verb could not take effect. That is an error, and never a finding."""

    def __init__(self, summary: str, screen: Screen) -> None:
        super().__init__(f"{summary}\n{framed(screen.text, 'last screen')}")
        self.summary = summary


class Lookout:
    def __init__(self, session: Session, terminal: Terminal) -> None:
        self._session, self._terminal, self._rules = session, terminal, session.adapter.rules
        self._launch = session.log.count(events.Launched)
        self._last_seen: object = None

    def notice(self, screen: Screen) -> Reading:
        reading = self._rules.read(screen)
        if reading.state != "unknown" and (seen := (reading.state, self.dialog(reading))) != self._last_seen:
            self._last_seen = seen
            self._session.log.add(events.StateSeen(self._launch, reading.state, reading.kind))
        return reading

    def noticing[T](self, test: Callable[[Screen], T]) -> Callable[[Screen], T]:
        def noticing(screen: Screen) -> T:
            self.notice(screen)
            return test(screen)

        return noticing

    def look(self) -> Reading:
        return self.notice(self._terminal.screen) if self._terminal.running else Reading("exited")

    def shows(self, screen: Screen, state: str, kind: str) -> bool:
        reading = self.notice(screen)
        # An agent that crashes leaves its box or its dialog drawn.
        return reading.state == state and kind in ("", reading.kind) and self._terminal.running

    def dialog(self, reading: Reading) -> object:
        return dialogs.identity(reading, self._rules.volatile)

    def dialogs_seen(self) -> list[str]:
        seen = self._session.log.all(events.StateSeen)
        return [one.kind for one in seen if one.launch == self._launch and one.state == "dialog"]

    def progress(self) -> tuple[int, int]:
        """Grows with each request to the model, and each record."""
        return self._session.log.count(events.Replied), self._session.catch_up()

    def masked_screen(self) -> Screen:
        return self._terminal.as_shown(self._terminal.screen)

    def options(self) -> list[str]:
        reading = self._rules.read(self.masked_screen())
        return [option.label for option in reading.options if self._terminal.running]
