"""Verbs that look first, and check that they took effect."""

import re
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from tuilab.errors import ExpectationFailed
from tuilab.lab import dialogs
from tuilab.lab.keyboard import Keyboard
from tuilab.lab.lookout import Lookout, VerbFailed
from tuilab.model.replies import Hold, Replies, SubAgent
from tuilab.model.script import Binding
from tuilab.results import events
from tuilab.session.session import Session
from tuilab.session.waiting import look_until
from tuilab.states.reading import Reading
from tuilab.states.rules import stable_rows
from tuilab.terminal.screen import Screen
from tuilab.terminal.terminal import Terminal

__tracebackhide__ = True

_LONGEST_ECHO = 200
_MOST_OPTIONS = 30
_SLASH_COMMAND = re.compile(r"/[a-z][\w:-]*(?: .*)?")
# The kinds of dialog that list the commands which match what is in the box.
_COMPLETIONS = ("commands", "menu")


class SafeVerbs:
    def __init__(self, session: Session, terminal: Terminal, lookout: Lookout, keyboard: Keyboard) -> None:
        self._session, self._terminal, self._lookout, self._keyboard = session, terminal, lookout, keyboard
        self._adapter = session.adapter

    def submit(self, prompt: str, reply: Replies) -> Binding:
        if isinstance(prompt, str) and _SLASH_COMMAND.fullmatch(prompt):
            return self._run_slash_command(prompt, reply)
        binding = self._session.script(prompt, reply)
        with self.verb("submit", prompt):
            self._enter(prompt, "idle", "Enter")
            if self._session.live:
                self._await_reading(lambda now: now.state in ("busy", "dialog"), "the turn to start")
            else:
                self._await_model(binding, reply)
            self._session.settle()
        return binding

    def _run_slash_command(self, command: str, reply: Replies) -> Binding:
        binding = self._session.slash_command(reply)
        with self.verb("submit", command):
            drafted = self._enter(command, "idle", "Enter")

            def taken() -> bool:
                now = self._lookout.look()
                in_the_box = now.draft.strip() == command or _offers(now, command)
                return now.state == "exited" or (
                    self._stable(self._terminal.screen) != drafted and not in_the_box
                )

            if not look_until(taken, self._terminal.timeout):
                raise ExpectationFailed(f"{command} is still in the box, so the agent may not know it")
            if (binding.has_replies_left or binding.asked) and not self._session.live:
                self._await_model(binding, reply)
            self._session.settle()
        return binding

    def _await_model(self, binding: Binding, reply: Replies) -> None:
        self._await_event(binding.started, "the prompt to reach the model")
        first = reply[0] if isinstance(reply, Sequence) and reply else reply
        if isinstance(first, Hold):
            self._await_event(first.streaming, "the answer to stream")
        if isinstance(first, SubAgent) and (tool := self._adapter.profile.tools.sub_agent) and tool.asks:
            self.answer_approval(approve=True)

    def queue(self, prompt: str, reply: Replies, key: str) -> Binding:
        binding = self._session.script(prompt, reply)
        with self.verb("queue", prompt):
            drafted = self._enter(prompt, "busy", key)
            self._terminal.wait_for(
                lambda screen: self._stable(screen) != drafted, "the prompt to leave the box"
            )
            self._session.settle()
        return binding

    @contextmanager
    def verb(self, verb: str, *args: str) -> Iterator[None]:
        self._session.log.add(events.VerbBegan())
        try:
            yield
        except ExpectationFailed as failure:
            self._session.raise_model_fault()
            raise VerbFailed(f"{verb} failed: {failure.summary}", self._lookout.masked_screen()) from None
        finally:
            self._session.log.add(events.VerbEnded())
        self._session.raise_model_fault()
        self._session.log.add(events.Did(verb, [*map(events.shortened, args)]))

    def _enter(self, prompt: str, state: str, key: str) -> list[str]:
        """Gives the screen as it was with the prompt in the box."""
        _refuse_dialog(self._await_reading(lambda now: now.state in (state, "dialog"), f"state {state}"))
        self._session.settle()
        _refuse_dialog(self._lookout.look())
        before = self._terminal.screen.text
        self._keyboard.write("paste", prompt)
        # Agents fold a long paste into a placeholder, and any prompt may wrap after its first word.
        echo = "" if "\n" in prompt or len(prompt) > _LONGEST_ECHO else prompt.split()[0][:20]
        self._terminal.wait_for(
            lambda screen: screen.text != before and echo in screen.text, "the prompt in the box"
        )
        self._keyboard.guard(key)
        reading = self._lookout.look()
        if reading.kind not in _COMPLETIONS or not _SLASH_COMMAND.fullmatch(prompt):
            _refuse_dialog(reading)
        elif reading.selected and not _offers(reading, prompt):
            raise ExpectationFailed(f"{key} would run {reading.selected}, and not {prompt}")
        drafted = self._stable(self._terminal.screen)
        self._keyboard.press([key])
        return drafted

    def answer_approval(self, *, approve: bool) -> None:
        kinds = self._adapter.approval_kinds
        # A profile that cannot answer is told so before the wait.
        self._adapter.answer_to("", approve=approve)
        approval = self._await_reading(lambda now: now.state == "dialog" and now.kind in kinds, "an approval")
        labels, key = self._adapter.answer_to(approval.kind, approve=approve)
        if key:
            self._keyboard.guard(key)
            self._answer(self._lookout.dialog(self._lookout.look()), key)
        else:
            self.choose(*labels)

    def choose(self, *labels: str) -> None:
        self._await_reading(lambda now: now.state == "dialog", "a dialog")
        # Text may just have been typed into a form, and Enter may be the key that answers.
        self._keyboard.guard("Enter")
        self._answer(*self._reach_option(labels))

    def _answer(self, dialog: object, key: str) -> None:
        progress = self._lookout.progress()
        self._keyboard.press([key])

        def answered() -> bool:
            # The next dialog may look just like this one.
            return (
                self._lookout.dialog(self._lookout.look()) != dialog or self._lookout.progress() != progress
            )

        if not look_until(answered, self._terminal.timeout):
            raise ExpectationFailed(f"the dialog is still open {self._terminal.timeout:g} s after {key}")
        self._session.settle()

    def _reach_option(self, labels: Sequence[str]) -> tuple[object, str]:
        """Gives the dialog, and the key that now picks the option."""
        for moves in range(_MOST_OPTIONS):
            # An agent that does not mark its frames can be caught with its dialog half drawn.
            if not (start := self._terminal.watch(self._with_options, self._terminal.timeout)):
                break
            if not (move := dialogs.move_toward(labels, start, *self._adapter.option_keys)):
                break
            if move.answers:
                # A form may ignore Enter for a moment after its selection has moved.
                if moves:
                    self._keyboard.guard(move.key)
                return self._lookout.dialog(start), move.key
            self._keyboard.press([move.key])
            self._await_move(start)
        shown = ", ".join(map(repr, self._lookout.options())) or "none"
        wanted = " or ".join(map(repr, labels))
        raise ExpectationFailed(f"expected one option with {wanted}; the options are {shown}")

    def _with_options(self, screen: Screen) -> Reading | None:
        reading = self._lookout.notice(screen)
        return reading if reading.options else None

    def _await_move(self, start: Reading) -> None:
        self._await_reading(lambda now: now.options not in ((), start.options), "the selection to move")

    def _stable(self, screen: Screen) -> list[str]:
        return stable_rows(screen.text, self._adapter.rules.volatile)

    def _await_reading(self, test: Callable[[Reading], bool], what: str) -> Reading:
        def matching(screen: Screen) -> Reading | None:
            self._session.raise_model_fault()
            reading = self._lookout.notice(screen)
            return reading if test(reading) else None

        limit = self._adapter.start_timeout if self._session.live else self._terminal.timeout * 3
        return self._terminal.wait_for(matching, what, limit)

    def _await_event(self, event: threading.Event, what: str) -> None:
        limit = self._adapter.start_timeout
        look_until(lambda: event.wait(0.1) or not self._terminal.running, limit)
        if not event.is_set():
            ending = f"within {limit:g} s" if self._terminal.running else "but the agent exited"
            unserved = ", ".join(self._session.unserved)
            hint = (
                f"\nthe scripted model does not serve what the agent asked for: {unserved}"
                if unserved
                else ""
            )
            raise ExpectationFailed(f"expected {what} {ending}{hint}")


def _offers(reading: Reading, command: str) -> bool:
    """Whether a list of completions is open, with this command selected."""
    selected = (reading.selected or "").split()[:1]
    return reading.kind in _COMPLETIONS and selected == command.split()[:1]


def _refuse_dialog(reading: Reading) -> None:
    if reading.state == "dialog":
        raise ExpectationFailed(f"the {reading.kind} dialog is open, and would take the prompt as its answer")
