"""What a scenario tells the model to answer."""

import json
import math
import re
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import MISSING, dataclass, field, fields
from typing import TYPE_CHECKING, Any, Literal, get_args

from tuilab.errors import UsageError

ErrorKind = Literal["rate_limit", "usage_limit", "overloaded", "context_too_long", "expired_login"]
McpTool = Literal["answer", "hang", "fail", "form"]

_HEADER_LINE = re.compile(r"[\w-]+: [ -~]*", re.ASCII)


def _require(owner: object, name: str, holds: bool, expected: str) -> None:
    if not holds:
        raise UsageError(f"{type(owner).__name__}: {name} must be {expected}, not {getattr(owner, name)!r}")


def _require_text(owner: object, *names: str) -> None:
    for name in names:
        _require(owner, name, isinstance(getattr(owner, name), str), "a string")


def _require_flags(owner: object, *names: str) -> None:
    for name in names:
        _require(owner, name, isinstance(getattr(owner, name), bool), "True or False")


def _is_amount(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value < math.inf


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Response:
    """What any reply that the model generates can have, beside its text or its calls."""

    reasoning: str = ""
    """Streamed first, as the protocol's thinking."""
    delay: float = 0
    """Seconds before the first token."""
    tokens_per_second: float | None = None
    """Stream a word at a time, at this pace."""
    input_tokens: int | None = None
    """The size of the context, as it is reported to the agent."""
    output_tokens: int | None = None

    def __post_init__(self) -> None:
        _require_text(self, "reasoning")
        _require(self, "delay", _is_amount(self.delay), "a number of seconds")
        pace = self.tokens_per_second
        _require(self, "tokens_per_second", pace is None or (_is_amount(pace) and pace > 0), "above 0")
        for name in ("input_tokens", "output_tokens"):
            count = getattr(self, name)
            _require(self, name, count is None or (type(count) is int and count >= 0), "a count")

    def __repr__(self) -> str:
        """As a scenario would write it."""
        values = [(one, getattr(self, one.name)) for one in fields(self)]
        required = [repr(value) for one, value in values if one.default is MISSING]
        optional = [f"{one.name}={value!r}" for one, value in values if one.default not in (MISSING, value)]
        return f"{type(self).__name__}({', '.join(required + optional)})"


@dataclass(frozen=True, eq=False, repr=False)
class Text(Response):
    text: str

    def __post_init__(self) -> None:
        super().__post_init__()
        _require_text(self, "text")


@dataclass(frozen=True, repr=False)
class Say(Text):
    """Answer with text, which ends the turn."""


@dataclass(frozen=True, repr=False)
class CutShort(Text):
    """Stream the text, then end the response with no terminal event."""


@dataclass(frozen=True, eq=False, repr=False)
class Hold(Text):
    """Stream the text, then keep the response open until `release()`, or for `seconds`."""

    seconds: float | None = None

    if TYPE_CHECKING:
        # They are state and not data, so what reads the fields must not find them.
        streaming: threading.Event = field(init=False)
        """Set once the text has been sent."""
        dropped: threading.Event = field(init=False)
        """Set when the agent closed the connection before the release."""
        _released: threading.Event = field(init=False)
        _on_release: list[Callable[[], None]] = field(init=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        _require(self, "seconds", self.seconds is None or _is_amount(self.seconds), "a number of seconds")
        vars(self).update(
            streaming=threading.Event(),
            dropped=threading.Event(),
            _released=threading.Event(),
            _on_release=[],
        )

    def release(self) -> None:
        """Let the response end. After an early release it is never held."""
        self._released.set()
        for callback in self._on_release:
            callback()

    def when_released(self, callback: Callable[[], None]) -> None:
        """Call `callback` at the release, or now if that is past. It may be called more than once."""
        self._on_release.append(callback)
        if self._released.is_set():
            callback()


@dataclass(frozen=True, repr=False)
class Run(Response):
    """Call the agent's shell tool."""

    command: str
    sandboxed: bool = False
    background: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        _require_text(self, "command")
        _require_flags(self, "sandboxed", "background")


@dataclass(frozen=True, repr=False)
class Edit(Response):
    """Create a file with the agent's edit tool."""

    path: str
    text: str

    def __post_init__(self) -> None:
        super().__post_init__()
        _require_text(self, "path", "text")


@dataclass(frozen=True, repr=False)
class Ask(Response):
    """Put a question to the operator."""

    question: str
    options: Sequence[str]

    def __post_init__(self) -> None:
        super().__post_init__()
        _require_text(self, "question")
        listed = isinstance(self.options, list | tuple) and all(isinstance(o, str) for o in self.options)
        _require(self, "options", listed, "a list of strings")


@dataclass(frozen=True, repr=False)
class McpCall(Response):
    """Call a tool of the scripted MCP server. Each is named after what it does."""

    tool: McpTool

    def __post_init__(self) -> None:
        super().__post_init__()
        _require(self, "tool", self.tool in get_args(McpTool), f"one of {', '.join(get_args(McpTool))}")


@dataclass(frozen=True, repr=False)
class SubAgent(Response):
    """Start a sub-agent with this prompt, and answer its requests with `replies`."""

    prompt: str
    replies: Replies = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        _require(self, "prompt", isinstance(self.prompt, str) and bool(self.prompt.strip()), "some text")
        in_turn(self.replies)


@dataclass(frozen=True, repr=False)
class Call(Response):
    """Call any tool by its name. A string is the input of a free-form tool."""

    name: str
    arguments: dict[str, Any] | str
    offered: bool = True
    """False to call a tool that the agent does not offer, as a confused model may."""

    def __post_init__(self) -> None:
        super().__post_init__()
        _require_text(self, "name")
        _require_flags(self, "offered")
        _require(self, "arguments", isinstance(self.arguments, dict | str), "a dict or a string")
        try:
            json.dumps(self.arguments)
        except (TypeError, ValueError) as error:
            raise UsageError(f"Call: arguments must be JSON: {error}") from None


PortableAction = Run | Edit | Ask | McpCall | SubAgent
"""A call that each agent spells in its own way."""
Action = PortableAction | Call


@dataclass(frozen=True, init=False, repr=False)
class Parallel(Response):
    """Several tool calls in one response."""

    actions: tuple[Action, ...]

    def __init__(self, *actions: Action, **response: Any) -> None:
        object.__setattr__(self, "actions", actions)
        super().__init__(**response)
        callable_tools = bool(actions) and all(isinstance(action, Action) for action in actions)
        _require(self, "actions", callable_tools, "one or more of Run, Edit, Ask, McpCall, SubAgent and Call")
        for one in fields(Response):
            if any(getattr(action, one.name) != one.default for action in actions):
                raise UsageError(f"Parallel: its calls are one response, so give `{one.name}` to Parallel")


@dataclass(frozen=True)
class HttpError:
    """Fail the request with a status, or as the protocol's provider reports a kind of failure."""

    status: int | ErrorKind
    headers: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        kinds = get_args(ErrorKind)
        known = 400 <= self.status <= 599 if isinstance(self.status, int) else self.status in kinds
        _require(self, "status", known, f"400 to 599, or one of {', '.join(kinds)}")
        sendable = isinstance(self.headers, Mapping) and all(
            isinstance(value, str) and _HEADER_LINE.fullmatch(f"{name}: {value}")
            for name, value in self.headers.items()
        )
        _require(self, "headers", sendable, "a dict of header names and one-line ASCII strings")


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
