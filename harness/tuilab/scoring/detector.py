"""Somebody's state detector: a command that is given a screen and prints one word."""

import os
import re
import selectors
import shlex
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterable, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import IO, NamedTuple, get_args

from tuilab.errors import UsageError
from tuilab.lifeline import Lifeline
from tuilab.scoring.corpus import Sample
from tuilab.states.reading import State

STATES: tuple[str, ...] = get_args(State)
CRASH, TIME_OUT, NO_STATE = "(crash)", "(time-out)", "(no state)"

_PLACEHOLDER = re.compile(r"\{(|title|agent)\}")
_SHELL_OPERATORS = {"|", "||", "&&", "<", ">", "2>&1"}
_LONGEST_OUTPUT = 2**16


class Answer(NamedTuple):
    state: str
    """A state, or one of the three ways of giving none."""
    detail: str = ""


def word_map(pairs: Iterable[str]) -> dict[str, str]:
    """From `--map` arguments, each of which may hold several pairs with commas."""
    words: dict[str, str] = {}
    for pair in (pair for text in pairs for pair in text.split(",")):
        word, _, state = (part.strip().lower() for part in pair.rpartition("="))
        if not word or state not in STATES:
            raise UsageError(f"--map takes WORD=STATE, with one of {', '.join(STATES)}; not {pair!r}")
        if words.setdefault(word, state) != state:
            raise UsageError(f"--map makes {word!r} both {words[word]} and {state}")
    return words


class Detector:
    def __init__(self, command: str, words: Mapping[str, str], *, ansi: bool, timeout: float) -> None:
        try:
            self._arguments = shlex.split(command)
        except ValueError as problem:
            raise UsageError(f"cannot split the command: {problem}") from None
        if not self._arguments or not shutil.which(program := os.path.expanduser(self._arguments[0])):  # noqa: PTH111
            raise UsageError(
                f"the detector {''.join(self._arguments[:1])!r} is not a program that can be run"
            )
        self._arguments[0] = program
        if operators := _SHELL_OPERATORS.intersection(self._arguments):
            raise UsageError(
                f"no shell runs the command, so {min(operators)} has no effect; put it in a script"
            )
        self._words = {state: state for state in STATES} | dict(words)
        self._ansi, self._timeout = ansi, timeout
        self._running: set[int] = set()
        self.takes_title = "{title}" in command

    def ask(self, sample: Sample) -> Answer:
        # A copy, because the original's name and the label beside it give the answer away.
        with tempfile.TemporaryDirectory(prefix="screen-") as folder:
            screen = Path(folder, "screen.ansi" if self._ansi else "screen.txt")
            screen.write_bytes(sample.capture(ansi=self._ansi))
            values = {"": str(screen), "title": sample.label.title, "agent": sample.label.agent}
            arguments = [_PLACEHOLDER.sub(lambda match: values[match[1]], one) for one in self._arguments]
            with screen.open("rb") as standard_input:
                return self._run(arguments, standard_input)

    def stop(self) -> None:
        """End the detectors that other threads wait for."""
        for group in list(self._running):
            _kill_group(group)

    def _run(self, arguments: list[str], standard_input: IO[bytes]) -> Answer:
        pipe = subprocess.PIPE
        with closing(Lifeline()) as lifeline:
            try:
                process = subprocess.Popen(
                    arguments, stdin=standard_input, stdout=pipe, stderr=pipe, process_group=lifeline.group
                )
            except (OSError, ValueError) as problem:
                return Answer(CRASH, str(problem))
            # A program such as `timeout` leaves for a group of its own.
            groups = {lifeline.group, process.pid}
            with process:
                self._running |= groups
                try:
                    output, errors = _outputs(process, self._timeout)
                except subprocess.TimeoutExpired:
                    return Answer(TIME_OUT, f"no answer within {self._timeout:g} s")
                finally:
                    self._running -= groups
                    for group in groups:
                        _kill_group(group)
        if process.returncode:
            last_words = errors.strip().rpartition("\n")[2][:100]
            return Answer(CRASH, f"status {process.returncode}: {last_words}".removesuffix(": "))
        word = output.strip()
        return (
            Answer(self._words[word.lower()])
            if word.lower() in self._words
            else Answer(NO_STATE, repr(word[:60]))
        )


def _outputs(process: "subprocess.Popen[bytes]", timeout: float) -> list[str]:
    """The end of its stdout and stderr. `communicate` would keep all of an endless output in memory."""
    deadline = time.monotonic() + timeout
    kept = {stream.fileno(): b"" for stream in (process.stdout, process.stderr) if stream}
    with selectors.DefaultSelector() as selector:
        for descriptor in kept:
            selector.register(descriptor, selectors.EVENT_READ)
        while selector.get_map() and time.monotonic() < deadline:
            # A child that it left behind may hold the pipes open.
            ended = process.poll() is not None
            ready = selector.select(0 if ended else 0.05)
            if ended and not ready:
                break
            for key, _ in ready:
                if piece := os.read(key.fd, _LONGEST_OUTPUT):
                    kept[key.fd] = (kept[key.fd] + piece)[-_LONGEST_OUTPUT:]
                else:
                    selector.unregister(key.fd)
    process.wait(max(deadline - time.monotonic(), 0))
    return [output.decode("utf-8-sig", "replace") for output in kept.values()]


def _kill_group(group: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)
