"""Verbs that look first and check that they took effect. Their failure is an error, never a finding."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager

from tuilab.errors import ExpectationFailed, TuilabError, framed
from tuilab.lab.keyboard import Keyboard
from tuilab.lab.waiting import look_until
from tuilab.model.replies import Hold, Replies
from tuilab.model.script import Binding
from tuilab.states.reading import Reading
from tuilab.terminal.screen import Screen

_LONGEST_ECHO = 200
_MOST_OPTIONS = 30


class VerbFailed(TuilabError):
    def __init__(self, summary: str, tui: Keyboard) -> None:
        super().__init__(f"{summary}\n{framed(tui.as_shown(tui.screen).text, 'last screen')}")
        self.summary = summary


class SafeVerbs(Keyboard):
    def script(self, prompt: str, reply: Replies = ()) -> Binding:
        """Give the replies for a prompt that raw verbs will send."""
        return self._bench.model.script.bind(prompt, reply)

    def submit(self, prompt: str, reply: Replies = ()) -> Binding:
        """Send a prompt from the idle box, and return when the model has been asked."""
        binding = self.script(prompt, reply)
        with self._safely("submit", prompt):
            self._enter(prompt, "idle", "Enter")
            if self._bench.live:
                self._await_reading(lambda now: now.state in ("busy", "dialog"), "the turn to start")
            else:
                self._await_event(binding.started, "the prompt to reach the model")
                first = reply[0] if isinstance(reply, Sequence) and reply else reply
                if isinstance(first, Hold):
                    self._await_event(first.streaming, "the answer to stream")
            self.settle()
        return binding

    def queue(self, prompt: str, reply: Replies = (), *, key: str | None = None) -> Binding:
        """Send a prompt while a turn runs, with the agent's key for that."""
        binding = self.script(prompt, reply)
        with self._safely("queue", prompt):
            drafted = self._enter(prompt, "busy", key or self._adapter.queue_key)
            self.wait_for(lambda screen: self._stable(screen) != drafted, "the prompt to leave the box")
            self.settle()
        return binding

    def approve(self) -> None:
        """Wait for an approval, and allow it this once."""
        with self._safely("approve"):
            self._choose(self._adapter.approve_label, self._adapter.approval_kinds)

    def reject(self) -> None:
        with self._safely("reject"):
            self._choose(self._adapter.reject_label, self._adapter.approval_kinds)

    def choose(self, label: str) -> None:
        """Wait for a dialog, and pick the one option that has `label` in it."""
        with self._safely("choose", label):
            self._choose(label, ())

    def setting_up(self, what: str) -> AbstractContextManager[None]:
        """A block of set-up, in which a check that fails is an error and not a finding."""
        return self._safely("reach", what)

    @contextmanager
    def _safely(self, verb: str, *args: str) -> Iterator[None]:
        try:
            with self._journal.muted():
                yield
        except ExpectationFailed as failure:
            self._bench.raise_model_fault()
            raise VerbFailed(f"{verb} failed: {failure.summary}", self) from None
        self._bench.raise_model_fault()
        self._journal.note(verb, *args)

    def _enter(self, prompt: str, state: str, key: str) -> list[str]:
        """Gives the screen as it was with the prompt in the box."""
        self._refuse_dialog(self._await_reading(lambda now: now.state in (state, "dialog"), f"state {state}"))
        self.settle()
        self._refuse_dialog(self.reading)
        before = self.screen.text
        self.paste(prompt, guarded=False)
        # Agents fold a long paste into a placeholder, and any prompt may wrap after its first word.
        echo = "" if "\n" in prompt or len(prompt) > _LONGEST_ECHO else prompt.split()[0][:20]
        self.wait_for(lambda screen: screen.text != before and echo in screen.text, "the prompt in the box")
        self._guard(key)
        self._refuse_dialog(self.reading)
        drafted = self._stable(self.screen)
        self.press(key, guarded=False)
        return drafted

    def _refuse_dialog(self, reading: Reading) -> None:
        if reading.state == "dialog":
            raise ExpectationFailed(
                f"the {reading.kind} dialog is open, and would take the prompt as its answer"
            )

    def _choose(self, label: str, kinds: Sequence[str]) -> None:
        self._await_reading(
            lambda now: now.state == "dialog" and (not kinds or now.kind in kinds),
            "an approval" if kinds else "a dialog",
        )
        self._guard("")
        dialog, key = self._reach_option(label)
        progress = self._progress()
        self.press(key, guarded=False)

        def answered() -> bool:
            # The next dialog may look just like this one.
            return self._identity(self.reading) != dialog or self._progress() != progress

        if not look_until(answered, self.timeout):
            raise ExpectationFailed(f"the dialog is still open {self.timeout:g} s after {key}")
        self.settle()

    def _reach_option(self, label: str) -> tuple[object, str]:
        """Gives the dialog, and the key that now picks the option."""
        for _ in range(_MOST_OPTIONS):
            reading = self.reading
            options = reading.options
            wanted = [option for option in options if option.label.lower() == label.lower()] or [
                option for option in options if label.lower() in option.label.lower()
            ]
            if len(wanted) > 1 or not options or (not wanted and len(options) > 1):
                break
            if wanted and (wanted[0].key or wanted[0].selected):
                return self._identity(reading), wanted[0].key or "Enter"
            # A small pane may show the selected option alone, so one that is not in sight is further on.
            passed = wanted and any(option.selected for option in options[options.index(wanted[0]) :])
            self._move_selection(reading, self._adapter.option_keys[0 if passed else 1])
        shown = ", ".join(map(repr, self.options)) or "none"
        raise ExpectationFailed(f"expected one option with {label!r}; the options are {shown}")

    def _move_selection(self, start: Reading, key: str) -> None:
        self.press(key, guarded=False)
        self._await_reading(
            lambda now: bool(now.options) and now.options != start.options, "the selection to move"
        )

    def _progress(self) -> tuple[int, int]:
        return self._bench.model.turn_requests, len(self._bench.records())

    def _await_reading(self, test: Callable[[Reading], bool], what: str) -> Reading:
        def matching(screen: Screen) -> Reading | None:
            self._bench.raise_model_fault()
            reading = self.read(screen)
            return reading if test(reading) else None

        return self.wait_for(
            matching, what, self._adapter.start_timeout if self._bench.live else self.timeout * 3
        )

    def _await_event(self, event: threading.Event, what: str) -> None:
        limit = self._adapter.start_timeout
        look_until(lambda: event.wait(0.1) or not self.running, limit)
        if not event.is_set():
            ending = f"within {limit:g} s" if self.running else "but the agent exited"
            raise ExpectationFailed(f"expected {what} {ending}")
