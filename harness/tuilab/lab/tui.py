"""A running agent, with the verbs and claims of a scenario."""

import re
import signal
import textwrap
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, NoReturn, Self, get_args

from tuilab.errors import ExpectationFailed, UsageError, WaitTimedOut
from tuilab.lab.expected_records import ExpectedRecords
from tuilab.lab.keyboard import Keyboard
from tuilab.lab.lookout import Lookout, VerbFailed
from tuilab.lab.safe_verbs import SafeVerbs
from tuilab.lab.tampering import Tamperer
from tuilab.model.replies import Replies
from tuilab.model.script import Binding
from tuilab.results import events
from tuilab.results.steps import LabelledScreen, Leeway
from tuilab.session.session import Session
from tuilab.session.waiting import look_until
from tuilab.states.reading import Reading, State, describe_state
from tuilab.terminal.notices import Notification, Progress
from tuilab.terminal.pane import Options
from tuilab.terminal.screen import Screen
from tuilab.terminal.tape import TapedTerminal
from tuilab.terminal.terminal import FAULTS, Place
from tuilab.terminal.wording import Text, ending, pattern_for, signal_named

__tracebackhide__ = True


DEFAULT_SIZE = (100, 30)
DEFAULT_WINDOW = 0.5
_CRASHES = {*FAULTS, signal.SIGKILL}


