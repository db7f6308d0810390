"""Any terminal program, driven in a private tmux server or on a bare pseudo-terminal."""

import os
import re
import signal
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from typing import Self

from tuilab.errors import ExpectationFailed, ProgramExited, TuilabError, UsageError, WaitTimedOut
from tuilab.sandbox.command import Word
from tuilab.terminal import goals, mouse
from tuilab.terminal.echo import Echoes, warn_of_echo
from tuilab.terminal.enclosure import Enclosure
from tuilab.terminal.goals import Goal
from tuilab.terminal.keys import Chord, parse
from tuilab.terminal.kinds import DEFAULT_TERMINAL, ENVIRONMENTS, checked_terminal
from tuilab.terminal.leftovers import leftovers
from tuilab.terminal.limits import MOST_KEYS, check_count, check_size, checked_seconds, encoded
from tuilab.terminal.modes import Modes, not_asked_for
from tuilab.terminal.notices import Notices, Notification, Progress
from tuilab.terminal.opening import Blueprint, open_window, opener
from tuilab.terminal.output import Listener
from tuilab.terminal.pane import SET_BY_TMUX, Options
from tuilab.terminal.screen import Screen, without_private_text
from tuilab.terminal.waiter import FRAME_PATIENCE, OPEN_FRAME, Waiter, is_a_verdict
from tuilab.terminal.wording import (
    Text,
    described,
    ending,
    finder_for,
    on_one_line,
    pattern_for,
    signal_named,
)

Place = Text | tuple[int, int]
"""Text on the screen, or (column, row)."""

FAULTS = (signal.SIGABRT, signal.SIGBUS, signal.SIGFPE, signal.SIGILL, signal.SIGSEGV, signal.SIGTRAP)

__tracebackhide__ = is_a_verdict


