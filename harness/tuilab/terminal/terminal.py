"""Any terminal program, driven through a private tmux server."""

import os
import re
import shutil
import signal
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self, TypeVar

from tuilab.errors import ExpectationFailed, ProgramExited, TuilabError, UsageError, WaitTimedOut
from tuilab.terminal.enclosure import Enclosure
from tuilab.terminal.keys import encode
from tuilab.terminal.pane import Pane
from tuilab.terminal.screen import Screen
from tuilab.terminal.styles import Style
from tuilab.terminal.wording import Text, described, ending, nearest_row

T = TypeVar("T")

LARGEST_SIDE = 2000
LARGEST_INPUT = 16 << 20
MOST_KEYS = 2000
# How long a look at the screen waits for a synchronized frame to end, before it settles for the one before.
FRAME_PATIENCE = 1.0
LAST_LOOK_PATIENCE = 0.1
# While output pours in, looks are spaced out: each takes time from tmux, and shows what nobody could read.
FLOOD = 128 << 10
TRICKLE = 2048
FLOOD_PAUSE = 0.008
FAULTS = (signal.SIGABRT, signal.SIGBUS, signal.SIGFPE, signal.SIGILL, signal.SIGSEGV, signal.SIGTRAP)
OPEN_FRAME = "the program has not ended its synchronized frame; this screen is from before it"


def __tracebackhide__(failure: object) -> bool:
    """pytest leaves this module's frames out of a failed check's traceback."""
    return isinstance(getattr(failure, "value", None), ExpectationFailed | TuilabError)


