"""An agent's terminal with its raw verbs, which step around the input traps and are noted in the journal."""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress

from tuilab.errors import ProgramExited
from tuilab.lab.bench import Bench
from tuilab.states.reading import Reading
from tuilab.states.rules import stable_rows
from tuilab.terminal.screen import Screen
from tuilab.terminal.terminal import Terminal


class Keyboard(Terminal):
    def __init__(
        self, bench: Bench, command: Sequence[str], size: tuple[int, int], env: Mapping[str, str]
    ) -> None:
        self._bench, self._adapter, self._journal = bench, bench.adapter, bench.journal
        self._gap_before_enter = 0.0
        self._last_dialog: object = None
        self.dialogs_seen: list[str] = []
        """The kind of each dialog that a verb or a claim has met, in order."""
        enclosure = bench.enclosure
        timeout = bench.adapter.start_timeout if bench.live else bench.adapter.timeout
        super().__init__(
            command, size=size, cwd=enclosure.work, env=env, timeout=timeout, enclosure=enclosure
        )

    @property
    def reading(self) -> Reading:
        return self.read(self.screen) if self.running else Reading("exited")

    @property
    def options(self) -> list[str]:
        """The labels of the open dialog's options, with private text masked, and so fit to observe."""
        options = self._adapter.rules.read(self.as_shown(self.screen)).options if self.running else ()
        return [option.label for option in options]

    def as_shown(self, screen: Screen) -> Screen:
        return screen.masked(self._bench.privacy.patterns)

    @property
    def state(self) -> str:
        return self.reading.state

    def read(self, screen: Screen) -> Reading:
        reading = self._adapter.rules.read(screen)
        if reading.state != "unknown":
            dialog = self._identity(reading)
            if dialog and dialog != self._last_dialog:
                self.dialogs_seen.append(reading.kind)
            self._last_dialog = dialog
        return reading

    def settle(self) -> None:
        """Wait until the agent has done all that it can do without more input or time."""
        self._bench.settle()

    def press(self, *keys: str, gap: float = 0.0, guarded: bool = True) -> None:
        """Press keys, each when the agent can take it, or after the first exactly `gap` seconds apart.

        `guarded=False` sends at once, and with no `gap` in one write, to measure a trap itself.
        """
        self._journal.note("press" if guarded else "press_at_once", *keys, declared=gap or None)
        for burst in [keys] if gap or not guarded else [(key,) for key in keys]:
            if guarded and burst:
                self._guard(burst[0])
            super().press(*burst, gap=gap)
            self._gap_before_enter = self._adapter.enter_gap if burst and len(burst[-1]) == 1 else 0.0
            self._journal.touch()

    def press_twice(self, key: str, gap: float | None = None) -> None:
        """An agent that has given the terminal back by then is spared the second, which would be a signal."""
        gap = self._adapter.twice_gap if gap is None else gap
        self._journal.note("press", key, key, declared=gap)
        with self._journal.muted():
            self.press(key)
            time.sleep(gap)
            if self.state not in ("unknown", "exited"):
                with suppress(ProgramExited):
                    self.press(key, guarded=False)

    def type(self, text: str, *, guarded: bool = True) -> None:
        if guarded:
            self._guard(text)
        super().type(text)
        self._gap_before_enter = self._adapter.enter_gap
        self._journal.input("type", _shortened(text))

    def paste(self, text: str, *, guarded: bool = True) -> None:
        if guarded:
            self._guard(text)
        super().paste(text)
        self._gap_before_enter = self._adapter.paste_gap
        self._journal.input("paste", _shortened(text))

    def resize(self, columns: int, rows: int) -> None:
        super().resize(columns, rows)
        self._journal.input("resize", f"{columns}x{rows}")

    def hang_up(self) -> None:
        """Destroy the terminal under the agent, as closing its window does."""
        self.close()
        self._journal.input("hang_up")

    def _guard(self, key: str) -> None:
        # The agent's timers start when it reads the input or draws the dialog, not when we send or see it.
        self.settle()
        wait = self._adapter.dialog_grace if self.reading.state == "dialog" else 0.0
        if key in ("Enter", self._adapter.queue_key):
            wait = max(wait, self._gap_before_enter)
        if wait:
            time.sleep(wait)
            self.settle()

    def _stable(self, screen: Screen) -> list[str]:
        return stable_rows(screen.text, self._adapter.rules.volatile)

    def _identity(self, reading: Reading) -> object:
        """Tells one dialog from the next, whichever option is selected."""
        if reading.state != "dialog":
            return None
        labels = [option.label for option in reading.options]
        fixed_rows = [row for row in reading.rows if not any(label in row for label in labels)]
        return reading.kind, stable_rows("\n".join(fixed_rows), self._adapter.rules.volatile)


def _shortened(text: str) -> str:
    return text if len(text) <= 200 else f"{text[:40]}… ({len(text):,} characters)"
