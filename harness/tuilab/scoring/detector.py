"""Somebody's state detector: a command that is given a screen and prints one word."""

import json
import os
import re
import select
import selectors
import shlex
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import IO, NamedTuple, get_args

from tuilab.errors import UsageError
from tuilab.scoring.corpus import Sample
from tuilab.scoring.minder import Minder, Running
from tuilab.states.reading import State

STATES: tuple[str, ...] = get_args(State)
CRASH, TIME_OUT, NO_STATE = "(crash)", "(time-out)", "(no state)"

_PLACEHOLDER = re.compile(r"\{(|title|agent)\}")
_SHELL_OPERATORS = {"|", "||", "&&", "<", ">", "2>&1"}
_LONGEST_OUTPUT = 2**16
_MOST_SILENCES = 3


class Guess(NamedTuple):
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
        if not self._arguments or not (program := shutil.which(os.path.expanduser(self._arguments[0]))):  # noqa: PTH111
            raise UsageError(
                f"the detector {''.join(self._arguments[:1])!r} is not a program that can be run"
            )
        self._arguments[0] = program
        if operators := _SHELL_OPERATORS.intersection(self._arguments):
            raise UsageError(
                f"no shell runs the command, so {min(operators)} has no effect; put it in a script"
            )
        self._words = {state: state for state in STATES} | dict(words)
        self.takes_colours, self._timeout = ansi, timeout
        self._minder = Minder()
        self.takes_title = "{title}" in command

    def ask(self, sample: Sample) -> Guess:
        # A copy, because the original's name and the label beside it give the answer away.
        with tempfile.TemporaryDirectory(prefix="screen-") as folder:
            screen = Path(folder, "screen.ansi" if self.takes_colours else "screen.txt")
            screen.write_bytes(sample.capture(ansi=self.takes_colours))
            values = {"": str(screen), "title": sample.label.title, "agent": sample.label.agent}
            arguments = [_PLACEHOLDER.sub(lambda match: values[match[1]], one) for one in self._arguments]
            with screen.open("rb") as standard_input:
                return self._run(arguments, standard_input)

    def stop(self) -> None:
        """End the detectors that other threads wait for."""
        self._minder.stop()

    def close(self) -> None:
        """When no thread asks any more."""
        self._minder.close()

    def _run(self, arguments: list[str], standard_input: IO[bytes]) -> Guess:
        try:
            with self._minder.running(arguments, standard_input) as process:
                output, errors = _exchange(process, self._timeout)
        except (OSError, ValueError, UsageError, subprocess.TimeoutExpired) as problem:
            return self._failure(problem)
        return _crash(process, errors) if process.program.poll() else self._answer(output)

    def _failure(self, problem: Exception) -> Guess:
        if isinstance(problem, subprocess.TimeoutExpired):
            return Guess(TIME_OUT, f"no answer within {self._timeout:g} s")
        return Guess(CRASH, str(problem))

    def _answer(self, output: str) -> Guess:
        word = output.strip()
        return Guess(state) if (state := self._words.get(word.lower())) else Guess(NO_STATE, repr(word[:60]))


class StreamDetector(Detector):
    """One process for all screens, one at a time: a line of JSON in, a line with a word out."""

    def __init__(self, command: str, words: Mapping[str, str], *, ansi: bool, timeout: float) -> None:
        super().__init__(command, words, ansi=ansi, timeout=timeout)
        if _PLACEHOLDER.search(command):
            raise UsageError("with --stream the screen, the title and the agent come on standard input")
        self.takes_title = True
        self._lifetime = ExitStack()
        self._process: Running | None = None
        self._silences = 0

    def ask(self, sample: Sample) -> Guess:
        label = sample.label
        screen = sample.capture(ansi=self.takes_colours).decode("utf-8-sig", "replace")
        question = json.dumps({"screen": screen, "title": label.title, "agent": label.agent}) + "\n"
        try:
            process = self._process or self._lifetime.enter_context(
                self._minder.running(self._arguments, None)
            )
            self._process = process
            output, errors = _exchange(process, self._timeout, question.encode())
        except (OSError, ValueError, UsageError, subprocess.TimeoutExpired) as problem:
            answer = self._failure(problem)
        else:
            if output.endswith("\n"):
                self._silences = 0
                return self._answer(output)
            answer = _crash(process, errors)
        # A late word must not be taken for the answer to the next screen.
        self._lifetime.close()
        self._process = None
        self._silences += answer.state == TIME_OUT
        if self._silences == _MOST_SILENCES:
            raise UsageError(
                f"the detector gave {answer.detail}, {_MOST_SILENCES} times; does it flush each line?"
            )
        return answer

    def close(self) -> None:
        self._lifetime.close()
        super().close()


def _crash(process: Running, errors: str) -> Guess:
    last_words = errors.strip().rpartition("\n")[2][:100]
    return Guess(CRASH, f"status {process.program.poll()}: {last_words}".removesuffix(": "))


def _exchange(process: Running, timeout: float, question: bytes = b"") -> list[str]:
    """The end of its stdout and stderr: until it exits, or after a question until it has written a line.

    `communicate` would keep all of an endless output in memory.
    """
    deadline, unsent = time.monotonic() + timeout, question
    kept = dict.fromkeys((process.stdout, process.stderr), b"")
    with selectors.DefaultSelector() as selector:
        for descriptor in kept:
            selector.register(descriptor, selectors.EVENT_READ)
        if process.stdin is not None:
            selector.register(process.stdin, selectors.EVENT_WRITE)
        while selector.get_map() and time.monotonic() < deadline:
            # A child that it left behind may hold the pipes open.
            ended = process.program.poll() is not None
            ready = selector.select(0 if ended else 0.05)
            if ended and not ready:
                break
            for key, _ in ready:
                if key.fd not in kept:
                    if not (unsent := _send(key.fd, unsent)):
                        selector.unregister(key.fd)
                elif piece := os.read(key.fd, _LONGEST_OUTPUT):
                    kept[key.fd] = (kept[key.fd] + piece)[-_LONGEST_OUTPUT:]
                else:
                    selector.unregister(key.fd)
            if question and not unsent and next(iter(kept.values())).endswith(b"\n"):
                return _decoded(kept.values())
    process.program.wait(max(deadline - time.monotonic(), 0))
    return _decoded(kept.values())


def _send(descriptor: int, data: bytes) -> bytes:
    """Gives what is left. A pipe that is ready takes PIPE_BUF bytes without blocking."""
    try:
        return data[os.write(descriptor, data[: select.PIPE_BUF]) :]
    except BrokenPipeError:
        return b""


def _decoded(outputs: Iterable[bytes]) -> list[str]:
    return [output.decode("utf-8-sig", "replace") for output in outputs]