class Terminal:
    """Starts `command` at once. `size` is (columns, rows), and `timeout` is the default of every wait."""

    def __init__(
        self,
        command: Sequence[str | os.PathLike[str]],
        *,
        size: tuple[int, int] = (80, 24),
        cwd: str | os.PathLike[str] | None = None,
        env: Mapping[str, str] | None = None,
        timeout: float = 5.0,
        enclosure: Enclosure | None = None,
    ) -> None:
        words = _checked_command(command)
        additions = _checked_environment(env or {})
        _check_size(size)
        self.timeout = _checked_seconds(timeout)
        self._closed = False
        self._exit_expected = False
        self._owner = os.getpid()
        with ExitStack() as undo:
            self._owns_enclosure = enclosure is None
            self.enclosure = enclosure or undo.enter_context(Enclosure())
            if self.enclosure.closed:
                raise UsageError("the enclosure is closed")
            folder = Path(cwd or self.enclosure.default_cwd or ".").absolute()
            environment = self.enclosure.environment | {"PWD": str(folder)} | additions
            executable = _find(words[0], folder, environment["PATH"])
            self._pane = Pane(self.enclosure, executable, words, str(folder), environment, size)
            self.enclosure.before_close(self._close_with_enclosure)
            undo.pop_all()

    @property
    def screen(self) -> Screen:
        """What is shown now; after exit or close, what was shown last. Never a half-drawn frame."""
        self._refresh(FRAME_PATIENCE)
        return self._pane.screen

    def as_shown(self, screen: Screen) -> Screen:
        """A screen as a failure may quote it. An agent's terminal masks private text."""
        return screen

    def _refresh(self, patience: float) -> bool:
        """False if the latest whole screen is still from before a frame."""
        deadline = time.monotonic() + patience
        while not self._closed and not self._pane.refresh():
            if time.monotonic() >= deadline:
                return False
            self._pane.output.wait_beyond(self._pane.seen, deadline - time.monotonic())
        return True

    @property
    def exit_status(self) -> int | None:
        """None until the program exits. If a signal killed it, the negative of that signal's number."""
        output = self._pane.output
        output.catch_up()
        if not self._closed and (output.ended or output.exit_status is not None):
            self._pane.refresh()
        return self._pane.exit_status

    @property
    def running(self) -> bool:
        return self.exit_status is None and not self._closed

    def history(self) -> str:
        """The scrollback and the screen, as text."""
        if self._closed:
            raise UsageError("the terminal is closed, and its history is gone")
        self._refresh(FRAME_PATIENCE)
        return self._pane.history()

    def press(self, *keys: str, gap: float = 0.0) -> None:
        """Press keys, named as in tmux, `gap` seconds apart. With no gap they arrive in one write."""
        if len(keys) > MOST_KEYS:
            raise UsageError(f"{len(keys)} keys are too many for one call; the limit is {MOST_KEYS}")
        encoded = [encode(key) for key in keys]
        for index, batch in enumerate([[key] for key in encoded] if _checked_seconds(gap) else [encoded]):
            if index:
                time.sleep(gap)
            self._require_running(f"press {' '.join(keys[index:])}")
            self._pane.send_keys(batch)

    def type(self, text: str) -> None:
        """Send text byte for byte, as UTF-8."""
        self._send(text, "type", bracketed=False)

    def paste(self, text: str) -> None:
        """Like `type`, but marked as a paste if the program has asked for bracketed paste."""
        self._send(text, "paste", bracketed=True)

    def _send(self, text: str, verb: str, bracketed: bool) -> None:
        if not isinstance(text, str):
            raise UsageError(f"{verb}() takes a string, not {text.__class__.__name__}")
        try:
            data = text.encode(errors="surrogateescape")
        except UnicodeEncodeError as error:
            raise UsageError(f"cannot {verb} character {error.start} of the text: {error.reason}") from None
        if len(data) > LARGEST_INPUT:
            raise UsageError(f"{len(data)} bytes are too many to {verb}; the limit is {LARGEST_INPUT}")
        self._require_running(verb)
        if data:
            self._pane.send_bytes(data, bracketed)

    def resize(self, columns: int, rows: int) -> None:
        _check_size((columns, rows))
        self._require_running("resize")
        self._pane.resize(columns, rows)

    def _require_running(self, action: str) -> None:
        if (status := self.exit_status) is not None:
            last = self.as_shown(self._pane.screen)
            raise ProgramExited(f"cannot {action}: the program {ending(status)}", last.text)
        if self._closed:
            raise UsageError(f"cannot {action}: the terminal is closed")

    def watch(self, test: Callable[[Screen], T | None], during: float) -> T | None:
        """The first true result of `test`, which sees each new screen; None at the deadline or on exit."""
        return self._watch(test, during, text_only=False)

    def _watch(self, test: Callable[[Screen], T | None], during: float, text_only: bool) -> T | None:
        pane, first = self._pane, self._pane.output.received
        deadline = time.monotonic() + _checked_seconds(during)
        while True:
            # The clock is read before the look, so a stalled harness still gets a look after the deadline.
            if time.monotonic() >= deadline or self._closed:
                return (test(pane.screen) or None) if self._refresh(LAST_LOOK_PATIENCE) else None
            seen = pane.seen
            if result := pane.look(test, text_only):
                return result
            if pane.exit_status is not None:
                return None
            if pane.seen - first > FLOOD and pane.seen - seen > TRICKLE:
                pane.output.skim(min(FLOOD_PAUSE, deadline - time.monotonic()))
            pane.output.wait_beyond(pane.seen, deadline - time.monotonic())

    def wait_for(self, test: Callable[[Screen], T | None], what: str, timeout: float | None = None) -> T:
        """The first true result of `test`. `what` completes "expected …" in the error."""
        return self._wait(test, what, timeout, text_only=False)

    def _wait(
        self,
        test: Callable[[Screen], T | None],
        what: str,
        timeout: float | None,
        detail: Callable[[Screen], str] = lambda _: "",
        text_only: bool = True,
    ) -> T:
        seconds = self.timeout if timeout is None else timeout
        if result := self._watch(test, seconds, text_only):
            return result
        screen = self.as_shown(self._pane.screen)
        if self._closed or self._pane.exit_status is not None:
            raise self._ended(what, detail(screen))
        notes = [f"expected {what} within {seconds:g} s", detail(screen)]
        if self._pane.output.in_frame:
            notes.append(OPEN_FRAME)
        raise WaitTimedOut("\n".join(filter(None, notes)), screen.text)

    def _ended(self, what: str, detail: str = "") -> ProgramExited:
        status = self._pane.exit_status
        cause = "the terminal is closed" if status is None else f"the program {ending(status)}"
        summary = f"expected {what}, but {cause}\n{detail}".rstrip()
        return ProgramExited(summary, self.as_shown(self._pane.screen).text)

    def expect_text(self, text: Text, timeout: float | None = None) -> re.Match[str]:
        """Wait until the screen shows a string, or a match of a compiled pattern."""
        pattern = _pattern(text)
        return self._wait(
            lambda screen: screen.search(pattern),
            described(text),
            timeout,
            lambda screen: nearest_row(text, screen),
        )

    def expect_gone(self, text: Text, timeout: float | None = None) -> None:
        """Wait until the screen does not show the text."""
        pattern = _pattern(text)
        what = f"{described(text)} to go"
        self._wait(lambda screen: not screen.may_show(pattern), what, timeout)
        if (status := self._pane.exit_status) and -status in FAULTS and not self._exit_expected:
            raise self._ended(what)

    def expect_no_text(self, text: Text, during: float = 0.5) -> None:
        """Claim that the text is not shown now, nor at any moment of the next `during` seconds.

        A program that fails shows nothing for that reason alone, so that breaks the claim, unless
        `expect_exit` has been called for it.
        """
        pattern = _pattern(text)
        what = f"no {described(text)} during {_checked_seconds(during):g} s"
        shown = self._watch(lambda screen: screen if screen.may_show(pattern) else None, during, True)
        if not shown and not self._refresh(max(self.timeout, FRAME_PATIENCE)):
            raise WaitTimedOut(f"expected {what}, but {OPEN_FRAME}", self.as_shown(self._pane.screen).text)
        if shown or self._pane.screen.may_show(pattern):
            raise ExpectationFailed(f"expected {what}", self.as_shown(shown or self._pane.screen).text)
        status = self._pane.exit_status
        if (status and not self._exit_expected) or (status is None and self._closed):
            raise self._ended(what)

    def expect_exit(self, timeout: float | None = None) -> int:
        """Wait for the program to exit, and return `exit_status`."""
        self._wait(lambda _: self._pane.exit_status is not None, "the program to exit", timeout)
        assert self._pane.exit_status is not None
        self._exit_expected = True
        return self._pane.exit_status

    def expect_style(self, text: Text, timeout: float | None = None, **style: str | bool) -> None:
        """Wait until, somewhere, all of the text has these attributes of `Style`, such as `bold=True`."""
        if not style or not set(style) <= set(Style._fields):
            raise UsageError(f"expect_style() takes one or more of: {', '.join(Style._fields)}")
        pattern = _pattern(text)

        def looks(screen: Screen) -> list[set[str]]:
            return [
                {", ".join(f"{name}={getattr(found, name)!r}" for name in style) for found in place}
                for place in screen.styles_of(pattern)
            ]

        def detail(screen: Screen) -> str:
            places = looks(screen)
            return f"it has {' and '.join(sorted(places[0]))}" if places else nearest_row(text, screen)

        wanted = ", ".join(f"{name}={value!r}" for name, value in style.items())
        self._wait(
            lambda screen: {wanted} in looks(screen),
            f"{described(text)} with {wanted}",
            timeout,
            detail,
            text_only=False,
        )

    def expect_cursor(self, column: int, row: int, timeout: float | None = None) -> None:
        """Wait until the cursor is at this position, counted from 0."""
        self._wait(
            lambda screen: screen.cursor == (column, row),
            f"the cursor at (column, row) {column, row}",
            timeout,
            lambda screen: f"it is at {screen.cursor}",
        )

    def close(self) -> None:
        """Close the window, which hangs up on the program. An enclosure of its own ends with it."""
        if self._owns_enclosure:
            self.enclosure.close()
        elif not self._closed and os.getpid() == self._owner:
            self._take_last_look()
            self._pane.close()

    def _close_with_enclosure(self) -> None:
        # The pane stays: a hang-up would orphan processes that the portable level has yet to find.
        if not self._closed:
            self._take_last_look()
            self.enclosure.after_close(self._pane.output.close)

    def _take_last_look(self) -> None:
        self._closed = True
        with suppress(TuilabError):
            self._pane.refresh()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _pattern(text: Text) -> re.Pattern[str]:
    if isinstance(text, re.Pattern) and isinstance(text.pattern, str):
        return text
    if isinstance(text, str) and text:
        # Rows have lost their trailing spaces, so a prompt such as ">>> " may also meet the end of a row.
        words = text.rstrip(" ")
        spaces = text[len(words) :]
        return (
            re.compile(f"{re.escape(words)}(?:{spaces}|$)", re.M) if spaces else re.compile(re.escape(text))
        )
    raise UsageError(f"expected a string that is not empty, or a compiled pattern, not {text!r}")