class Tui:
    """Each claim takes `says`: the words that a document prints for it."""

    def __init__(
        self,
        session: Session,
        tamperer: Tamperer,
        command: Sequence[str],
        size: tuple[int, int],
        env: Mapping[str, str | None],
        terminal: str,
        tmux_options: Options | None,
    ) -> None:
        self._session = session
        self._adapter, self._log = session.adapter, session.log
        self.enclosure = session.enclosure
        self._size = size
        self._exit_is_known = False
        self._signals_sent: set[int] = set()
        timeout = self._adapter.start_timeout if session.live else self._adapter.timeout
        self._terminal = TapedTerminal(
            command,
            size=size,
            cwd=self.enclosure.work,
            env=env,
            timeout=timeout,
            enclosure=self.enclosure,
            terminal=terminal,
            tmux_options=tmux_options,
            shown=self.as_shown,
        )
        session.tapes.append(self._terminal.tape)
        self.kind, self.pid = self._terminal.kind, self._terminal.pid
        self._lookout = Lookout(session, self._terminal)
        self._keyboard = Keyboard(session, self._terminal, self._lookout, tamperer)
        self._safe = SafeVerbs(session, self._terminal, self._lookout, self._keyboard)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._terminal.close()

    # Queries. They claim nothing, and change nothing.

    @property
    def timeout(self) -> float:
        return self._terminal.timeout

    @timeout.setter
    def timeout(self, seconds: float) -> None:
        self._terminal.timeout = seconds

    @property
    def screen(self) -> Screen:
        return self._terminal.screen

    @property
    def unlogged(self) -> TapedTerminal:
        """The terminal itself, for a person to take over. What is sent to it is in no result."""
        return self._terminal

    @property
    def running(self) -> bool:
        return self._terminal.running

    @property
    def exit_status(self) -> int | None:
        return self._terminal.exit_status

    @property
    def raw(self) -> bool:
        return self._terminal.raw

    @property
    def left_changed(self) -> list[str]:
        return self._terminal.left_changed

    @property
    def bells(self) -> int:
        return self._terminal.bells

    @property
    def notifications(self) -> list[Notification]:
        return self._terminal.notifications

    @property
    def progress(self) -> Progress:
        return self._terminal.progress

    @property
    def clipboard(self) -> str | None:
        return self._terminal.clipboard

    def history(self) -> str:
        return self._terminal.history()

    def as_shown(self, screen: Screen) -> Screen:
        """With private text masked."""
        return self._log.privacy.screen(screen)

    def read(self, screen: Screen) -> Reading:
        return self._adapter.rules.read(screen)

    @property
    def reading(self) -> Reading:
        return self.read(self.screen) if self.running else Reading("exited")

    @property
    def state(self) -> str:
        return self.reading.state

    @property
    def options(self) -> list[str]:
        """The labels of the open dialog's options, with private text masked."""
        return self._lookout.options()

    @property
    def dialogs_seen(self) -> list[str]:
        """The kind of each dialog that a verb or a claim has met, in order."""
        return self._lookout.dialogs_seen()

    @property
    def new_records(self) -> list[str]:
        """The records added since the step began, or since the last claim about records."""
        self._session.catch_up()
        return self._log.unclaimed_records()

    @property
    def hooks_fired(self) -> list[str]:
        """The hook events since the step began."""
        return [hook.name for hook in self.hook_inputs]

    @property
    def hook_inputs(self) -> list[events.HookFired]:
        """The same, each with the names of its input's `fields`, and the values of its `enumerations`."""
        self._session.catch_up()
        return self._log.recent(events.HookFired)

    @property
    def status(self) -> str:
        """What the agent's own status file says. Empty if it keeps none."""
        return self._adapter.status(self.enclosure.home)

    @property
    def requests(self) -> int:
        """How often the model was asked since the step began. Side requests do not count."""
        return len(self._log.recent(events.Replied))

    @property
    def processes(self) -> list[str]:
        """The names of all that the case's launches started and that still runs."""
        return self._session.process_names()

    # Waits that claim nothing.

    def settle(self) -> None:
        """Wait until the agent has done all that it can do without more input or time."""
        self._session.settle()

    def wait_for[T](self, test: Callable[[Screen], T | None], what: str, timeout: float | None = None) -> T:
        return self._terminal.wait_for(self._lookout.noticing(test), what, timeout)

    def watch[T](self, test: Callable[[Screen], T | None], during: float) -> T | None:
        return self._terminal.watch(self._lookout.noticing(test), during)

    def has_text(self, text: Text, during: float = 0.0) -> bool:
        """Whether the text shows at any time within `during` seconds."""
        if self._terminal.watch(lambda screen: screen.search(pattern_for(text)), during):
            return True
        self.settle()
        return bool(self.screen.search(pattern_for(text)))

    def has_record(self, name: str, during: float = 0.0) -> bool:
        """Whether such a record is among the new ones within `during` seconds."""
        return bool(self._session.within(lambda: name in self.new_records, during))

    def has_process(self, name: str, during: float = 0.0) -> bool:
        """Whether such a process runs now, and for all of the next `during` seconds."""
        if during:
            self._log.add(events.Did("watch_process", [name], during))
        return not self._session.within(lambda: not self._session.has_process(name), during)

    def await_steady(self, during: float = 1.0) -> None:
        """Wait until the state, the records, the requests and the processes have not changed for this long.

        For a key whose effect is not known beforehand, and may be none.
        """

        def summary() -> object:
            return (
                str(self._lookout.look()),
                self._lookout.progress(),
                {one.pid for one in self.enclosure.processes()},
            )

        def window() -> float:
            # An agent that has given the terminal back may take seconds more to exit.
            return max(during, self.timeout) if self.state == "unknown" else during

        def changes_from(before: object) -> bool:
            if look_until(lambda: summary() != before, window()):
                return True
            self._session.settle_patiently()
            return summary() != before

        deadline = time.monotonic() + self.timeout * 3
        self.settle()
        before = summary()
        while changes_from(before):
            if time.monotonic() > deadline:
                raise VerbFailed(
                    f"things were still changing after {self.timeout * 3:g} s", self._lookout.masked_screen()
                )
            before = summary()
        self._exit_is_known |= self.exit_status is not None and not self._is_crash(self.exit_status)
        self._log.add(events.Did("await_steady", declared=during))

    # Raw verbs. They step around the agent's input traps, unless `guarded=False`.

    def script(self, prompt: str, reply: Replies = ()) -> Binding:
        """Give the replies for a prompt that raw verbs will send."""
        return self._session.script(prompt, reply)

    def press(self, *keys: str, gap: float = 0.0, guarded: bool = True) -> None:
        """Press keys, each when the agent can take it, or after the first exactly `gap` seconds apart.

        `guarded=False` sends at once, and with no `gap` in one write, to measure a trap itself.
        """
        self._keyboard.press(keys, gap, guarded)

    def press_twice(self, key: str, gap: float | None = None) -> None:
        """An agent that has given the terminal back by then is spared the second, which would be a signal."""
        self._keyboard.press_twice(key, self._adapter.twice_gap if gap is None else gap)

    def type(self, text: str, *, guarded: bool = True) -> None:
        self._keyboard.write("type", text, guarded)

    def paste(self, text: str, *, guarded: bool = True) -> None:
        self._keyboard.write("paste", text, guarded)

    def resize(self, columns: int, rows: int) -> None:
        self._keyboard.send(
            events.Sent("resize", [f"{columns}x{rows}"]), self._terminal.resize, columns, rows
        )
        self._size = columns, rows

    def click(
        self,
        text: Text | None = None,
        *,
        column: int | None = None,
        row: int | None = None,
        button: str = "left",
        count: int = 1,
    ) -> None:
        details = [f"{button} button"] * (button != "left") + [f"{count} times"] * (count != 1)
        self._keyboard.send_guarded(
            events.Sent("click", [_named((column, row) if text is None else text), *details]),
            lambda: self._terminal.click(text, column=column, row=row, button=button, count=count),
        )

    def scroll(
        self, rows: int, text: Text | None = None, *, column: int | None = None, row: int | None = None
    ) -> None:
        self._keyboard.send_guarded(
            events.Sent("scroll", [str(rows)]),
            lambda: self._terminal.scroll(rows, text, column=column, row=row),
        )

    def drag(self, start: Place, end: Place, *, button: str = "left") -> None:
        self._keyboard.send_guarded(
            events.Sent("drag", [f"from {_named(start)} to {_named(end)}"]),
            lambda: self._terminal.drag(start, end, button=button),
        )

    def focus(self, on: bool = True) -> None:
        self._keyboard.send(events.Sent("focus", ["on" if on else "off"]), self._terminal.focus, on)

    def signal(self, name: str | int) -> None:
        """To die of a signal that the case has sent is no crash."""
        number = signal_named(name)

        def deliver() -> None:
            self._terminal.signal(number)
            self._signals_sent.add(number)

        self._keyboard.send(events.Sent("signal", [number.name]), deliver)

    def hang_up(self) -> None:
        """Destroy the terminal under the agent, as closing its window does."""
        self._keyboard.send(events.Sent("hang_up"), self._terminal.close)

    # Safe verbs. They look first, and check that they took effect.

    def submit(self, prompt: str, reply: Replies = ()) -> Binding:
        """Send a prompt from the idle box, and return when the model has been asked.

        With a slash command, return when the agent has taken it. `reply` answers what it then asks the model.
        """
        return self._safe.submit(prompt, reply)

    def queue(self, prompt: str, reply: Replies = (), *, key: str | None = None) -> Binding:
        """Send a prompt while a turn runs, with the agent's key for that."""
        return self._safe.queue(prompt, reply, key or self._adapter.queue_key)

    def approve(self) -> None:
        """Wait for an approval, and allow it this once."""
        with self._safe.verb("approve"):
            self._safe.answer_approval(approve=True)

    def reject(self) -> None:
        with self._safe.verb("reject"):
            self._safe.answer_approval(approve=False)

    def choose(self, label: str) -> None:
        """Wait for a dialog, and pick the one option that has `label` in it."""
        with self._safe.verb("choose", label):
            self._safe.choose(label)

    def setting_up(self, what: str) -> AbstractContextManager[None]:
        """A block of set-up, in which a check that fails is an error and not a finding."""
        return self._safe.verb("reach", what)

    # Claims about the screen and the state.

    def expect_text(
        self, text: Text, timeout: float | None = None, *, echo: bool = False, says: str = ""
    ) -> re.Match[str]:
        match = self._terminal.expect_text(text, timeout, echo=echo)
        # Cut from the masked screen, since no mask knows a piece of a secret.
        shown = "" if isinstance(text, str) else self.as_shown(Screen(match.string, size=self._size)).text
        self._claim("text", text, says=says, seen=shown[slice(*match.span())])
        return match

    def expect_gone(self, text: Text, timeout: float | None = None, *, says: str = "") -> None:
        self._terminal.expect_gone(text, timeout)
        self._claim("gone", text, says=says)

    def expect_no_text(self, text: Text, during: float = DEFAULT_WINDOW, *, says: str = "") -> None:
        self._terminal.expect_no_text(text, during)
        self.settle()
        self._terminal.expect_no_text(text, 0)
        self._claim("no_text", text, says=says, during=during)

    def expect_style(
        self, text: Text, timeout: float | None = None, *, says: str = "", **style: str | bool
    ) -> None:
        self._terminal.expect_style(text, timeout, **style)
        self._claim("style", text, *(f"{name}={value}" for name, value in style.items()), says=says)

    def expect_cursor(self, column: int, row: int, timeout: float | None = None, *, says: str = "") -> None:
        self._terminal.expect_cursor(column, row, timeout)
        self._claim("cursor", column, row, says=says)

    def expect_title(self, text: Text, timeout: float | None = None, *, says: str = "") -> None:
        what = f"a title with {getattr(text, 'pattern', text)!r}"
        match = self._terminal.wait_for(lambda screen: _compiled(text).search(screen.title), what, timeout)
        self._claim("title", text, says=says, seen=self._log.privacy.text(match.string)[slice(*match.span())])

    def expect_modes(
        self, timeout: float | None = None, *, says: str = "", **modes: bool | int | str
    ) -> None:
        self._terminal.expect_modes(timeout, **modes)
        self._claim("modes", *(f"{name}={value}" for name, value in modes.items()), says=says)

    def expect_link(self, text: Text, address: str, timeout: float | None = None, *, says: str = "") -> None:
        self._terminal.expect_link(text, address, timeout)
        self._claim("link", text, address, says=says)

    def expect_bell(self, timeout: float | None = None, *, says: str = "") -> None:
        self._terminal.expect_bell(timeout)
        self._claim("bell", says=says)

    def expect_notification(
        self, text: Text | None = None, timeout: float | None = None, *, says: str = ""
    ) -> Notification:
        notification = self._terminal.expect_notification(text, timeout)
        self._claim("notification", *filter(None, [text]), says=says)
        return notification

    def expect_progress(
        self, state: str, percent: int | None = None, timeout: float | None = None, *, says: str = ""
    ) -> None:
        self._terminal.expect_progress(state, percent, timeout)
        self._claim("progress", state if percent is None else f"{state} at {percent}%", says=says)

    def expect_clipboard(self, text: Text, timeout: float | None = None, *, says: str = "") -> str:
        copied = self._terminal.expect_clipboard(text, timeout)
        self._claim("clipboard", text, says=says)
        return copied

    def expect_restored(self, timeout: float | None = None, *, says: str = "") -> None:
        self._await_exit(timeout, None)
        self._terminal.expect_restored(0)
        self._claim("restored", says=says)

    def expect_state(
        self, state: State, kind: str = "", timeout: float | None = None, *, says: str = ""
    ) -> None:
        what = _described(state, kind)
        if state == "exited":
            self._await_exit(timeout, None)
        else:
            self._terminal.wait_for(
                lambda screen: self._lookout.shows(screen, state, kind), f"state {what}", timeout
            )
        self._claim("state", what, says=says)

    def expect_dialog(self, kind: str, *options: str, timeout: float | None = None, says: str = "") -> None:
        """Claim a dialog of this kind and, if given, that its options start with exactly these words."""

        def is_open(screen: Screen) -> bool:
            labels = [option.label for option in self.read(screen).options]
            same = len(labels) == len(options) and all(map(str.startswith, labels, options, strict=True))
            return self._lookout.shows(screen, "dialog", kind) and (same or not options)

        what = f"the {kind} dialog" + (f" with {list(options)}" if options else "")
        self._terminal.wait_for(is_open, what, timeout)
        self._claim("dialog", kind, *options, says=says)

    def expect_still(
        self, state: State, kind: str = "", during: float = DEFAULT_WINDOW, *, says: str = ""
    ) -> None:
        """Claim that the agent is in this state and stays there."""
        what = _described(state, kind)

        def left(screen: Screen) -> bool:
            # A frame caught between two writes reads as `unknown`, so that counts only at the end.
            return not self._lookout.shows(screen, state, kind) and self.read(screen).state != "unknown"

        moved = self._terminal.watch(left, during)
        self.settle()
        if moved or not self._lookout.shows(self.screen, state, kind):
            self._fail(f"expected state {what} for {during:g} s")
        self._claim("still", what, says=says, during=during)

    def expect_exit(self, timeout: float | None = None, *, status: int | None = None, says: str = "") -> int:
        """Claim that the agent ends, and does not crash; or with `status`, that it ends just so."""
        found = self._await_exit(timeout, status)
        self._claim("exit", found, says=says)
        return found

    def check_exit(self) -> None:
        """For a case's end: an agent that has failed unnoticed makes the claims worthless."""
        if (status := self.exit_status) and not self._exit_is_known:
            self._fail(f"the agent {ending(status)}, and no claim expected that")

    def save_screen(
        self, name: str, *, state: State, kind: str = "", options: Sequence[str] = (), quote: bool = False
    ) -> None:
        """Keep the screen under this label. `quote` puts its dialog, or all of it, in the document."""
        _described(state, kind)
        if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name):
            raise UsageError(f"a screen's name is lower-case words joined by hyphens, not {name!r}")
        self.settle()
        capture = self._log.privacy.capture(self.screen)
        if capture.size != DEFAULT_SIZE:
            name += "-{}x{}".format(*capture.size)
        excerpt = _excerpt(capture.screen, self.read(capture.screen)) if quote else ""
        labels = [*map(self._log.privacy.text, options)]
        self._log.add(events.ScreenSaved(LabelledScreen(name, state, capture, kind, labels, excerpt)))
        self._log.add(events.Did("save_screen", [name]))

    def _is_crash(self, status: int) -> bool:
        """A launcher script reports its program's signal as 128 more."""
        return not (_CRASHES - self._signals_sent).isdisjoint((-status, status - 128))

    def _await_exit(self, timeout: float | None, expected: int | None) -> int:
        status = self._terminal.expect_exit(timeout)
        if self._is_crash(status) if expected is None else status != expected:
            wanted = "the agent to exit" if expected is None else f"exit status {expected}"
            self._fail(f"expected {wanted}, but it {ending(status)}")
        self._exit_is_known = True
        return status

    # Claims about effects: records, processes, files, hooks and requests.

    def expect_records(
        self,
        *types: str,
        any_order: bool = False,
        among_others: bool = False,
        racing: Sequence[str] = (),
        timeout: float | None = None,
        says: str = "",
    ) -> None:
        """Claim exactly these new records, in order. Those named in `racing` may come or not, anywhere."""
        if not types:
            raise UsageError("expect_records needs a type; for none, use expect_no_records")
        expected = ExpectedRecords(types, Leeway(any_order, frozenset(racing), among_others))
        look_until(lambda: expected.is_decided(self.new_records), self._seconds(timeout))
        self.settle()
        # Read once, so that a record which comes meanwhile is left for the next claim.
        if not expected.is_met(new := self.new_records):
            got = ", ".join(expected.steady(new)) or "none"
            self._fail(f"expected records {expected}\ngot records      {got}")
        kind = "records_among" if among_others else "records"
        self._claim(
            kind, *types, says=says, event=events.ClaimedRecords, taken=len(new), leeway=expected.leeway
        )

    def expect_no_records(self, *types: str, during: float = DEFAULT_WINDOW, says: str = "") -> None:
        """Claim that no record is added, or none of these types."""
        window = max(during, self._adapter.record_delay)
        if added := self._session.within(
            lambda: [n for n in self.new_records if n in types or not types], window
        ):
            self._fail(f"expected no records for {during:g} s\ngot records {', '.join(added)}")
        self._session.check_records_followed()
        self._claim("no_records", *types, says=says, during=during, event=events.ClaimedRecords)

    def expect_process(self, name: str, timeout: float | None = None, *, says: str = "") -> None:
        self._eventually(lambda: self._session.has_process(name), f"a process {name!r}", timeout)
        self._claim("process", name, says=says)

    def expect_process_gone(self, name: str, timeout: float | None = None, *, says: str = "") -> None:
        self._eventually(lambda: not self._session.has_process(name), f"process {name!r} to end", timeout)
        self._claim("process_gone", name, says=says)

    def expect_process_lives(self, name: str, during: float = DEFAULT_WINDOW, *, says: str = "") -> None:
        self._never(lambda: not self._session.has_process(name), f"process {name!r} to live", during)
        self._claim("process_lives", name, says=says, during=during)

    def expect_no_process(self, name: str, during: float = DEFAULT_WINDOW, *, says: str = "") -> None:
        self._never(lambda: self._session.has_process(name), f"no process {name!r}", during)
        self._claim("no_process", name, says=says, during=during)

    def expect_file(self, name: str, timeout: float | None = None, *, says: str = "") -> None:
        self._eventually(self._session.path(name).exists, f"a file {name!r}", timeout)
        self._claim("file", name, says=says)

    def expect_no_file(self, name: str, during: float = DEFAULT_WINDOW, *, says: str = "") -> None:
        self._never(self._session.path(name).exists, f"no file {name!r}", during)
        self._claim("no_file", name, says=says, during=during)

    def expect_hook(self, event: str, timeout: float | None = None, *, says: str = "") -> None:
        self._session.hooks.check_listened_for(event)
        self._eventually(lambda: event in self.hooks_fired, f"the {event} hook to fire", timeout)
        self._claim("hook", event, says=says)

    def expect_no_hook(self, event: str, during: float = DEFAULT_WINDOW, *, says: str = "") -> None:
        self._session.hooks.check_listened_for(event)
        self._never(lambda: event in self.hooks_fired, f"no {event} hook", during)
        self._claim("no_hook", event, says=says, during=during)

    def expect_requests(self, count: int, timeout: float | None = None, *, says: str = "") -> None:
        look_until(lambda: self.requests >= count, self._seconds(timeout))
        self.settle()
        if self.requests != count:
            self._fail(f"expected {count} model requests, got {self.requests}")
        self._claim("requests", count, says=says)

    def expect_no_request(self, during: float = DEFAULT_WINDOW, *, says: str = "") -> None:
        self._never(lambda: self.requests, "no further model request", during)
        self._claim("no_request", says=says, during=during)

    def expect_that(self, what: str, test: Callable[[], object], timeout: float | None = None) -> None:
        """Claim anything else. `what` is a clause, such as "the stream is closed"."""
        self._eventually(test, f"that {what}", timeout)
        self._claim("that", what)

    def _claim(
        self,
        kind: str,
        *args: object,
        during: float | None = None,
        event: Callable[..., events.Claimed] = events.Claimed,
        **fields: Any,
    ) -> None:
        is_pattern = bool(args) and isinstance(args[0], re.Pattern)
        texts = [str(getattr(arg, "pattern", arg)) for arg in args]
        self._log.add(event(f"expect_{kind}", texts, during, pattern=is_pattern, **fields))

    def _eventually(self, test: Callable[[], object], what: str, timeout: float | None) -> None:
        if not self._session.within(test, seconds := self._seconds(timeout)):
            raise WaitTimedOut(f"expected {what} within {seconds:g} s", self._lookout.masked_screen().text)

    def _never(self, test: Callable[[], object], what: str, during: float) -> None:
        if self._session.within(test, during):
            self._fail(f"expected {what} for {during:g} s")

    def _fail(self, summary: str) -> NoReturn:
        raise ExpectationFailed(summary, self._lookout.masked_screen().text)

    def _seconds(self, timeout: float | None) -> float:
        return self.timeout if timeout is None else timeout


def _named(place: Text | tuple[int | None, int | None]) -> str:
    return str(getattr(place, "pattern", place))


def _compiled(text: Text) -> re.Pattern[str]:
    return re.compile(re.escape(text)) if isinstance(text, str) else text


def _described(state: str, kind: str) -> str:
    if state not in get_args(State):
        raise UsageError(f"{state!r} is not a state; the states are {', '.join(get_args(State))}")
    return describe_state(state, kind)


def _excerpt(screen: Screen, reading: Reading) -> str:
    rows = screen.rows
    if reading.state == "dialog" and reading.rows:
        filled = [index for index, row in enumerate(rows) if row]
        rows = rows[filled[-len(reading.rows)] :]
    return re.sub(r"\n{4,}", "\n\n\n", textwrap.dedent("\n".join(rows))).strip("\n")
