"""What a scenario tells the model to answer."""

import json
import re
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from tuilab.errors import UsageError

_HEADER_LINE = re.compile(r"[\w-]+: [ -~]*", re.ASCII)


def _require(owner: object, name: str, holds: bool, expected: str) -> None:
    if not holds:
        raise UsageError(f"{type(owner).__name__}: {name} must be {expected}, not {getattr(owner, name)!r}")


def _require_text(owner: object, *names: str) -> None:
    for name in names:
        _require(owner, name, isinstance(getattr(owner, name), str), "a string")


@dataclass(frozen=True)
class Say:
    """Answer with text, which ends the turn."""

    text: str

    def __post_init__(self) -> None:
        _require_text(self, "text")


class Hold:
    """Stream the text, then keep the response open until `release()`."""

    def __init__(self, text: str) -> None:
        self.text = text
        _require_text(self, "text")
        self.streaming = threading.Event()
        """Set once the text has been sent."""
        self.dropped = threading.Event()
        """Set when the agent closed the connection before the release."""
        self._released = False
        self._on_release: list[Callable[[], None]] = []

    def __repr__(self) -> str:
        return f"Hold(text={self.text!r})"

    def release(self) -> None:
        """Let the response end. After an early release it is never held."""
        self._released = True
        for callback in self._on_release:
            callback()

    def when_released(self, callback: Callable[[], None]) -> None:
        """Call `callback` at the release, or now if that is past. It may be called more than once."""
        self._on_release.append(callback)
        if self._released:
            callback()


@dataclass(frozen=True)
class Run:
    """Call the agent's shell tool."""

    command: str
    sandboxed: bool = False
    background: bool = False

    def __post_init__(self) -> None:
        _require_text(self, "command")
        for name in ("sandboxed", "background"):
            _require(self, name, isinstance(getattr(self, name), bool), "True or False")


@dataclass(frozen=True)
class Edit:
    """Create a file with the agent's edit tool."""

    path: str
    text: str

    def __post_init__(self) -> None:
        _require_text(self, "path", "text")


@dataclass(frozen=True)
class Ask:
    """Put a question to the operator."""

    question: str
    options: Sequence[str]

    def __post_init__(self) -> None:
        _require_text(self, "question")
        listed = isinstance(self.options, list | tuple) and all(isinstance(o, str) for o in self.options)
        _require(self, "options", listed, "a list of strings")


@dataclass(frozen=True)
class Call:
    """Call any tool by its name. A string is the input of a free-form tool."""

    name: str
    arguments: dict[str, Any] | str

    def __post_init__(self) -> None:
        _require_text(self, "name")
        _require(self, "arguments", isinstance(self.arguments, dict | str), "a dict or a string")
        try:
            json.dumps(self.arguments)
        except (TypeError, ValueError) as error:
            raise UsageError(f"Call: arguments must be JSON: {error}") from None


Action = Run | Edit | Ask | Call


@dataclass(frozen=True, init=False)
class Parallel:
    """Several tool calls in one response."""

    actions: tuple[Action, ...]

    def __init__(self, *actions: Action) -> None:
        object.__setattr__(self, "actions", actions)
        callable_tools = bool(actions) and all(isinstance(action, Action) for action in actions)
        _require(self, "actions", callable_tools, "one or more of Run, Edit, Ask and Call")


@dataclass(frozen=True)
class HttpError:
    """Fail the request with this status and the protocol's own error body."""

    status: int
    headers: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        _require(self, "status", isinstance(self.status, int) and 400 <= self.status <= 599, "400 to 599")
        sendable = isinstance(self.headers, Mapping) and all(
            isinstance(value, str) and _HEADER_LINE.fullmatch(f"{name}: {value}")
            for name, value in self.headers.items()
        )
        _require(self, "headers", sendable, "a dict of header names and one-line ASCII strings")


@dataclass(frozen=True)
class CutShort:
    """Stream the text, then end the response with no terminal event."""

    text: str

    def __post_init__(self) -> None:
        _require_text(self, "text")


SingleReply = Say | Hold | Action | Parallel | HttpError | CutShort


@dataclass(frozen=True)
class Repeat:
    """Answer every further request of the prompt. `reply` may be a function of the count, from 1."""

    reply: SingleReply | Callable[[int], SingleReply]

    def __post_init__(self) -> None:
        usable = isinstance(self.reply, SingleReply) or (
            callable(self.reply) and not isinstance(self.reply, type)
        )
        _require(self, "reply", usable, "one reply, or a function from a count to one")

    def nth(self, count: int) -> SingleReply:
        if isinstance(self.reply, SingleReply):
            return self.reply
        try:
            reply = self.reply(count)
        except Exception as error:
            raise UsageError(f"Repeat: its function raised {error!r} for count {count}") from error
        if not isinstance(reply, SingleReply):
            raise UsageError(f"Repeat: its function must return one reply, not {reply!r}")
        return reply


Reply = SingleReply | Repeat
Replies = Reply | Sequence[Reply]


def in_turn(replies: Replies) -> tuple[Reply, ...]:
    """One reply or a list of them, checked, as a tuple."""
    listed: tuple[Any, ...] = (replies,)
    if isinstance(replies, Sequence) and not isinstance(replies, str | bytes):
        listed = tuple(replies)
    for reply in listed:
        if not isinstance(reply, Reply):
            raise UsageError(f'a reply is Say("…"), Run("…"), Hold("…") or the like, not {reply!r}')
    if any(isinstance(reply, Repeat) for reply in listed[:-1]):
        raise UsageError("Repeat never runs out, so it must be the last of the replies")
    return listed