def _checked_command(command: Sequence[str | os.PathLike[str]]) -> list[str]:
    if isinstance(command, str | bytes | os.PathLike) or not command:
        raise UsageError(f'the command must be a list of words, such as ["less", "a.txt"], not {command!r}')
    for word in command:
        if not isinstance(word, str | os.PathLike) or "\0" in os.fspath(word):
            raise UsageError(f"each word of the command must be a string or a path with no NUL, not {word!r}")
    return [os.fspath(word) for word in command]


def _checked_environment(env: Mapping[str, str]) -> dict[str, str]:
    for name, value in env.items():
        if not isinstance(name, str) or not name or "=" in name or "\0" in name:
            raise UsageError(f"{name!r} cannot be the name of an environment variable")
        if not isinstance(value, str | os.PathLike) or "\0" in os.fspath(value):
            raise UsageError(f"the environment variable {name} must be a string with no NUL")
    return {name: os.fspath(value) for name, value in env.items()}


def _check_size(size: tuple[int, int]) -> None:
    is_pair = isinstance(size, Sequence) and len(size) == 2
    if not is_pair or not all(isinstance(side, int) and 1 <= side <= LARGEST_SIDE for side in size):
        raise UsageError(f"the size must be (columns, rows), each from 1 to {LARGEST_SIDE}, not {size!r}")


def _checked_seconds(seconds: float) -> float:
    if not isinstance(seconds, int | float) or not seconds >= 0:
        raise UsageError(f"a time must be a number of seconds, 0 or more, not {seconds!r}")
    return seconds


def _find(program: str, folder: Path, search_path: str) -> str:
    if not folder.is_dir():
        raise UsageError(f"cannot run {program} in {folder}: there is no such folder")
    if "/" in program:
        return str(folder / program)
    if found := shutil.which(program, path=search_path):
        return str(Path(found).absolute())
    raise UsageError(f"cannot run {program}: there is no such program on PATH")
