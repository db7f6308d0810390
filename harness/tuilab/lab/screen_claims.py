"""Claims about an agent's screen and state."""

import re
import textwrap
from collections.abc import Sequence
from typing import NoReturn, get_args

from tuilab.errors import ExpectationFailed, UsageError
from tuilab.lab.safe_verbs import SafeVerbs
from tuilab.lab.waiting import DEFAULT_WINDOW
from tuilab.results.steps import LabelledScreen
from tuilab.states.reading import State, describe_state
from tuilab.terminal.screen import Screen
from tuilab.terminal.wording import Text

__tracebackhide__ = True

DEFAULT_SIZE = (100, 30)


class ScreenClaims(SafeVerbs):
    def expect_text(self, text: Text, timeout: float | None = None) -> re.Match[str]:
        match = super().expect_text(text, timeout=timeout)
        # Cut from the masked screen, since no mask knows a piece of a secret.
        seen = "" if isinstance(text, str) else self.as_shown(self._pane.screen).text[slice(*match.span())]
        self._journal.claim("text", _source(text), seen=seen)
        return match

    def expect_gone(self, text: Text, timeout: float | None = None) -> None:
        super().expect_gone(text, timeout=timeout)
        self._journal.claim("gone", _source(text))

    def expect_no_text(self, text: Text, during: float = DEFAULT_WINDOW) -> None:
        super().expect_no_text(text, during=during)
        self.settle()
        super().expect_no_text(text, during=0)
        self._journal.claim("no_text", _source(text), during=during)

    def expect_style(self, text: Text, timeout: float | None = None, **style: str | bool) -> None:
        super().expect_style(text, timeout, **style)
        self._journal.claim("style", _source(text), *(f"{name}={value}" for name, value in style.items()))

    def expect_cursor(self, column: int, row: int, timeout: float | None = None) -> None:
        super().expect_cursor(column, row, timeout)
        self._journal.claim("cursor", column, row)

    def expect_title(self, text: Text, timeout: float | None = None) -> None:
        match = self.wait_for(
            lambda screen: _search(text, screen.title), f"a title with {_source(text)!r}", timeout
        )
        self._journal.claim(
            "title", _source(text), seen=self._bench.privacy.text(match.string)[slice(*match.span())]
        )

    def has_text(self, text: Text, during: float = 0.0) -> bool:
        """Whether the text shows at any time within `during` seconds."""
        if not self.watch(lambda screen: _search(text, screen.text), during):
            self.settle()
            return bool(_search(text, self.screen.text))
        return True

    def save_screen(
        self, name: str, *, state: State, kind: str = "", options: Sequence[str] = (), quote: bool = False
    ) -> None:
        """Keep the screen under this label. `quote` puts its dialog, or all of it, in the document."""
        _check_state(state)
        if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name):
            raise UsageError(f"a screen's name is lower-case words joined by hyphens, not {name!r}")
        self.settle()
        capture = self._bench.privacy.capture(self.screen)
        if capture.size != DEFAULT_SIZE:
            name += "-{}x{}".format(*capture.size)
        excerpt = self._excerpt(capture.screen) if quote else ""
        self._journal.trace.screens.append(LabelledScreen(name, state, capture, kind, list(options), excerpt))
        self._journal.note("save_screen", name)

    def expect_state(self, state: State, kind: str = "", timeout: float | None = None) -> None:
        _check_state(state)
        if state == "exited":
            super().expect_exit(timeout=timeout)
        else:
            what = f"state {describe_state(state, kind)}"
            self.wait_for(lambda screen: self._shows(screen, state, kind), what, timeout)
        self._journal.claim("state", describe_state(state, kind))

    def expect_dialog(self, kind: str, *options: str, timeout: float | None = None) -> None:
        """Claim a dialog of this kind and, if given, that its options start with exactly these words."""

        def is_open(screen: Screen) -> bool:
            labels = [option.label for option in self.read(screen).options]
            same = len(labels) == len(options) and all(map(str.startswith, labels, options))
            return self._shows(screen, "dialog", kind) and (same or not options)

        self.wait_for(is_open, f"the {kind} dialog" + (f" with {list(options)}" if options else ""), timeout)
        self._journal.claim("dialog", kind, *options)

    def expect_still(self, state: State, kind: str = "", during: float = DEFAULT_WINDOW) -> None:
        """Claim that the agent is in this state and stays there."""
        _check_state(state)

        def left(screen: Screen) -> bool:
            # A frame caught between two writes reads as `unknown`, so that counts only at the end.
            return self.read(screen).state != "unknown" and not self._shows(screen, state, kind)

        moved = self.watch(left, during)
        self.settle()
        if moved or not self._shows(self.screen, state, kind):
            self._fail(f"expected state {describe_state(state, kind)} for {during:g} s")
        self._journal.claim("still", describe_state(state, kind), during=during)

    def expect_exit(self, timeout: float | None = None) -> int:
        status = super().expect_exit(timeout=timeout)
        self._journal.claim("exit", status)
        return status

    def _shows(self, screen: Screen, state: str, kind: str) -> bool:
        reading = self.read(screen)
        # An agent that crashes leaves its box or its dialog drawn.
        return reading.state == state and kind in ("", reading.kind) and self.running

    def _excerpt(self, screen: Screen) -> str:
        reading = self.read(screen)
        rows = screen.rows
        if reading.state == "dialog" and reading.rows:
            filled = [index for index, row in enumerate(rows) if row]
            rows = rows[filled[-len(reading.rows)] :]
        return re.sub(r"\n{4,}", "\n\n\n", textwrap.dedent("\n".join(rows))).strip("\n")

    def _fail(self, summary: str) -> NoReturn:
        raise ExpectationFailed(summary, self.as_shown(self.screen).text)


def _source(text: Text) -> str:
    return text if isinstance(text, str) else text.pattern


def _search(text: Text, where: str) -> re.Match[str] | None:
    return re.search(re.escape(text) if isinstance(text, str) else text, where)


def _check_state(state: str) -> None:
    if state not in get_args(State):
        raise UsageError(f"{state!r} is not a state; the states are {', '.join(get_args(State))}")