class Terminal:
    """Starts `command` at once. `size` is (columns, rows), and `timeout` is the default of every wait.

    `shown` turns a screen into what a failure may quote. `on_input(verb, arguments)` hears of each input that
    was sent, and `on_output(data)` of each piece of output as it comes, on any thread.
    """

    def __init__(
        self,
        command: Sequence[Word],
        *,
        size: tuple[int, int] = (80, 24),
        cwd: Word | None = None,
        env: Mapping[str, Word | None] | None = None,
        timeout: float = 5.0,
        enclosure: Enclosure | None = None,
        terminal: str = DEFAULT_TERMINAL,
        tmux_options: Options | None = None,
        shown: Callable[[Screen], Screen] = without_private_text,
        on_input: Callable[[str, tuple[object, ...]], object] = lambda *_: None,
        on_output: Listener | None = None,
    ) -> None:
        self.kind = checked_terminal(terminal)
        check_size(size)
        self._size = size[0], size[1]
        self.timeout = checked_seconds(timeout)
        self._shown, self._on_input = shown, on_input
        self._echoes = Echoes()
        self._bells_claimed = self._notifications_claimed = 0
        self._exit_expected = False
        self._owner = os.getpid()
        self._owns_enclosure = enclosure is None
        shape = Blueprint(self.kind, self._size, dict(tmux_options or {}))
        own = {**ENVIRONMENTS[self.kind], **({"TERM": None} if "default-terminal" in shape.options else {})}
        self.enclosure, self._window = (
            (enclosure, open_window(enclosure, shape)) if enclosure else opener().open(shape)
        )
        self._waiter = Waiter(self._window, shown)
        with ExitStack() as undo:
            if not enclosure:
                undo.push(self.enclosure)
            with ExitStack() as unstarted:
                unstarted.callback(self._window.discard)
                program = self.enclosure.command(command, env={**own, **(env or {})}, cwd=cwd)
                inherited = [name for name in SET_BY_TMUX if name not in (env or {})]
                self._window.start(program, inherited, [on_output] if on_output else [])
                unstarted.pop_all()
            self.enclosure.before_close(self._close_with_enclosure)
            if not enclosure:
                opener().prepare_next(shape, self.enclosure)
            undo.pop_all()

    # Queries.

    @property
    def screen(self) -> Screen:
        """What is shown now; after exit or close, what was shown last. Never a half-drawn frame."""
        self._waiter.refresh()
        return self._window.screen

    def as_shown(self, screen: Screen) -> Screen:
        """A screen as a failure may quote it."""
        return self._shown(screen)

    @property
    def exit_status(self) -> int | None:
        """None until the program exits. If a signal killed it, the negative of that signal's number."""
        output = self._window.output
        output.catch_up()
        if not self._waiter.closed and (output.ended or output.exit_status is not None):
            self._window.refresh()
        return self._window.exit_status

    @property
    def running(self) -> bool:
        return self.exit_status is None and not self._waiter.closed

    def history(self) -> str:
        """The scrollback and the screen, as text."""
        if self._waiter.closed:
            raise UsageError("the terminal is closed, and its history is gone")
        self._waiter.refresh()
        return self._window.history()

    @property
    def pid(self) -> int:
        """The program's number inside the enclosure. `enclosure.find_process` gives the process."""
        return self._window.job.inner_pid

    @property
    def raw(self) -> bool:
        """Whether the program takes keys one by one, Ctrl+C among them, and leaves nothing to the tty."""
        settings = self._window.job.settings()
        return not (settings["line_editing"] or settings["signal_keys"])

    @property
    def left_changed(self) -> list[str]:
        """The names of all that is not as the program found it, such as "alternate" or "echo"."""
        self._waiter.refresh()
        return leftovers(self._window)

    @property
    def bells(self) -> int:
        return self._notices().bells

    @property
    def notifications(self) -> list[Notification]:
        return [notification for _, notification in self._notices().notifications()]

    @property
    def progress(self) -> Progress:
        return self._notices().progress

    @property
    def clipboard(self) -> str | None:
        """What the program last asked the terminal to copy. No real clipboard is touched."""
        return self._notices().clipboard

    def _notices(self) -> Notices:
        self._window.output.catch_up()
        return self._window.output.notices

    # Input.

    def press(self, *keys: str, gap: float = 0.0) -> None:
        """Press keys, named as in tmux, `gap` seconds apart. With no gap they arrive in one write."""
        if len(keys) > MOST_KEYS:
            raise UsageError(f"{len(keys)} keys are too many for one call; the limit is {MOST_KEYS}")
        parsed = [parse(key) for key in keys]
        length = 1 if checked_seconds(gap) else MOST_KEYS
        for start in range(0, len(keys), length):
            if start:
                time.sleep(gap)
            self._require_running(f"press {' '.join(keys[start:])}")
            batch = parsed[start : start + length]
            echoed = self._window.job.settings()["echo"]
            self._window.send_keys(batch)
            typed = "".join([key.text or ("\r" if key == Chord("\r") else "\0") for key in batch])
            self._echoes.note(typed, echoed)
            self._on_input("press", keys[start : start + length])

    def type(self, text: str) -> None:
        """Send text byte for byte, as UTF-8."""
        self._send(text, "type")

    def paste(self, text: str) -> None:
        """Like `type`, but marked as a paste if the program has asked for bracketed paste."""
        self._send(text, "paste")

    def _send(self, text: str, verb: str) -> None:
        data = encoded(text, verb)
        self._require_running(verb)
        if data:
            self._echoes.note(text, self._window.job.settings()["echo"])
            self._window.send_bytes(data, is_paste=verb == "paste")
        self._on_input(verb, (text,))

    def click(
        self,
        text: Text | None = None,
        *,
        column: int | None = None,
        row: int | None = None,
        button: str = "left",
        count: int = 1,
    ) -> None:
        """Click the middle of the first place that shows the text, once one does; or the cell given."""
        code = mouse.button_code(button)
        check_count("clicks", count, 1)
        place = self._position(_place(text, column, row))
        self._report("click", (*place, button, count), lambda modes: mouse.click(code, place, modes) * count)

    def scroll(
        self, rows: int, text: Text | None = None, *, column: int | None = None, row: int | None = None
    ) -> None:
        """Turn the wheel this many notches down, or up if negative; by default in the screen's middle."""
        check_count("notches", rows, -MOST_KEYS)
        middle = self._size[0] // 2, self._size[1] // 2
        place = self._position(middle if (text, column, row) == (None,) * 3 else _place(text, column, row))
        self._report("scroll", (rows, *place), lambda modes: mouse.wheel(rows, place, modes))

    def drag(self, start: Place, end: Place, *, button: str = "left") -> None:
        """Press a button at one place, move, and release it at the other."""
        code = mouse.button_code(button)
        first, last = self._position(start), self._position(end)
        self._report("drag", (first, last, button), lambda modes: mouse.drag(code, first, last, modes))

    def focus(self, on: bool = True) -> None:
        """Tell the program that its window has gained the focus, or lost it."""

        def report(modes: Modes) -> bytes:
            if not modes.focus:
                raise not_asked_for("reports of the focus", "focus")
            return b"\x1b[I" if on else b"\x1b[O"

        self._report("focus", (on,), report)

    def _report(self, verb: str, arguments: tuple[object, ...], encode: Callable[[Modes], bytes]) -> None:
        self._require_running(verb)
        if data := encode(self._window.output.modes):
            self._window.send_bytes(data)
        self._on_input(verb, arguments)

    def _position(self, place: Place) -> tuple[int, int]:
        if isinstance(place, str | re.Pattern):
            pattern = pattern_for(place)
            cells, *_ = self._reach(goals.text(place, lambda screen: screen.places(pattern)), None)
            return cells[(len(cells) - 1) // 2]
        match place:
            case [int(column), int(row)] if 0 <= column < self._size[0] and 0 <= row < self._size[1]:
                return column, row
        raise UsageError(f"{place!r} is not a (column, row), counted from 0, on a screen of {self._size}")

    def signal(self, name: str | int) -> None:
        """Send a signal, such as "SIGTERM" or "TERM", to the program alone."""
        number = signal_named(name)
        self._require_running(f"send {number.name}")
        self._window.job.signal(number)
        self._on_input("signal", (number.name,))

    def resize(self, columns: int, rows: int) -> None:
        check_size((columns, rows))
        self._require_running("resize")
        self._window.resize(columns, rows)
        self._size = columns, rows
        self._on_input("resize", self._size)

    def _require_running(self, action: str) -> None:
        if (status := self.exit_status) is not None:
            raise ProgramExited(f"cannot {action}: the program {ending(status)}", self._waiter.last_text)
        if self._waiter.closed:
            raise UsageError(f"cannot {action}: the terminal is closed")

    # Waits and checks.

    def watch[T](self, test: Callable[[Screen], T | None], during: float) -> T | None:
        """The first true result of `test`, which sees each new screen; None at the deadline or on exit."""
        return self._waiter.watch(test, during, text_only=False)

    def wait_for[T](self, test: Callable[[Screen], T | None], what: str, timeout: float | None = None) -> T:
        """The first true result of `test`. `what` completes "expected …" in the error."""
        return self._reach(Goal(what, test, text_only=False), timeout)

    def _reach[T](self, goal: Goal[T], timeout: float | None) -> T:
        return self._waiter.reach(goal, self.timeout if timeout is None else timeout)

    def expect_text(self, text: Text, timeout: float | None = None, *, echo: bool = False) -> re.Match[str]:
        """Wait until the screen shows a string, or a match of a compiled pattern.

        If only the echo of what was typed shows it, that gives an `EchoWarning`, unless `echo` is set.
        """
        pattern = finder_for(text)
        match = self._reach(goals.text(text, lambda screen: screen.search(pattern)), timeout)
        if not echo and self._echoes.explain(pattern, self._window.screen):
            warn_of_echo()
        return match

    def expect_gone(self, text: Text, timeout: float | None = None) -> None:
        """Wait until the screen does not show the text."""
        pattern = pattern_for(text)
        what = f"{described(text)} to go"
        self._reach(Goal(what, lambda screen: not screen.may_show(pattern)), timeout)
        if (status := self._window.exit_status) and -status in FAULTS and not self._exit_expected:
            raise self._waiter.ended(what)

    def expect_no_text(self, text: Text, during: float = 0.5) -> None:
        """Claim that the text is not shown now, nor at any moment of the next `during` seconds.

        A program that fails shows nothing for that reason alone, so that breaks the claim, unless
        `expect_exit` has been called for it.
        """
        pattern = pattern_for(text)
        what = f"no {described(text)} during {checked_seconds(during):g} s"
        shown = self._waiter.watch(lambda screen: screen if screen.may_show(pattern) else None, during, True)
        if not shown and not self._waiter.refresh(max(self.timeout, FRAME_PATIENCE)):
            raise WaitTimedOut(f"expected {what}, but {OPEN_FRAME}", self._waiter.last_text)
        if shown or self._window.screen.may_show(pattern):
            raise ExpectationFailed(f"expected {what}", self.as_shown(shown or self._window.screen).text)
        status = self._window.exit_status
        if (status and not self._exit_expected) or (status is None and self._waiter.closed):
            raise self._waiter.ended(what)

    def expect_exit(self, timeout: float | None = None) -> int:
        """Wait for the program to exit, and return `exit_status`."""
        self._reach(Goal("the program to exit", lambda _: self._window.exit_status is not None), timeout)
        assert self._window.exit_status is not None
        self._exit_expected = True
        return self._window.exit_status

    def expect_style(self, text: Text, timeout: float | None = None, **style: str | bool) -> None:
        """Wait until, somewhere, all of the text has these attributes of `Style`, such as `bold=True`."""
        self._reach(goals.style(text, style), timeout)

    def expect_cursor(self, column: int, row: int, timeout: float | None = None) -> None:
        """Wait until the cursor is at this position, counted from 0."""
        self._reach(goals.cursor((column, row)), timeout)

    def expect_modes(self, timeout: float | None = None, **modes: bool | int | str) -> None:
        """Wait until `screen.modes` has these values, such as `mouse=True`."""
        self._reach(goals.modes(modes), timeout)

    def expect_link(self, text: Text, address: str, timeout: float | None = None) -> None:
        """Wait until, somewhere, all of the text is a link to this address."""
        self._reach(goals.link(text, address), timeout)

    def expect_bell(self, timeout: float | None = None) -> None:
        """Wait for a bell that no earlier `expect_bell` has counted."""
        self._reach(
            Goal("a bell", lambda _: self._window.output.notices.bells > self._bells_claimed), timeout
        )
        self._bells_claimed += 1

    def expect_notification(self, text: Text | None = None, timeout: float | None = None) -> Notification:
        """Wait for a notification with this in its title or body, later than the last one expected."""
        goal = goals.notification(self._notices(), self._notifications_claimed, text, self._quoted)
        self._notifications_claimed, notification = self._reach(goal, timeout)
        return notification

    def expect_progress(self, state: str, percent: int | None = None, timeout: float | None = None) -> None:
        """Wait until the progress that the program reports is in this state, and perhaps at this percent."""
        self._reach(goals.progress(self._notices(), state, percent), timeout)

    def expect_clipboard(self, text: Text, timeout: float | None = None) -> str:
        """Wait until what the program last copied is this string, or has a match of this pattern."""
        return self._reach(goals.clipboard(self._notices(), text, self._quoted), timeout)[0]

    def _quoted(self, text: str) -> str:
        return f'"{on_one_line(self.as_shown(Screen(text[:4096])).text[:200])}"'

    def expect_restored(self, timeout: float | None = None) -> None:
        """Wait for the program to exit, and claim that it has left the terminal as it found it."""
        self.expect_exit(timeout)
        if names := self.left_changed:
            summary = "expected the terminal to be left as it was found, but these differ"
            raise ExpectationFailed(f"{summary}: {', '.join(names)}", self._waiter.last_text)

    def close(self) -> None:
        """Close the window, which hangs up on the program. An enclosure of its own ends with it."""
        if self._owns_enclosure:
            self.enclosure.close()
        elif not self._waiter.closed and os.getpid() == self._owner:
            self._take_last_look()
            self._window.hang_up()

    def _close_with_enclosure(self) -> None:
        # The window stays: a hang-up would orphan processes that the portable level has yet to find.
        if not self._waiter.closed:
            self._take_last_look()
            self.enclosure.after_close(self._window.release)

    def _take_last_look(self) -> None:
        self._waiter.closed = True
        self._window.job.settings()
        with suppress(TuilabError):
            self._window.refresh()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _place(text: Text | None, column: int | None, row: int | None) -> Place:
    if text is not None and column is None and row is None:
        return text
    if text is None and column is not None and row is not None:
        return column, row
    raise UsageError("give either some text, or both column= and row=")
